"""Run dialogues in other processes. Users and managers are Python, so threads would take turns."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import pyarrow as pa

Talk = Callable[[range], pa.Table]

_talk: Talk  # In a worker, what `_start` was given.


class TalkingProcesses:
    """Calls `talk` in one of `count` fresh processes, to each of which it is sent once."""

    def __init__(self, talk: Talk, count: int) -> None:
        self._pool = ProcessPoolExecutor(
            count, multiprocessing.get_context("spawn"), _start, (talk,)
        )

    def __call__(self, numbers: range) -> pa.Table:
        return self._pool.submit(_work, numbers).result()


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
