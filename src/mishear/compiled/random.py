"""Counter-based random numbers: each is a pure function of a key and a counter.

Keys and hashes are signed 64-bit integers. All but `pick` also take NumPy arrays.
"""

from typing import Any

import numpy as np

from mishear.compiled.jit import inline

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@inline
def mix(key: Any, other: Any) -> Any:
    """A new key from two, by SplitMix64's finaliser. Their order matters."""
    bits = (np.uint64(np.int64(key)) + _FIRST) * _GOLDEN + np.uint64(np.int64(other))
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return np.int64(bits ^ (bits >> np.uint64(31)))


@inline
def fold(key: Any, number: Any) -> Any:
    """A new key from a key and a small number: quicker than `mix`, but no source of chance."""
    return np.int64((np.uint64(np.int64(key)) + np.uint64(np.int64(number))) * _GOLDEN)


@inline
def scaled(key: Any, size: Any) -> Any:
    """A number below `size`, from the key's upper half."""
    return (key >> 32 & 0xFFFFFFFF) * size >> 32


@inline
def uniform(key: Any, counter: Any) -> Any:
    """A number in [0, 1)."""
    return (mix(key, counter) & 0x1FFFFFFFFFFFFF) * 2.0**-53


@inline
def pick(cumulative: np.ndarray, start: int, stop: int, chance: float) -> int:
    """A place in start..stop, drawn by weights whose running sum begins afresh at `start`."""
    last = stop - 1
    target = chance * cumulative[last]
    while start < last:
        middle = (start + last) >> 1
        if cumulative[middle] > target:
            last = middle
        else:
            start = middle + 1
    return start
