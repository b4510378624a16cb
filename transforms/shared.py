"""Things too costly to make for each batch, and unfit to pickle: made once in each process."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from apache_beam.utils import shared

from mishear import Simulator, load
from mishear.storage.models import locate_model

T = TypeVar("T")


@dataclass
class _Made(Generic[T]):
    """Beam keeps a weak reference, which not every value allows."""

    value: T


class Shared(Generic[T]):
    """`make(*args, **keywords)`, called by the first thread of a process that asks for it."""

    def __init__(self, make: Callable[..., T], *args: Any, **keywords: Any) -> None:
        self._make = partial(make, *args, **keywords)
        self._handle = shared.Shared()
        self._made: _Made[T] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_made": None}

    def get(self, *late: Any) -> T:
        """`late` are further arguments, known only once the pipeline runs."""
        if self._made is None:
            self._made = self._handle.acquire(lambda: _Made(self._make(*late)))
        return self._made.value


def shared_simulator(model: str | os.PathLike[str], **settings: Any) -> Shared[Simulator]:
    """`mishear.load(model, **settings)`, once in each worker process."""
    return Shared(load, locate_model(model), **settings)
