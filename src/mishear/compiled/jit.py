"""The decorators that turn plain loops into machine code.

Compiled code here has no reference counting, so it cannot allocate: callers pass every array in.
That keeps a call with dozens of arrays near a microsecond, and lets threads share tables freely.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from mishear.compiled.cache import KernelCache
from mishear.compiled.linking import PieceCompiler

Compiled = Callable[..., Any]

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_BOUND: dict[tuple[Any, ...], Compiled] = {}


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
    kinds = tuple(map(numba.typeof, examples))
    key = compiled, *(kind._code for kind in kinds)  # Hashing a nested type itself is slow.
    if key not in _BOUND:
        _BOUND[key] = compiled.compile(kinds)
    return _BOUND[key]


def flat(values: Any, dtype: Any = np.int64) -> np.ndarray:
    """A contiguous, writable array: any other kind would compile a kernel a second time."""
    return np.require(np.asarray(values), dtype, ["C", "W"])
