"""Alias tables: many weighted lists to draw from in constant time, each found by a key.

Waiting for memory is most of a draw's time. So a table's handle holds all that is known of it, and
a draw reads one row.
"""

from typing import Any, NamedTuple

import numpy as np

from mishear.compiled.jit import flat, inline, kernel
from mishear.compiled.lookup import Index, build_index, find

_FIRST_BITS, _SIZE_BITS, _MASS_SHIFT = 23, 20, 11
_WHOLE = 1 << 30


class AliasTables(NamedTuple):
    handles: Index
    """From a key to a handle: the table's first row, its size and its mass."""
    rows: np.ndarray
    """The share of the row that is its own item's, that item, and the alias that has the rest."""


def build_alias_tables(keys: Any, items: Any, weights: Any, mass: Any = 1.0) -> AliasTables:
    """One table for each distinct key.

    `mass` is a positive number for each item's table, such as its weight in a mixture. It is kept
    to about four digits.
    """
    keys = flat(keys)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=~keys[:1]))
    sizes = np.diff(firsts, append=len(keys))
    if len(keys) > 1 << _FIRST_BITS or sizes.max(initial=0) >= 1 << _SIZE_BITS:
        raise OverflowError(f"{len(keys):,} items are too many for the handles of alias tables")
    rows = np.empty((len(keys), 3), np.int32)
    rows[:, 1] = rows[:, 2] = np.asarray(items)[order]
    _share_out(firsts, sizes, flat(weights, np.float64)[order], rows)
    mass = np.broadcast_to(flat(mass, np.float32), keys.shape)[order[firsts]].view(np.int32)
    handles = ((mass.astype(np.int64) >> _MASS_SHIFT) << _SIZE_BITS | sizes) << _FIRST_BITS
    return AliasTables(build_index(keys[firsts], handles | firsts), rows)


@inline
def mass_of(handle: int) -> np.float32:
    """0 for -1, which is no table."""
    bits = max(handle, 0) >> (_FIRST_BITS + _SIZE_BITS) << _MASS_SHIFT
    return np.int32(bits).view(np.float32)


@inline
def draw_from(tables: AliasTables, handle: int, chance: float) -> np.int64:
    place = int(chance * _WHOLE * (handle >> _FIRST_BITS & ((1 << _SIZE_BITS) - 1)))
    row = np.uint64((handle & ((1 << _FIRST_BITS) - 1)) + (place >> 30))
    aliased = place & (_WHOLE - 1) >= tables.rows[row, 0]
    return np.int64(tables.rows[row, np.uint64(1 + aliased)])


@inline
def draw_by_key(tables: AliasTables, key: int, chance: float) -> int:
    """An item, or -1 if there is no such table."""
    handle = find(tables.handles, key)
    return draw_from(tables, handle, chance) if handle >= 0 else -1


@kernel
def _share_out(firsts: np.ndarray, sizes: np.ndarray, shares: np.ndarray, rows: np.ndarray) -> None:
    """Top up each light row from a heavy one, until every row holds an equal weight."""
    for table in range(len(firsts)):
        first, stop, total = firsts[table], firsts[table] + sizes[table], 0.0
        for row in range(first, stop):
            total += shares[row]
        for row in range(first, stop):
            shares[row] *= sizes[table] / total
            rows[row, 0] = _WHOLE
        heavy = first
        for row in range(first, stop):
            light = row
            while light <= row and shares[light] < 1:
                while heavy < stop and shares[heavy] < 1:
                    heavy += 1
                if heavy == stop:
                    break
                rows[light, 0], rows[light, 2] = shares[light] * _WHOLE, rows[heavy, 1]
                shares[heavy] -= 1 - shares[light]
                light = heavy
