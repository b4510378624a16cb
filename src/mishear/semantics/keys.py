"""Hash the items of well-formed acts, in compiled code.

An act's key is the sum of its items' keys, so order does not matter, and a run of items has the
key of the act that they would make. A type with no items counts as one item.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from mishear.compiled.jit import inline, kernel, subroutine
from mishear.compiled.random import mix
from mishear.compiled.strings import Strings, hash_bytes, to_strings

TYPE, SLOT, VALUE = range(3)
"""The fields of an item. An absent one is empty, but an absent value hashes to NO_VALUE."""

FIRST, STOP, HASH = range(3)
"""What is known of a field: its range of bytes, without quotes, and their hash."""

NO_VALUE, BLANK = 1, 0
"""A template's act has `slot=""` for each blank, and empty text hashes to 0."""

QUOTE, BACKSLASH, SPACE = b'"\\ '
_CLOSE, _COMMA, _BAR, _EQUALS = b"),|="

_GAP, _MARK = 1, 2
_ROLES = np.array(
    [_GAP * (b in b" \t\r\n") + _MARK * (b in b"(),|=") for b in range(256)], np.uint8
)


def room_for_items(size: int) -> np.ndarray:
    """Space for the items of an act of `size` bytes."""
    return np.empty((size + 1, 3, 3), np.int64)


def act_keys(acts: Any, as_sets: bool = False) -> np.ndarray:
    """With `as_sets`, a repeated item or type counts once, so equal keys mean the same act."""
    strings = to_strings(acts)
    keys = np.zeros(len(strings.offsets) - 1, np.int64)
    items = room_for_items(int(np.diff(strings.offsets).max(initial=0)))
    _key_all(strings, as_sets, items, np.empty(len(items), np.int64), keys)
    return keys


def same_acts(first: pa.Array | pa.ChunkedArray, second: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """`same_act` for two columns of well-formed acts. A row with a null is not the same."""
    first_keys, second_keys = act_keys(first, as_sets=True), act_keys(second, as_sets=True)
    return (first_keys == second_keys) & (first_keys != 0)


def understanding(acts: pa.ChunkedArray, heard_acts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """For each turn: 1 if its act was decoded right, 0 if not, and -1 if it has none."""
    return np.where(acts.is_valid().to_numpy(), same_acts(acts, heard_acts), -1)


@inline
def item_key(kind: Any, slot: Any, value: Any) -> Any:
    return mix(mix(kind, slot), value)


@subroutine
def scan_items(data: np.ndarray, at: int, stop: int, items: np.ndarray) -> int:
    """Fill `items` from the act at `data[at:stop]`, and count them."""
    count, mark = 0, _BAR
    while at < stop:
        first, end, at = _next_field(data, at, stop)
        if mark == _BAR or mark == _COMMA:  # noqa: SIM109
            for detail in range(3):
                items[count, TYPE, detail] = items[max(count - 1, 0), TYPE, detail]
                items[count, SLOT, detail] = items[count, VALUE, detail] = 0
            items[count, VALUE, HASH] = NO_VALUE
            count += 1
        if mark != _CLOSE:
            field = TYPE if mark == _BAR else VALUE if mark == _EQUALS else SLOT
            items[count - 1, field, FIRST] = first
            items[count - 1, field, STOP] = end
            items[count - 1, field, HASH] = hash_bytes(data, first, end)
        mark = data[min(at, stop - 1)]
        at += 1
    return count


@inline
def _next_field(data: np.ndarray, at: int, stop: int) -> tuple[int, int, int]:
    """The range of the field at `at`, and the place of the mark that ends it."""
    while at < stop and _ROLES[data[at]] == _GAP:
        at += 1
    first = end = at
    while at < stop:
        byte = data[at]
        if byte == QUOTE:
            first = at = at + 1
            while at < stop and data[at] != QUOTE:
                at += 2 if data[at] == BACKSLASH else 1
            end = min(at, stop)
        elif _ROLES[byte] == _MARK:
            break
        elif _ROLES[byte] != _GAP:
            end = at + 1
        at += 1
    return first, end, at


@kernel
def _key_all(
    acts: Strings, as_sets: bool, items: np.ndarray, item_keys: np.ndarray, keys: np.ndarray
) -> None:
    for row in range(len(keys)):
        count = scan_items(acts.data, acts.offsets[row], acts.offsets[row + 1], items)
        for at in range(count):
            kind, slot = items[at, TYPE, HASH], items[at, SLOT, HASH]
            item_keys[at] = item_key(kind, slot, items[at, VALUE, HASH])
            repeated = False
            for other in range(count if as_sets else 0):
                repeated |= other < at and item_keys[other] == item_keys[at]
                repeated |= (
                    not slot and items[other, TYPE, HASH] == kind and items[other, SLOT, HASH] != 0
                )
            if not repeated:
                keys[row] += item_keys[at]
