"""The decorators that turn plain loops into machine code.

Compiled code here has no reference counting, so it cannot allocate: callers pass every array in.
That keeps a call with dozens of arrays near a microsecond, and lets threads share tables freely.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.extending import overload

from mishear.compiled.cache import KernelCache
from mishear.compiled.linking import PieceCompiler

Compiled = Callable[..., Any]

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Compiled) -> Compiled:
    """A loop that Python calls. It releases the GIL and is cached on disk."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return compiled


def inline(function: Compiled) -> Compiled:
    """A piece of a kernel, merged into its caller. From Python it runs as written."""
    return _piece(function, forceinline=True)


def subroutine(function: Compiled) -> Compiled:
    """A piece of a kernel that is too large or too seldom run to merge into each caller."""
    return _piece(function, forceinline=False)  # Left unsaid, it is inherited from the caller.


def _piece(function: Compiled, **options: bool) -> Compiled:
    wrapping = np.errstate(over="ignore")(function)  # Hashes overflow by design.
    settings = _OPTIONS | options | {"pipeline_class": PieceCompiler}
    overload(wrapping, settings, strict=False)(lambda *args, **kwargs: function)
    return wrapping


def bind(compiled: Any, *examples: object) -> Compiled:
    """A kernel's machine code for arguments of exactly the examples' types, with no dispatch."""
    return compiled.compile(tuple(map(numba.typeof, examples)))


def flat(values: Any, dtype: Any = np.int64) -> np.ndarray:
    """A contiguous, writable array: any other kind would compile a kernel a second time."""
    return np.require(np.asarray(values), dtype, ["C", "W"])


@contextmanager
def on_compiling(announce: Callable[[], object]) -> Iterator[None]:
    """Call `announce` once if a kernel is not in the cache and has to be compiled."""

    class FirstCompilation(event.Listener):
        announced = False

        def on_start(self, _: object) -> None:
            if not self.announced:
                self.announced = True
                announce()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", FirstCompilation()):
        yield
