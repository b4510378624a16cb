"""Keep machine code on disk: one file for each kernel, set of argument types and processor.

A file's name says all that went into it, so files never change, and processes can share a folder.
"""

import hashlib
import logging
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core import caching, compiler, serialize

from mishear.compiled.digest import digest, layout

PRECOMPILED = Path(__file__).with_name("precompiled")
"""What was compiled when the package was built."""
SUFFIX = ".kernel"

_BASELINE = "x86-64-v3"
_BASELINE_FEATURES = {"+avx", "+avx2", "+bmi", "+bmi2", "+f16c", "+fma", "+lzcnt", "+movbe"}

Processor = tuple[str, str, str]
"""As LLVM names it: the system, the model, and its features."""


def baseline_of(processor: Processor) -> Processor:
    """One that most machines can stand in for, if this one can. Otherwise, itself."""
    system, _, features = processor
    return (system, _BASELINE, "") if set(features.split(",")) >= _BASELINE_FEATURES else processor


class KernelCache(caching.NullCache):
    """Looks at its kernel on first use, when every name that the kernel reads has been defined."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, arguments: Any, context: Any) -> Any:
        processor = context.codegen().magic_tuple()
        names = [self._name(arguments, each) for each in (processor, baseline_of(processor))]
        for folder, name in product(filter(None, (self._folder, PRECOMPILED)), names):
            with suppress(OSError):
                stored = pickle.loads((folder / name).read_bytes())
                return compiler.CompileResult._rebuild(context, *stored)
        _announce_compiling()
        return None

    def save_overload(self, arguments: Any, compiled: Any) -> None:
        # Dynamic globals are addresses, which mean nothing to another process.
        if self._folder is None or compiled.library.has_dynamic_globals:
            return
        file = self._folder / self._name(arguments, compiled.codegen.magic_tuple())
        draft = file.with_suffix(f".{os.urandom(8).hex()}")
        with suppress(OSError):
            draft.write_bytes(serialize.dumps(compiled._reduce()))
            draft.replace(file)

    @cached_property
    def _folder(self) -> Path | None:
        """numba's choice. With nowhere to write, each process compiles what it does not find."""
        try:
            return Path(caching.CompileResultCacheImpl(self._function).locator.get_cache_path())
        except RuntimeError:
            return None

    @cached_property
    def _source(self) -> tuple[str, ...]:
        tools = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__
        return self._function.__module__, digest(self._function), *tools

    def _name(self, arguments: Any, processor: Processor) -> str:
        key = repr((self._source, [*map(layout, arguments)], processor)).encode()
        name = self._function.__name__.strip("<>")
        return f"{name}-{hashlib.sha256(key).hexdigest()[:24]}{SUFFIX}"


@cache
def _announce_compiling() -> None:
    logging.getLogger(__name__).info("Compiling (first run only)...")
