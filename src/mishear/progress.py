"""How far a run has got, for the program that started it."""

import threading
import uuid
import weakref
from collections.abc import Iterable, Iterator
from typing import TypeVar

from mishear.errors import MishearError

T = TypeVar("T")

_IN_USE: weakref.WeakValueDictionary[str, "Progress"] = weakref.WeakValueDictionary()


class Progress:
    """Worker threads of this process share it. Another process gets a copy that nobody reads."""

    def __init__(self) -> None:
        self.jobs = self.jobs_done = self.rows = 0
        self.scratch: list[str] = []
        """Folders of unfinished output, to be removed when the run ends."""
        self.stopped: str | None = None
        """Why no more work should start."""
        self._token, self._lock = uuid.uuid4().hex, threading.Lock()
        _IN_USE[self._token] = self

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return _find, (self._token,)

    def add(self, jobs: int = 0, jobs_done: int = 0, rows: int = 0) -> None:
        with self._lock:
            self.jobs += jobs
            self.jobs_done += jobs_done
            self.rows += rows

    def follow(self, job: Iterable[T]) -> Iterator[T]:
        """One job's results. Bad input stops the other jobs, which Beam would let run on."""
        try:
            for result in job:
                if self.stopped:
                    raise MishearError(self.stopped)
                yield result
        except MishearError as error:
            self.stopped = self.stopped or str(error)
            raise
        self.add(jobs_done=1)


def progress_of(pipeline: object) -> Progress:
    """What `pipelines.running` attached. Nobody follows other people's pipelines."""
    return getattr(pipeline, "mishear_progress", None) or Progress()


def _find(token: str) -> Progress:
    return _IN_USE.get(token) or Progress()
