"""The nearest sound-alikes in a large word list.

A bit-parallel longest common subsequence, over phones and over their manners, scores
the whole list in vector registers. The best few hundred are then aligned exactly.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numba.extending import intrinsic

from mishear.compiled.jit import flat, inline, kernel
from mishear.phonetics.costs import UNIT
from mishear.phonetics.distance import Sounds, alignment_costs, to_query, to_sounds
from mishear.phonetics.phones import PHONES

_SHORTLIST, _SHORTLIST_PER_RESULT = 100, 6
_LONGEST = 16
"""The filter sees this many phones of a word: one for each bit."""
_TILE = 2048
_SAMPLING = 16

_SAID_COST, _HEARD_COST = 7, 5
_MATCH_GAINS = np.array([5, 7], np.uint16)
"""What a match of manner, and of the phone itself, takes off. A homophone ends at 0."""
_POINTS_PER_UNIT = 10
_WORST_SCORE = 1023


class _Filter(NamedTuple):
    """Its columns are the words from short to long, padded to whole tiles."""

    masks: np.ndarray
    """By class, then column: a bit for each place where the word has a phone of that class."""
    classes: np.ndarray
    """By level, then phone: a row of `masks`."""
    base: np.ndarray
    """Each word's score if nothing matches."""
    rows: np.ndarray


class _Room(NamedTuple):
    scores: np.ndarray
    fours: np.ndarray
    """The same memory, read four scores at a time."""
    tile: np.ndarray


class SoundAlikes:
    """An index of pronunciations. Deterministic, and safe to share between threads.

    `handicaps` are added to the distances for ranking. As -log P(word) / lambda, they give the
    likeliest words rather than the nearest.
    """

    def __init__(self, pronunciations: Sequence[str] | pl.Series, handicaps: Any = None) -> None:
        self._sounds = to_sounds(pronunciations)
        extra = np.zeros(len(pronunciations)) if handicaps is None else flat(handicaps, float)
        extra = np.minimum(extra - extra.min(initial=np.inf), _WORST_SCORE)
        self._handicaps = np.rint(extra * UNIT).astype(np.int64)
        sizes = np.minimum(np.diff(self._sounds.offsets), _LONGEST).astype(np.uint8)
        self._first_of_size = [0, *np.bincount(sizes, minlength=_LONGEST + 1).cumsum().tolist()]
        self._filter = _build_filter(self._sounds, sizes, extra)

    def nearest(self, pronunciation: str, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of up to `k` pronunciations, best first, and their distances."""
        said, count = to_query(pronunciation), len(self._handicaps)
        wanted = _SHORTLIST + _SHORTLIST_PER_RESULT * k
        rows = np.arange(count) if count <= 2 * wanted else self._candidates(said.phones, wanted)
        found = alignment_costs(said, self._sounds, rows)
        best = np.argsort((found + self._handicaps[rows]) * count + rows)[:k]
        return rows[best], found[best] / UNIT

    def distances(self, pronunciation: str, rows: np.ndarray) -> np.ndarray:
        return alignment_costs(to_query(pronunciation), self._sounds, rows) / UNIT

    def _candidates(self, said: np.ndarray, wanted: int) -> np.ndarray:
        """Words far longer or shorter are passed over, as long as plenty of others remain."""
        size = len(said)
        start = self._first_of_size[min(max(size - 2 - size // 3, 0), _LONGEST)]
        stop = self._first_of_size[min(size + 3 + size // 8, _LONGEST + 1)]
        if stop - start < _SAMPLING * wanted:
            start, stop = 0, len(self._handicaps)
        start -= start % _TILE
        scores = np.empty(-(-(stop - start) // _TILE) * _TILE, np.uint16)
        room = _Room(scores, scores.view(np.uint64), np.empty(_TILE, np.uint16))
        rows = np.empty(len(scores), np.int64)
        return rows[: _shortlist(self._filter, said[:_LONGEST], start, wanted, room, rows)]


@cache
def _class_numbers() -> np.ndarray:
    _, manners = np.unique([p.manner or p.kind for p in PHONES.values()], return_inverse=True)
    return np.stack([len(PHONES) + manners, np.arange(len(PHONES))])


def _build_filter(sounds: Sounds, sizes: np.ndarray, handicaps: np.ndarray) -> _Filter:
    # Classes that no word has share the last row, which stays empty.
    every = _class_numbers()
    used = np.unique(every[:, np.bincount(sounds.steps[:, 0], minlength=len(PHONES)) > 0])
    classes = flat(np.where(np.isin(every, used), np.searchsorted(used, every), len(used)))
    rows = np.argsort(sizes, kind="stable")
    base = np.full(-(-len(rows) // _TILE) * _TILE, 2 * _WORST_SCORE, np.uint16)
    base[: len(rows)] = (_HEARD_COST * sizes + np.minimum(_POINTS_PER_UNIT * handicaps, 500))[rows]
    built = _Filter(np.zeros((len(used) + 1, len(base)), np.uint16), classes, base, rows)
    _fill_masks(sounds, built)
    return built


@kernel
def _fill_masks(sounds: Sounds, built: _Filter) -> None:
    for column in range(len(built.rows)):
        start, stop = sounds.offsets[built.rows[column]], sounds.offsets[built.rows[column] + 1]
        for place in range(min(stop - start, _LONGEST)):
            for level in range(len(built.classes)):
                kind = built.classes[level, sounds.steps[start + place, 0]]
                built.masks[kind, column] |= 1 << place


def _population_count(context: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, values: builder.ctpop(values[0])


_count_bits: Any = intrinsic(_population_count)


@kernel
def _shortlist(
    index: _Filter, said: np.ndarray, start: int, wanted: int, room: _Room, rows: np.ndarray
) -> int:
    """Put about `wanted` of the best words from column `start` on in `rows`; return how many."""
    scores = room.scores
    for done in range(0, len(scores), _TILE):
        _score_tile(index, said, np.uint64(start + done), scores[done:], room.tile)
    limit = _threshold(scores, wanted, room.tile)
    for at in range(len(scores)):
        scores[at] = scores[at] <= limit
    count = 0
    for four in range(len(room.fours)):
        if room.fours[four]:
            for at in range(4 * four, 4 * four + 4):
                if scores[at]:
                    rows[count] = index.rows[start + at]
                    count += 1
    return count


@inline
def _score_tile(
    index: _Filter, said: np.ndarray, start: Any, scores: np.ndarray, state: np.ndarray
) -> None:
    """Crochemore's recurrence: each zero bit left in `state` is one matched phone."""
    for at in range(_TILE):
        scores[at] = index.base[start + np.uint64(at)] + _SAID_COST * len(said)
    for level in range(len(index.classes)):
        for at in range(_TILE):
            state[at] = 0xFFFF
        for place in range(len(said)):
            kind = index.classes[level, said[place]]
            for at in range(_TILE):
                matched = state[at] & index.masks[kind, start + np.uint64(at)]
                state[at] = (state[at] + matched) | (state[at] - matched)
        for at in range(_TILE):
            scores[at] -= _MATCH_GAINS[level] * _count_bits(np.uint16(~state[at]))


@inline
def _threshold(scores: np.ndarray, wanted: int, histogram: np.ndarray) -> int:
    """The score that about `wanted` rows reach, judged from a sample of them."""
    for score in range(_WORST_SCORE + 1):
        histogram[score] = 0
    for row in range(0, len(scores), _SAMPLING):
        histogram[min(scores[row], _WORST_SCORE)] += 1
    limit, reached = -1, 0
    while reached * _SAMPLING < wanted and limit < _WORST_SCORE - 1:
        limit += 1
        reached += histogram[limit]
    return limit
