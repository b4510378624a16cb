"""Keep polars queries out of forked processes, where they would wait for ever.

A child inherits polars' thread pool without its threads, and polars cannot start another. So
whatever `load` or hearing runs either does without polars queries, or is `fork_safe`. Reading a
frame's columns and rows is not a query.
"""

import functools
import io
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, Any, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")

_IDLE_SECONDS = 10


def usable_cores() -> int:
    """Those that this process may run on, which in a container may be few of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def fork_safe(function: Callable[P, T]) -> Callable[P, T]:
    """In a forked process, call this in a fresh one. It must be pure, from data to data."""

    @functools.wraps(function)
    def call(*args: P.args, **keywords: P.kwargs) -> T:
        if _helper is None:
            return function(*args, **keywords)
        return _helper.call(functools.partial(call, *args, **keywords))

    return call


class _Helper:
    """A fresh interpreter, started when there is a call for it and ended when there are no more."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._idle = threading.Timer(_IDLE_SECONDS, self._end)

    def call(self, job: Callable[[], T]) -> T:
        with self._lock:
            self._idle.cancel()
            process = self._process = self._process or self._start()
            try:
                _send(job, cast(IO[bytes], process.stdin))
                result, error = pickle.load(cast(IO[bytes], process.stdout))
            except BaseException:
                self._end()  # Its late answer must not be taken for the next call's.
                raise
            self._idle = threading.Timer(_IDLE_SECONDS, self._end)
            self._idle.daemon = True
            self._idle.start()
        if error:
            raise error
        return result

    def _start(self) -> "subprocess.Popen[bytes]":
        code = f"import sys; sys.path[:] = {sys.path!r}; import {__name__} as m; m._serve()"
        pipe = subprocess.PIPE
        return subprocess.Popen([sys.executable, "-c", code], stdin=pipe, stdout=pipe)

    def _end(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process:
                with process:
                    process.kill()


def _serve() -> None:
    jobs = cast(io.BufferedReader, sys.stdin.buffer)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    answer: tuple[Any, Exception | None]
    while jobs.peek(1):
        try:
            answer = pickle.load(jobs)(), None
        except Exception as error:
            answer = None, error
        _send(answer, answers)


def _send(value: object, pipe: IO[bytes]) -> None:
    _Pickler(pipe, pickle.HIGHEST_PROTOCOL).dump(value)
    pipe.flush()


class _Pickler(pickle.Pickler):
    """Sends frames as Arrow columns, since polars' own pickling needs the pool."""

    def reducer_override(self, value: Any) -> Any:
        import polars as pl

        if isinstance(value, pl.DataFrame):
            return pl.DataFrame, (value.get_columns(),)
        if isinstance(value, pl.Series):
            return pl.Series, (value.name, value.to_arrow())
        return NotImplemented


def _note_fork() -> None:
    global _helper
    _helper = _Helper() if "polars" in sys.modules else None


_helper: _Helper | None = None
if multiprocessing.parent_process() and multiprocessing.get_start_method() != "spawn":
    _note_fork()  # The fork came before this import.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
