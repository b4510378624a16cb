"""Strings as compiled loops see them: UTF-8 bytes and offsets, which is Arrow's layout."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mishear.compiled.jit import flat, inline, kernel
from mishear.compiled.random import mix


class Strings(NamedTuple):
    """String `i` is `data[offsets[i]:offsets[i + 1]]`."""

    data: np.ndarray
    offsets: np.ndarray


def to_strings(texts: Any) -> Strings:
    """From a list, or an Arrow or polars column, of anything that prints. Nulls become empty."""
    if isinstance(texts, Strings):
        return texts
    if hasattr(texts, "to_arrow"):
        texts = texts.to_arrow()
    elif not isinstance(texts, pa.Array | pa.ChunkedArray):
        return _from_list(texts)
    array = texts if texts.type == pa.large_string() else texts.cast(pa.large_string())
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if array.null_count:
        array = array.fill_null(to_arrow(_from_list([""]))[0])
    if not len(array):
        return _from_list([])
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
    text = np.frombuffer(data, np.uint8)[bounds[0] : bounds[-1]]
    return Strings(flat(text, np.uint8), bounds - bounds[0])


def _from_list(texts: Any) -> Strings:
    # Not through pa.array, which like pa.scalar imports pandas where that is installed.
    encoded = [b"" if text is None else str(text).encode() for text in texts]
    data = np.frombuffer(bytearray().join(encoded), np.uint8)
    return Strings(data, np.cumsum([0, *map(len, encoded)], dtype=np.int64))


def to_arrow(strings: Strings, count: int | None = None) -> pa.Array:
    """The first `count` strings, or all, sharing their memory."""
    count = len(strings.offsets) - 1 if count is None else count
    offsets = strings.offsets[: count + 1]
    data = pa.py_buffer(strings.data[: offsets[-1]])
    return pa.LargeStringArray.from_buffers(count, pa.py_buffer(offsets), data)


def cut(data: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> Strings:
    """The given ranges of `data`, packed together."""
    offsets = np.concatenate([[0], np.cumsum(stops - starts)]).astype(np.int64)
    places = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], stops - starts)
    return Strings(data[places], offsets)


def hash_strings(texts: Any) -> np.ndarray:
    """A 64-bit hash of each string's exact bytes; 0 for an empty or missing one."""
    data, offsets = to_strings(texts)
    return hash_ranges(data, offsets[:-1], offsets[1:])


def hash_ranges(data: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(starts), np.int64)
    _hash_all(data, starts, stops, hashes)
    return hashes


@inline
def hash_bytes(data: np.ndarray, start: int, stop: int) -> int:
    if start == stop:
        return 0
    total = np.uint64(0xCBF29CE484222325)
    for at in range(start, stop):
        total = (total ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
    return mix(total, stop - start)


@inline
def copy_bytes(source: np.ndarray, start: int, stop: int, target: np.ndarray, at: int) -> int:
    """Copy a range to `target[at:]`, and return where it ends."""
    for offset in range(stop - start):
        target[np.uint64(at + offset)] = source[np.uint64(start + offset)]
    return at + stop - start


@kernel
def _hash_all(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, hashes: np.ndarray) -> None:
    for row in range(len(hashes)):
        hashes[row] = hash_bytes(data, starts[row], stops[row])
