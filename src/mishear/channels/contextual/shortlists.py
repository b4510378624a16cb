"""Short lists of phrases, each found by a key, and draws from them that favour a given sound.

Every source of proposals is such a list: the phrases that share a sound key, the words that follow
a word, or what a word was heard as.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from mishear.channels.contextual.sounds import FAMILIES, VOWEL, join_phones, length_of
from mishear.compiled.jit import flat, inline, kernel, subroutine
from mishear.compiled.lookup import Index, find, prefetch, slot_of
from mishear.compiled.random import mix
from mishear.language.general import END_ROW

FOLLOWING, PRECEDING, USUAL, RECALLED = range(-4, 0)
"""What a list's key is mixed with, beside those of sounds."""
SOUND_POWER, CONTEXT_POWER = 0.5, 0.7
"""Proposals are drawn by these powers of their probabilities."""

LONGEST_LIST = 63
MOST_KEYS = 24
_SIZE_BITS = 6
_LONGEST_KEYED = 16


class Shortlists(NamedTuple):
    places: Index
    """From a key to its list's first row and its size, in one integer."""
    phrases: np.ndarray
    outlines: np.ndarray
    weights: np.ndarray


class Pool(NamedTuple):
    """Scratch for the phrases of one or more lists, with a running sum of their weights."""

    rows: np.ndarray
    sums: np.ndarray


class Listed(NamedTuple):
    """Phrases with the key of a list for each. A list keeps its first ones."""

    keys: np.ndarray
    phrases: np.ndarray
    outlines: np.ndarray
    weights: np.ndarray


def room_for_pool() -> Pool:
    size = MOST_KEYS * LONGEST_LIST + 1
    return Pool(np.zeros(size, np.int32), np.zeros(size, np.float32))


def build_shortlists(parts: Iterable[Listed]) -> Shortlists:
    keys, phrases, outlines, weights = map(np.concatenate, zip(*parts, strict=True))
    places = np.full((1 << (len(keys) + 1).bit_length(), 2), -1, np.int64)
    order = np.empty(len(keys), np.int64)
    order = order[: _group(flat(keys), places, order)]
    return Shortlists(places, phrases[order], outlines[order], flat(weights[order], np.float32))


@kernel
def _group(keys: np.ndarray, places: Index, order: np.ndarray) -> int:
    """A counting sort by key. Returns the rows that it kept."""
    for key in keys:
        slot = slot_of(places, key)
        places[slot, 0], places[slot, 1] = key, min(max(places[slot, 1], 0) + 1, LONGEST_LIST)
    total = 0
    for at in range(len(places)):
        if places[at, 1] > 0:
            places[at, 1], total = total << _SIZE_BITS, total + places[at, 1]
    for row in range(len(keys)):
        slot = slot_of(places, keys[row])
        size = places[slot, 1] & LONGEST_LIST
        if size < LONGEST_LIST:
            order[(places[slot, 1] >> _SIZE_BITS) + size] = row
            places[slot, 1] += 1
    return total


def outlines_of(sounds: np.ndarray, phrases: np.ndarray) -> np.ndarray:
    outlines = np.empty(len(phrases), np.int64)
    _outline_all(sounds, flat(phrases), np.empty(64, np.uint8), outlines)
    return outlines


def listed_under(keys: Any, sounds: np.ndarray, phrases: np.ndarray, weights: np.ndarray) -> Listed:
    keys = np.broadcast_to(keys, len(phrases))
    return Listed(keys, phrases, outlines_of(sounds, phrases), weights)


def beside(
    sounds: np.ndarray, before: np.ndarray, word: np.ndarray, weights: np.ndarray
) -> list[Listed]:
    """The words that follow and precede each word. The pairs come likeliest first."""
    outlines, parts = outlines_of(sounds, np.arange(len(sounds))), []
    for side, known, listed in ((FOLLOWING, before, word), (PRECEDING, word, before)):
        real = listed > END_ROW
        parts.append(
            Listed(mix(side, known[real]), listed[real], outlines[listed[real]], weights[real])
        )
    return parts


@inline
def usual_key(inserted: Any, words: Any) -> Any:
    """Of the phrases of this many words that errors often write."""
    return mix(USUAL, 2 * words + inserted)


def by_sound(sounds: np.ndarray, phrases: np.ndarray, weights: np.ndarray) -> Listed:
    """Each phrase under each of its sound keys."""
    keys = np.zeros((len(phrases), MOST_KEYS), np.int64)
    _key_all(sounds, flat(phrases), np.empty(64, np.uint8), keys)
    rows, columns = np.nonzero(keys)
    outlines = outlines_of(sounds, phrases)
    return Listed(keys[rows, columns], phrases[rows], outlines[rows], weights[rows])


@kernel
def _outline_all(
    sounds: np.ndarray, phrases: np.ndarray, phones: np.ndarray, outlines: np.ndarray
) -> None:
    for row in range(len(phrases)):
        outlines[row] = outline(phones, 0, join_phones(sounds, phrases[row], phones))


@kernel
def _key_all(sounds: np.ndarray, phrases: np.ndarray, phones: np.ndarray, keys: np.ndarray) -> None:
    for row in range(len(phrases)):
        size = join_phones(sounds, phrases[row], phones)
        sound_keys(phones, 0, size, length_of(phrases[row]), keys[row])


@subroutine
def outline(phones: np.ndarray, start: int, stop: int) -> Any:
    """64 bits for a sound: its phones, its pairs of families, and its length.

    The bits in which two outlines differ are a rough edit distance, at the cost of one instruction.
    """
    bits, before = np.int64(((1 << min(stop - start, 11)) - 1) << 52), np.int64(10)
    for at in range(start, stop):
        phone = np.int64(phones[np.uint64(at)])
        family = np.int64(FAMILIES[phone])
        bits |= 1 << (phone * 11 % 29) | 1 << (29 + (7 * before + family) % 23)
        before = family
    return bits | 1 << (29 + (7 * before + 10) % 23)


@subroutine
def sound_keys(phones: np.ndarray, start: int, stop: int, words: int, keys: np.ndarray) -> int:
    """Keys that phrases of this many words share if they are alike in some respect.

    They are the whole sound, its families, its consonants, its vowels, its beginning, its end and,
    for one word, the sound without each phone in turn.
    """
    size = stop - start
    if not size:
        return 0
    whole = families = consonants = vowels = head = tail = 0
    for at in range(start, stop):
        phone, family = 1 + np.int64(phones[at]), np.int64(FAMILIES[phones[at]])
        whole, families = _push(whole, phone), _push(families, 1 + family)
        if family == VOWEL:
            vowels = _push(vowels, phone)
        else:
            consonants = _push(consonants, family)
        edge = 2 + (size > 4)
        head = _push(head, phone) if at < start + edge else head
        tail = _push(tail, phone) if at >= stop - edge else tail
    for kind, key in enumerate((whole, families, consonants, vowels, head, tail)):
        keys[kind] = mix(key, 4 * kind + words)
    count = 6
    for dropped in range(start, stop if words == 1 and 1 < size <= _LONGEST_KEYED else start):
        whole = 0
        for at in range(start, stop):
            whole = whole if at == dropped else _push(whole, 1 + np.int64(phones[at]))
        keys[count] = mix(whole, words)
        count += 1
    return count


@inline
def _push(total: int, code: int) -> int:
    return total * 131 + code & 0xFFFFFFFFFFFFF


@inline
def _differing_bits(first: Any, second: Any) -> np.uint64:
    """Written so that LLVM knows it for a population count."""
    bits = np.uint64(first ^ second)
    bits -= bits >> np.uint64(1) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    bits = (bits & pairs) + (bits >> np.uint64(2) & pairs)
    bits = bits + (bits >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return bits * np.uint64(0x0101010101010101) >> np.uint64(56)


@inline
def expect_list(lists: Shortlists, key: int) -> None:
    """Start fetching the first phrases of a list."""
    first = max(find(lists.places, key), 0) >> _SIZE_BITS
    prefetch(lists.phrases, first)
    prefetch(lists.outlines, first)
    prefetch(lists.weights, first)


@subroutine
def gather(
    lists: Shortlists,
    key: int,
    most: int,
    said: int,
    sound: int,
    affinity: np.ndarray,
    pool: Pool,
    size: int,
) -> int:
    """Add a list's first phrases, except `said`, to the `size` in the pool; return its new size.

    Each is weighed by the `affinity` for the bits in which its outline differs from `sound`.
    """
    place = max(find(lists.places, key), 0)
    first, total = place >> _SIZE_BITS, pool.sums[size - 1] if size else np.float32(0)
    for row in range(first, first + min(place & LONGEST_LIST, most)):
        at = np.uint64(row)
        if lists.phrases[at] != said:
            total += lists.weights[at] * affinity[_differing_bits(lists.outlines[at], sound)]
            pool.rows[np.uint64(size)], pool.sums[np.uint64(size)] = row, total
            size += 1
    return size
