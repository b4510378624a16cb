"""Describe all that is compiled into a kernel, so that stored machine code is never stale.

numba watches only the file that defines a kernel, but its callees, the constants that they read and
the order of its arguments' fields are frozen into the machine code too.
"""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types

from mishear.compiled.pinned import PinnedType


def digest(function: Callable[..., Any]) -> str:
    """A hash of a function's code, of all that it reaches by name, and of this package's files."""
    total = hashlib.sha256(_support_files())
    for part in _parts(function, set()):
        total.update(part)
    return total.hexdigest()


def layout(kind: Any) -> Any:
    """An argument's numba type as plain data, with the names of its fields."""
    if isinstance(kind, PinnedType):
        return "pinned", layout(kind.fields)
    if isinstance(kind, types.BaseTuple):
        return _describe_class(getattr(kind, "instance_class", tuple)), *map(layout, kind)
    return str(kind)


def _describe_class(cls: type) -> tuple[Any, ...]:
    return cls.__module__, cls.__name__, getattr(cls, "_fields", ())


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
            yield from _parts(tuple(cell.cell_contents for cell in value.__closure__ or ()), seen)
            yield from _code_parts(value.__code__, value.__globals__, seen)
    elif isinstance(value, type):
        yield repr(_describe_class(value)).encode()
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
