"""Short lists of phrases, and draws from them that favour a given sound.

Every source of proposals is such a list: the phrases that share a sound key, the words that follow
a word, or what a word was heard as. Phrases come in blocks of eight, which are weighed at once:
each scores its log weight, less its distance from the sound, plus Gumbel noise. The best score is
then a draw by weight, and the best of each other lane make further, distinct draws.
"""

from typing import Any, NamedTuple

import numpy as np

from mishear.compiled.jit import inline
from mishear.compiled.lanes import Lanes, count_ones, item, lanes, largest
from mishear.compiled.lookup import Index, find, prefetch
from mishear.compiled.random import fold, mix, scaled
from mishear.language.general import STEPS_PER_NAT

FOLLOWING, PRECEDING, USUAL, RECALLED = range(1 << 22, 5 << 22, 1 << 22)
"""What a list's key begins with."""

LANES, SIZE_BITS = 8, 10
STEP = 1 << 22
"""An entry is a log weight in these steps, plus its phrase's number. An empty one is 0."""
_NOISES = 1024


def _gumbel_noise() -> np.ndarray:
    """Its quantiles, shuffled, and shifted to be at most 0. Lanes may begin at any of them."""
    quantiles = -np.log(-np.log((np.argsort(mix(0, np.arange(_NOISES))) + 0.5) / _NOISES))
    steps = np.rint(STEPS_PER_NAT * (quantiles - quantiles.max()))
    return (np.resize(steps, _NOISES + LANES) * STEP).astype(np.int32)


_NOISE, _NO_SCORES = _gumbel_noise(), np.zeros(LANES, np.int32)


class Shortlists(NamedTuple):
    blocks: np.ndarray
    """Each has eight outlines, and then eight entries."""
    by_sound: np.ndarray
    """The bounds of the blocks for the sound keys of one word and of two. Keys may share one."""
    places: Index
    """From any other list's key to its first block and its size, in one integer."""
    phrases: np.ndarray
    """Those of several words, by number. A single word's number is its row."""


@inline
def usual_key(inserted: Any, words: Any) -> Any:
    """Of the phrases of this many words that errors often write."""
    return fold(USUAL, 2 * words + inserted)


@inline
def block_for(lists: Shortlists, sound_key: int, words: int) -> int:
    first, stop = item(lists.by_sound, words - 1), item(lists.by_sound, words)
    return first + scaled(sound_key, stop - first)


@inline
def expect_block(lists: Shortlists, block: int) -> None:
    prefetch(lists.blocks, 2 * LANES * block)


@inline
def find_list(lists: Shortlists, key: int) -> tuple[int, int]:
    """Its first block, and how many phrases it has."""
    place = max(find(lists.places, key), 0)
    return place >> SIZE_BITS, place & (1 << SIZE_BITS) - 1


class Search(NamedTuple):
    """For phrases whose outlines are near `sound`, other than the word `said`."""

    sound: np.int32
    nearness: int
    """The steps that each differing bit costs."""
    said: int
    luck: int


@inline
def no_scores() -> Lanes:
    return lanes(_NO_SCORES, 0, LANES)


@inline
def weigh_block(lists: Shortlists, block: int, key: int, search: Search, best: Lanes) -> Lanes:
    """The better of `best` and the block's score, in each lane.

    The outlines filed under a sound `key` are mixed with it, so those of other keys seem far off.
    """
    outlines = lanes(lists.blocks, 2 * LANES * block, LANES)
    entries = lanes(lists.blocks, 2 * LANES * block + LANES, LANES)
    noise = lanes(_NOISE, search.luck + LANES * block & _NOISES - 1, LANES)
    distance = count_ones(outlines ^ (search.sound ^ key))
    scores = entries + noise - distance * (search.nearness * STEP)
    return max(best, scores & ((entries & STEP - 1) != search.said))


@inline
def weigh_list(lists: Shortlists, place: tuple[int, int], search: Search, best: Lanes) -> Lanes:
    first, size = place
    for block in range(first, first + (size + LANES - 1 >> 3)):
        best = weigh_block(lists, block, 0, search, best)
    return best


@inline
def take_best(lists: Shortlists, best: Lanes, words: int) -> tuple[Any, Lanes]:
    """The phrase with the best score, or 0; and the other scores."""
    score = largest(best)
    number = np.int64(score & STEP - 1)
    phrase = lists.phrases[number] if words > 1 and score else number
    return phrase, best & (best != score)
