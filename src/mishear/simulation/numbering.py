"""Ids for turns that come without one, so that a sentence is heard afresh each time."""

import os
import random
import threading
from weakref import WeakSet

_ID_BITS = 52  # JSON readers and spreadsheets keep whole numbers up to here.


class Numbering:
    """Counts from 0. A copy, whether pickled or forked, counts from a random place of its own."""

    def __init__(self) -> None:
        self._next, self._lock = 0, threading.Lock()
        _IN_USE.add(self)

    def take(self, count: int) -> int:
        """The first of `count` new ids."""
        with self._lock:
            self._next += count
            return self._next - count

    def restart(self, seed: int | None = None) -> None:
        self._next, self._lock = random.Random(seed).getrandbits(_ID_BITS), threading.Lock()

    def __reduce__(self) -> tuple[object, tuple[()]]:
        return _elsewhere, ()


def _elsewhere() -> Numbering:
    numbering = Numbering()
    numbering.restart()
    return numbering


def _restart_all() -> None:
    for numbering in _IN_USE:
        numbering.restart()


_IN_USE: WeakSet[Numbering] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart_all)
