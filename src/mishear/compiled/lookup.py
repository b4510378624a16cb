"""A hash table from well-mixed 64-bit keys to their row numbers."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from mishear.compiled.jit import flat, inline, kernel

Index = np.ndarray
"""Slots of (key, row), a power of two of them. A free slot has the row -1."""


def build_index(keys: Any, rows: Any = None) -> Index:
    """Index `keys` by position, or by the given `rows`. Of equal keys, the last one counts."""
    keys = flat(keys)
    index = np.full((1 << (2 * len(keys) + 1).bit_length(), 2), -1, np.int64)
    _insert_all(index, keys, np.arange(len(keys)) if rows is None else flat(rows))
    return index


def find_many(index: Index, keys: Any) -> np.ndarray:
    """The row of each key, or -1."""
    rows = np.empty(len(keys), np.int64)
    _find_all(index, flat(keys), rows)
    return rows


def number_keys(keys: Any) -> tuple[np.ndarray, np.ndarray]:
    """The last row with each distinct key, and for each row the number of its key among those."""
    last = find_many(build_index(keys), keys)
    distinct = last == np.arange(len(keys))
    return np.flatnonzero(distinct), (np.cumsum(distinct) - 1)[last]


def cache_lines(rows: int, dtype: Any, width: int) -> np.ndarray:
    """Zeros, in rows that begin where the processor's cache lines do."""
    size = rows * width * np.dtype(dtype).itemsize
    room = np.zeros(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(dtype).reshape(rows, width)


@inline
def slot_of(index: Index, key: int) -> np.uint64:
    """The slot that holds `key`, or the free one where it belongs."""
    mask = np.uint64(len(index) - 1)
    slot = np.uint64(np.int64(key)) & mask
    while (index[slot, 0] != key) & (index[slot, 1] >= 0):
        slot = (slot + np.uint64(1)) & mask
    return slot


@inline
def find(index: Index, key: int) -> int:
    """The row of `key`, or -1."""
    return index[slot_of(index, key), 1]


@inline
def expect(index: Index, key: int) -> None:
    """Start fetching `key`'s slot from memory, so that finding it soon after does not wait."""
    prefetch(index, 2 * (key & (len(index) - 1)))


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start fetching the item at this offset in a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        address = builder.bitcast(builder.gep(data, [values[1]]), pointer)
        builder.call(prefetch, [address, flag(0), flag(3), flag(1)])  # Read, keep, as data.

    return types.void(array, offset), generate


@kernel
def _insert_all(index: Index, keys: np.ndarray, rows: np.ndarray) -> None:
    for at in range(len(keys)):
        slot = slot_of(index, keys[at])
        index[slot, 0] = keys[at]
        index[slot, 1] = rows[at]


@kernel
def _find_all(index: Index, keys: np.ndarray, rows: np.ndarray) -> None:
    for at in range(len(keys)):
        rows[at] = find(index, keys[at])
