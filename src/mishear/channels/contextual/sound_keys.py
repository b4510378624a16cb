"""Two summaries of a sound, by which phrases like it are found without comparing them all."""

from typing import Any

import numpy as np

from mishear.channels.contextual.sounds import FAMILIES, VOWEL, join_phones
from mishear.compiled.jit import flat, inline, kernel, subroutine
from mishear.compiled.lanes import item
from mishear.compiled.random import fold

MOST_KEYS, ROOM_FOR_PHONES = 22, 64

_EDGE = 10
"""The family of what lies beyond a sound."""
_PHONE_BITS = 1 << np.arange(len(FAMILIES)) * 11 % 29 % 14
_PAIR_BITS = 1 << 14 + np.add.outer(7 * np.arange(16), np.arange(16)) % 23 % 12


def outlines_of(sounds: np.ndarray, phrases: np.ndarray) -> np.ndarray:
    outlines = np.empty(len(phrases), np.int32)
    _outline_all(sounds, flat(phrases), np.empty(ROOM_FOR_PHONES, np.uint8), outlines)
    return outlines


@kernel
def _outline_all(
    sounds: np.ndarray, phrases: np.ndarray, phones: np.ndarray, outlines: np.ndarray
) -> None:
    for row in range(len(phrases)):
        outlines[row] = outline(phones, 0, join_phones(sounds, phrases[row], phones))


@inline
def outline(phones: np.ndarray, start: int, stop: int) -> Any:
    """32 bits for a sound: its phones, its pairs of families, and its length.

    The bits in which two outlines differ are a rough edit distance.
    """
    bits, before = (1 << min(max(stop - start, 1), 7) - 1) - 1 << 26, np.int64(_EDGE)
    for at in range(start, stop):
        phone = item(phones, at)
        bits |= _PHONE_BITS[phone] | item(_PAIR_BITS, 16 * before + FAMILIES[phone])
        before = np.int64(FAMILIES[phone])
    return np.int32(bits | item(_PAIR_BITS, 16 * before + _EDGE))


@subroutine
def sound_keys(phones: np.ndarray, start: int, stop: int, words: int, keys: np.ndarray) -> int:
    """Keys that phrases of this many words share if they are alike in some respect.

    They are the whole sound, its families, its consonants, its vowels, its beginning, its end and,
    for one word, the sound without each phone in turn.
    """
    size = stop - start
    if not size:
        return 0
    whole, families, consonants, vowels, head, tail = 0, 1000, 2000, 3000, 4000, 5000
    shorter, edge = 0, 2 + (size > 4)
    for at in range(start, stop):
        phone, family = item(phones, at), FAMILIES[item(phones, at)]
        shorter, whole, families = whole, fold(whole, phone), fold(families, family)
        vowels = fold(vowels, phone) if family == VOWEL else vowels
        consonants = consonants if family == VOWEL else fold(consonants, family)
        head = fold(head, phone) if at < start + edge else head
        tail = fold(tail, phone) if at >= stop - edge else tail
    for kind, key in enumerate((whole, families, consonants, vowels, head, tail)):
        keys[kind] = key
    if words > 1 or not 1 < size <= MOST_KEYS - 6:
        return 6
    # Dropping the phone before changes one term of the polynomial that `fold` sums.
    dropped, power = np.uint64(shorter), np.uint64(1)
    for back in range(size):
        keys[6 + back], power = dropped, np.uint64(fold(power, 0))
        change = np.int64(item(phones, stop - 1 - back)) - item(phones, max(stop - 2 - back, 0))
        dropped += power * np.uint64(change)
    return 6 + size
