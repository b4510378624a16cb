"""Keep a kernel's machine code on disk, under a digest of all that is compiled into it.

numba watches only the file that defines a kernel, but its callees and the constants that they read
are frozen into the machine code too.
"""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import caching


class KernelCache(caching.NullCache):
    """Opens its files on first use, when every name that the kernel reads has been defined."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @cached_property
    def _files(self) -> Any:
        try:
            return _DigestCache(self._function)
        except RuntimeError:  # With nowhere to write, each process compiles for itself.
            return caching.NullCache()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return self._files.load_overload(signature, context)
        except (AttributeError, ImportError):  # Its arguments' classes have since been renamed.
            self._files.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._files.save_overload(signature, compiled)


def digest(function: Callable[..., Any]) -> str:
    """A hash of a function's code, of all that it reaches by name, and of this package's files."""
    total = hashlib.sha256(_support_files())
    for part in _parts(function, set()):
        total.update(part)
    return total.hexdigest()[:16]


class _DigestFiles(caching.CompileResultCacheImpl):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._digest = digest(function)
        super().__init__(function)

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return f"{fullname}-{self._digest}"


class _DigestCache(caching.FunctionCache):
    _impl_class = _DigestFiles

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first load its whole compiler, which cached machine code does not need.
        return self._load_overload(signature, context)


@cache
def _support_files() -> bytes:
    """These extend the compiler, so they shape code that never names them."""
    return b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))


def _parts(value: Any, seen: set[Any]) -> Iterator[bytes]:
    value = getattr(value, "__wrapped__", value)
    if isinstance(value, FunctionType):
        if value not in seen:
            seen.add(value)
            yield from _parts(value.__defaults__, seen)
            yield from _code_parts(value.__code__, value.__globals__, seen)
    elif isinstance(value, type):
        yield repr((value.__name__, getattr(value, "_fields", ()))).encode()
    elif isinstance(value, tuple):
        for item in value:
            yield from _parts(item, seen)
    elif isinstance(value, np.ndarray):
        yield pickle.dumps((value.dtype.str, value.shape, value.tobytes()))
    elif isinstance(value, int | float | str | bytes | np.generic | None):
        yield repr(value).encode()


def _code_parts(code: CodeType, names: dict[str, Any], seen: set[Any]) -> Iterator[bytes]:
    yield code.co_code + repr(code.co_names).encode()
    for constant in code.co_consts:
        nested = isinstance(constant, CodeType)
        yield from _code_parts(constant, names, seen) if nested else _parts(constant, seen)
    for value in (names[name] for name in code.co_names if name in names):
        if not isinstance(value, ModuleType):
            yield from _parts(value, seen)
        elif value.__name__.startswith("mishear."):
            yield from _parts(tuple(map(vars(value).get, code.co_names)), seen)
