"""File weighed phrases in `Shortlists`: under each of their sound keys, and in lists by key."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mishear.channels.contextual.shortlists import (
    FOLLOWING,
    LANES,
    PRECEDING,
    SIZE_BITS,
    STEP,
    Shortlists,
    block_for,
    expect_block,
)
from mishear.channels.contextual.sound_keys import (
    MOST_KEYS,
    ROOM_FOR_PHONES,
    outlines_of,
    sound_keys,
)
from mishear.channels.contextual.sounds import WORD_BITS, join_phones, length_of
from mishear.compiled.jit import flat, inline, kernel
from mishear.compiled.lookup import Index, build_index, cache_lines, find
from mishear.compiled.random import fold, mix
from mishear.language.general import END_ROW, STEPS_PER_NAT

SOUND_POWER, CONTEXT_POWER = 0.5, 0.7
"""Proposals are drawn by these powers of their probabilities."""
LONGEST_LIST = 64

_MIDDLE, _RANGE = 350, 160
"""Of log weights, in steps. A phrase's score then stays above 0, unless its sound is far off."""
_PHRASES_PER_BLOCK = (0.6, 1.6)
"""Among the blocks for sound keys: of one word, which has more keys, and of two."""


class Weighed(NamedTuple):
    """Phrases, the likeliest first, and their weights."""

    phrases: np.ndarray
    weights: np.ndarray


class Listed(NamedTuple):
    """Phrase `i` belongs to the list with the key `keys[lists[i]]`, which keeps its first ones."""

    keys: np.ndarray
    lists: np.ndarray
    weighed: Weighed


class _Filing(NamedTuple):
    lists: Shortlists
    numbers: Index
    """Of the phrases of several words."""
    outlines: np.ndarray
    """Of each word, and then of each such phrase."""
    sounds: np.ndarray


def beside(words: int, before: np.ndarray, word: np.ndarray, weights: np.ndarray) -> list[Listed]:
    """The words that follow and precede each word. The pairs come likeliest first."""
    parts = []
    for side, known, listed in ((FOLLOWING, before, word), (PRECEDING, word, before)):
        real = listed > END_ROW
        weighed = Weighed(listed[real], weights[real])
        parts.append(Listed(fold(side, np.arange(words)), known[real], weighed))
    return parts


def build_shortlists(
    sounds: np.ndarray, by_sound: Sequence[Weighed], listed: Sequence[Listed]
) -> Shortlists:
    """`by_sound` has single words, and then pairs."""
    room = [len(w.phrases) / n + 1 for w, n in zip(by_sound, _PHRASES_PER_BLOCK, strict=True)]
    bounds = np.cumsum([0, *map(int, room)])
    keys = np.concatenate([part.keys for part in listed])
    sizes = np.concatenate([np.bincount(part.lists, minlength=len(part.keys)) for part in listed])
    sizes = np.minimum(sizes, LONGEST_LIST)
    starts = np.cumsum(np.append(bounds[-1], -(-sizes // LANES)))
    places = build_index(keys[sizes > 0], (starts[:-1] << SIZE_BITS | sizes)[sizes > 0])

    everything = [part.phrases for part in (*by_sound, *(part.weighed for part in listed))]
    phrases = flat(np.unique(np.concatenate([part[part >> WORD_BITS > 0] for part in everything])))
    lists = Shortlists(cache_lines(starts[-1], np.int32, 2 * LANES), bounds, places, phrases)
    outlines = outlines_of(sounds, np.concatenate([np.arange(len(sounds)), phrases]))
    filing = _Filing(lists, build_index(mix(0, phrases)), outlines, sounds)

    scratch = np.empty(ROOM_FOR_PHONES, np.uint8), np.empty(MOST_KEYS, np.int64)
    for part in by_sound:
        _file_by_sound(filing, flat(part.phrases), flat(part.weights, np.float32), *scratch)
    for own, members, (given, weights) in listed:
        totals, taken = np.bincount(members, weights, len(own)), np.zeros(len(own), np.int64)
        weighed = Weighed(flat(given), flat(weights, np.float32))
        _file_in_lists(filing, flat(members), weighed, starts, flat(totals, float), taken)
        starts = starts[len(own) :]
    return lists


@kernel
def _file_in_lists(
    filing: _Filing,
    members: np.ndarray,
    weighed: Weighed,
    starts: np.ndarray,
    totals: np.ndarray,
    taken: np.ndarray,
) -> None:
    """Each list's weights sum to 1, so that several can be searched together."""
    for row, which in enumerate(members):
        rank = taken[which]
        if rank < LONGEST_LIST:
            # Lists begin in different lanes, or their best phrases would all compete in one.
            block, lane = starts[which] + rank // LANES, (starts[which] + rank) % LANES
            outline, entry = _item(
                filing, weighed.phrases[row], weighed.weights[row] / totals[which]
            )
            filing.lists.blocks[block, lane] = outline
            filing.lists.blocks[block, LANES + lane] = entry
            taken[which] += 1


@kernel
def _file_by_sound(
    filing: _Filing,
    phrases: np.ndarray,
    weights: np.ndarray,
    phones: np.ndarray,
    keys: np.ndarray,
) -> None:
    """A phrase takes the same lane in each block if it can, so that it is drawn only once."""
    lists = filing.lists
    for row, phrase in enumerate(phrases):
        words, size = length_of(phrase), join_phones(filing.sounds, phrase, phones)
        count = sound_keys(phones, np.int64(0), size, words, keys)
        for at in range(count):
            expect_block(lists, block_for(lists, keys[at], words))
        outline, entry = _item(filing, phrase, weights[row])
        for at in range(count):
            block = block_for(lists, keys[at], words)
            for lane in range(row, row + LANES):
                if not lists.blocks[block, LANES + lane % LANES]:
                    lists.blocks[block, lane % LANES] = outline ^ np.int32(keys[at])
                    lists.blocks[block, LANES + lane % LANES] = entry
                    break


@inline
def _item(filing: _Filing, phrase: int, weight: float) -> tuple[int, int]:
    """A phrase's outline and its entry."""
    several = phrase >> WORD_BITS > 0
    number = find(filing.numbers, mix(0, phrase)) if several else phrase
    steps = max(-_RANGE, min(round(STEPS_PER_NAT * np.log(np.float64(weight))), _RANGE))
    return filing.outlines[number + several * len(filing.sounds)], (_MIDDLE + steps) * STEP + number
