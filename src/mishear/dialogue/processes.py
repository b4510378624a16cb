"""Run dialogues in other processes. Users and managers are Python, so threads would take turns."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from queue import SimpleQueue

import pyarrow as pa

Talk = Callable[[range], pa.Table]

_talk: Talk  # In a worker, what `_start` was given.


class TalkingProcesses:
    """Calls `talk` in whichever of `count` processes is free: this one, or a fresh one."""

    def __init__(self, talk: Talk, count: int) -> None:
        pool = ProcessPoolExecutor(count - 1, multiprocessing.get_context("spawn"), _start, (talk,))
        self._free: SimpleQueue[Talk] = SimpleQueue()
        self._free.put(talk)
        for _ in range(count - 1):
            self._free.put(lambda numbers: pool.submit(_work, numbers).result())

    def __call__(self, numbers: range) -> pa.Table:
        talk = self._free.get()
        try:
            return talk(numbers)
        finally:
            self._free.put(talk)


def _start(talk: Talk) -> None:
    global _talk
    _talk = talk
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(numbers: range) -> pa.Table:
    return _talk(numbers)
