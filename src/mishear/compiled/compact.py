"""A lossy hash table from keys to 16-bit values, small enough to stay in the processor's cache.

A key is kept as a fingerprint, in a bucket of one cache line. So about one absent key in 10,000
finds another's value, and about one in 1,000 finds its bucket full: fit for a language model only.
"""

from typing import Any

import numpy as np

from mishear.compiled.jit import flat, inline, kernel
from mishear.compiled.lanes import count_ones, item, lanes, true_lanes
from mishear.compiled.lookup import cache_lines, prefetch
from mishear.compiled.random import scaled

Compact = np.ndarray
"""Buckets of fingerprints and then their values. The last slot of each stays empty."""

_SLOTS, _KEYS_PER_BUCKET = 16, 7


def build_compact(keys: Any, values: Any) -> Compact:
    """No value is 0. Earlier keys have the first claim to a slot."""
    table = cache_lines(len(keys) // _KEYS_PER_BUCKET + 64, np.int16, 2 * _SLOTS)
    _insert_all(table, np.zeros(len(table), np.uint8), flat(keys), flat(values, np.int16))
    return table


@inline
def value_of(table: Compact, key: int) -> Any:
    """Or 0."""
    bucket = scaled(key, len(table))
    prints = lanes(table, 2 * _SLOTS * bucket, _SLOTS)
    found = true_lanes(prints == _fingerprint(key)) | 1 << (_SLOTS - 1)
    first = count_ones(~found & (found - 1))
    return np.int64(item(table, 2 * _SLOTS * bucket + _SLOTS + first))


@inline
def expect_value(table: Compact, key: int) -> None:
    prefetch(table, 2 * _SLOTS * scaled(key, len(table)))


@inline
def _fingerprint(key: int) -> np.int16:
    return np.int16(key >> 16)


@kernel
def _insert_all(table: Compact, sizes: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    for at in range(len(keys)):
        bucket = scaled(keys[at], len(table))
        if sizes[bucket] < _SLOTS - 1:
            table[bucket, sizes[bucket]] = _fingerprint(keys[at])
            table[bucket, _SLOTS + sizes[bucket]] = values[at]
            sizes[bucket] += 1
