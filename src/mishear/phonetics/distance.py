"""The distance between pronunciations: an edit distance whose costs depend on context."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from mishear.compiled.jit import inline, kernel
from mishear.compiled.lookup import Index, build_index, find
from mishear.compiled.strings import Strings, hash_bytes, hash_strings, to_strings
from mishear.phonetics.costs import (
    AT_EDGE,
    DEVOICED,
    HARMONY,
    IN_CLUSTER,
    STRESSED_HARMONY,
    UNIT,
    Costs,
    costs,
)
from mishear.phonetics.phones import BOUNDARY, PHONES, STRESS

_SYMBOLS = [*PHONES, *(STRESS + symbol for symbol in PHONES), BOUNDARY]
_CODES = {symbol: code for code, symbol in enumerate(_SYMBOLS)}
_STRESSED, _BOUNDARY = len(PHONES), _CODES[BOUNDARY]
_SPACE = ord(" ")
_LANES = 32
_ENDED = -1_000_000  # In a lane with no phones left, so that no pairing saves anything.


class Sounds(NamedTuple):
    """Many pronunciations. Number `i` has the steps `offsets[i]` to `offsets[i + 1]`."""

    steps: np.ndarray
    """Rows of a phone and the cost of hearing it where nothing was said."""
    offsets: np.ndarray


def to_sounds(pronunciations: Sequence[str] | pl.Series) -> Sounds:
    text = to_strings(pronunciations)
    room = np.count_nonzero(text.data == _SPACE) + len(text.offsets)
    sounds = Sounds(np.zeros((room, 2), np.uint16), np.zeros_like(text.offsets))
    _read_all(costs(), _symbol_index(), text, sounds)
    return sounds


@cache
def _symbol_index() -> Index:
    return build_index(hash_strings(_SYMBOLS[:_BOUNDARY]))


@kernel
def _read_all(table: Costs, symbols: Index, text: Strings, sounds: Sounds) -> None:
    count = 0
    for row in range(len(text.offsets) - 1):
        start, stop, after_consonant = text.offsets[row], text.offsets[row + 1], False
        while start < stop:
            end = start
            while end < stop and text.data[end] != _SPACE:
                end += 1
            code = find(symbols, hash_bytes(text.data, start, end))
            start = end + 1
            if code >= 0:
                phone = code % _STRESSED
                sounds.steps[count, 0], sounds.steps[count, 1] = phone, table.gap[phone]
                if after_consonant and table.is_consonant[phone]:
                    for at in range(count - 1, count + 1):
                        sounds.steps[at, 1] = table.gap[sounds.steps[at, 0]] * IN_CLUSTER
                after_consonant = table.is_consonant[phone]
                count += 1
        sounds.offsets[row + 1] = count


class Query(NamedTuple):
    """One pronunciation, as the side of an alignment that is spoken."""

    phones: np.ndarray
    stressed: np.ndarray
    at_edge: np.ndarray


@lru_cache(maxsize=64)  # A phrase's variants are each aligned more than once.
def to_query(pronunciation: str) -> Query:
    codes = [_BOUNDARY, *map(_CODES.__getitem__, pronunciation.split()), _BOUNDARY]
    described = [
        (code % _STRESSED, code >= _STRESSED, _BOUNDARY in (before, after))
        for before, code, after in zip(codes, codes[1:], codes[2:], strict=False)
        if code != _BOUNDARY
    ]
    return Query(*np.array(described, np.int64).reshape(-1, 3).T.copy())


class _Scratch(NamedTuple):
    """Up to _LANES pronunciations are aligned side by side, so that the loops are vectorised."""

    gains: np.ndarray
    """By said phone and then heard phone: the cost of a deletion less that of the substitution."""
    saved: np.ndarray
    """By the number of phones said: the most that pairing phones saves in each lane so far."""
    lanes: np.ndarray
    """For each lane: its phone, that phone's insertion cost, and two sums that are under way."""


def alignment_costs(said: Query, heard: Sounds, rows: np.ndarray) -> np.ndarray:
    """The cost, in hundredths, of hearing `said` as each of the chosen rows."""
    size, found = len(said.phones), np.zeros(len(rows), np.int64)
    shapes = (size, len(PHONES)), (size + 1, _LANES), (4, _LANES)
    longest_first = np.argsort(heard.offsets[rows] - heard.offsets[rows + 1])
    scratch = _Scratch(*(np.empty(shape, np.int32) for shape in shapes))
    _align(costs(), said, heard, rows[longest_first], scratch, found)
    found[longest_first] = found.copy()
    return found


def distances(said: Sequence[str], heard: Sequence[str]) -> np.ndarray:
    """The distance from each pronunciation in `said` (rows) to each in `heard` (columns)."""
    sounds, rows = to_sounds(heard), np.arange(len(heard))
    found = [alignment_costs(to_query(one), sounds, rows) for one in said]
    return np.reshape(found, (len(said), len(heard))) / UNIT


def silence_distance(pronunciation: str) -> float:
    """The cost of dropping every phone."""
    return float(alignment_costs(to_query(pronunciation), _silence(), np.zeros(1, int))[0] / UNIT)


@cache
def _silence() -> Sounds:
    return to_sounds([""])


@kernel
def _align(
    table: Costs, said: Query, heard: Sounds, rows: np.ndarray, scratch: _Scratch, found: np.ndarray
) -> None:
    """Start from dropping and adding everything, and take off the most that pairing saves."""
    dropped = 0
    for at in range(len(said.phones)):
        deletion, gains = _deletion(table, said, at), scratch.gains[at]
        dropped += deletion
        _substitutions(table, said, at, gains)
        for other in range(len(gains)):
            gains[other] = deletion - gains[other]
    for first in range(0, len(rows), _LANES):
        _align_lanes(heard, rows[first : first + _LANES], scratch, found[first:])
    for place in range(len(rows)):
        found[place] += dropped


@inline
def _align_lanes(heard: Sounds, rows: np.ndarray, scratch: _Scratch, found: np.ndarray) -> None:
    phones, insertions = scratch.lanes[0], scratch.lanes[1]
    diagonal, paired = scratch.lanes[2], scratch.lanes[3]
    for lane in range(_LANES):
        phones[lane] = 0
        for at in range(len(scratch.saved)):
            scratch.saved[at, lane] = 0
    for step in range(heard.offsets[rows[0] + 1] - heard.offsets[rows[0]]):
        for lane in range(_LANES):
            insertions[lane], diagonal[lane] = _ENDED, 0
        for lane in range(len(rows)):
            place = heard.offsets[rows[lane]] + step
            if place < heard.offsets[rows[lane] + 1]:
                phones[lane], insertions[lane] = heard.steps[place, 0], heard.steps[place, 1]
                found[lane] += insertions[lane]
        for at in range(len(scratch.gains)):
            gains, fewer, saved = scratch.gains[at], scratch.saved[at], scratch.saved[at + 1]
            for lane in range(_LANES):
                paired[lane] = gains[np.uint32(phones[lane])]
            for lane in range(_LANES):
                best = np.int32(paired[lane] + diagonal[lane] + insertions[lane])
                diagonal[lane] = saved[lane]
                saved[lane] = max(best, max(saved[lane], fewer[lane]))
    for lane in range(len(rows)):
        found[lane] -= scratch.saved[-1, lane]


@inline
def _deletion(table: Costs, said: Query, at: int) -> int:
    cost = table.gap[said.phones[at]] * (AT_EDGE if said.at_edge[at] else 1.0)
    clustered = table.is_consonant[said.phones[at]] and _is_beside(table.is_consonant, said, at)
    return int(cost * IN_CLUSTER if clustered else cost)


@inline
def _substitutions(table: Costs, said: Query, at: int, row: np.ndarray) -> None:
    phone = said.phones[at]
    for heard in range(len(table.gap)):
        row[heard] = table.substitution[phone, heard]
    if table.devoiced[phone] >= 0 and _is_beside(table.is_unvoiced, said, at):
        row[table.devoiced[phone]] *= DEVOICED
    for step in range(-1, 2, 2):
        other = at + step
        while 0 <= other < len(said.phones) and table.series[said.phones[other]] < 0:
            other += step
        if (
            0 <= other < len(said.phones)
            and table.series[said.phones[other]] == table.series[phone]
        ):
            share = STRESSED_HARMONY if said.stressed[other] else HARMONY
            row[said.phones[other]] *= share


@inline
def _is_beside(wanted: np.ndarray, said: Query, at: int) -> bool:
    before = at > 0 and wanted[said.phones[at - 1]]
    return before or (at + 1 < len(said.phones) and wanted[said.phones[at + 1]])
