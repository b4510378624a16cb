"""Words as compiled loops hear them: packed phones and letters, and how alike two phrases are.

A phrase is up to three rows of the lexicon, packed in one integer, the first in the lowest bits.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mishear.compiled.jit import inline, kernel, subroutine
from mishear.compiled.lanes import count_ones, item, lanes, store
from mishear.compiled.lookup import Index, build_index, cache_lines, find
from mishear.compiled.strings import Strings, hash_bytes, hash_strings
from mishear.phonetics.phones import PHONES, STRESS, Phone

PHONES_AT, LETTERS_AT, SOUND_BYTES = 0, 16, 32
"""A word's row holds a count and up to 15 phones, and then the same for its letters."""
WORD_BITS = 21
VOWEL, FRICTION = 0, (4, 5)
"""Families of phones."""

_LONGEST, _LONGEST_MARKED, _USUAL_LENGTH, _CODES = 15, 62, 7, 256
_FRONT = ("bilabial", "labiodental", "dental")
_BACK = ("palatal", "velar", "uvular", "pharyngeal", "glottal")


def _family(phone: Phone) -> int:
    """Phones that a poor line confuses: vowels; stops by place; fricatives; nasals; the rest."""
    place = 0 if phone.point in _FRONT else 2 if phone.point in _BACK else 1
    match phone.kind, phone.manner:
        case "vowel", _:
            return VOWEL
        case "tone", _:
            return 9
        case _, "plosive":
            return 1 + place
        case _, "fricative" | "affricate":
            return (*FRICTION, 8)[place]
        case _, "nasal":
            return 6
    return 8 if place == 2 else 7


_PLAIN = [symbol for symbol, phone in PHONES.items() if symbol == symbol.rstrip("ːʲʰ\u0303")]
FAMILIES = np.array([10, *(_family(PHONES[symbol]) for symbol in _PLAIN)], np.uint8)
"""By a phone's code. The code 0 fills a row, and is like nothing."""


Marks = np.ndarray
"""For each phone, then family, then letter: a bit for each place where it was said."""
_FAMILY, _LETTER = _CODES, 2 * _CODES


class Likeness(NamedTuple):
    """Of words heard to words said: in phones, in their families, and in letters.

    Each is the share of the longer one that they have in common, in order.
    """

    exact: np.float32
    rough: np.float32
    spelled: np.float32
    unmatched: int
    """In phones."""
    phones: int
    letters: int
    """With `phones`, the length of what was heard."""


def room_for_marks() -> Marks:
    return np.zeros(3 * _CODES, np.int64)


def pack_sounds(spellings: Strings, pronunciations: Strings) -> np.ndarray:
    sounds = cache_lines(len(spellings.offsets) - 1, np.uint8, SOUND_BYTES)
    _pack_all(_phone_codes(), spellings, pronunciations, sounds)
    return sounds


@cache
def _phone_codes() -> Index:
    """Stress, length and second articulations are dropped."""
    symbols = [mark + symbol for mark in ("", STRESS) for symbol in PHONES]
    codes = [1 + _PLAIN.index(symbol.strip(STRESS + "ːʲʰ\u0303")) for symbol in symbols]
    return build_index(hash_strings(symbols), codes)


@kernel
def _pack_all(codes: Index, spellings: Strings, spoken: Strings, sounds: np.ndarray) -> None:
    for row in range(len(sounds)):
        start, stop = spoken.offsets[row], spoken.offsets[row + 1]
        for at in range(start, stop + 1):
            if at == stop or spoken.data[at] == 32:
                code = find(codes, hash_bytes(spoken.data, start, at))
                if code >= 0:
                    _append(sounds, row, PHONES_AT, code)
                start = at + 1
        for at in range(spellings.offsets[row], spellings.offsets[row + 1]):
            if spellings.data[at] != 39:
                _append(sounds, row, LETTERS_AT, spellings.data[at] | 32)


@inline
def _append(sounds: np.ndarray, row: int, part: int, code: int) -> None:
    if sounds[row, part] < _LONGEST:
        sounds[row, part] += 1
        sounds[row, part + sounds[row, part]] = code


@inline
def word_of(phrase: Any, place: Any) -> Any:
    """The row at a place in a phrase, or 0 past its end."""
    return phrase >> (WORD_BITS * place) & ((1 << WORD_BITS) - 1)


@inline
def to_phrase(first: Any, second: Any, third: Any) -> Any:
    return first | second << WORD_BITS | third << (2 * WORD_BITS)


@inline
def length_of(phrase: Any) -> Any:
    return (phrase > 0) * 1 + (phrase >> WORD_BITS > 0) + (phrase >> (2 * WORD_BITS) > 0)


@inline
def code_at(sounds: np.ndarray, word: int, place: int) -> Any:
    return np.int64(item(sounds, SOUND_BYTES * word + place))


@inline
def join_phones(sounds: np.ndarray, phrase: int, phones: np.ndarray) -> int:
    """Write a phrase's phones, and return how many they are."""
    size = 0
    for place in range(length_of(phrase)):
        word = word_of(phrase, place)
        store(phones, size, (lanes(sounds, SOUND_BYTES * word + PHONES_AT + 1, 16),))
        size += code_at(sounds, word, PHONES_AT)
    return size


@subroutine
def mark(
    sounds: np.ndarray, words: np.ndarray, start: int, stop: int, marks: Marks
) -> tuple[int, int]:
    """Take up some words to compare others with. Returns their phones and their letters."""
    phones = letters = 0
    for place in range(start, stop):
        word = item(words, place)
        for at in range(min(code_at(sounds, word, PHONES_AT), _LONGEST_MARKED - phones)):
            phone = code_at(sounds, word, PHONES_AT + 1 + at)
            marks[phone] |= 1 << phones
            marks[_FAMILY + FAMILIES[phone]] |= 1 << phones
            phones += 1
        for at in range(min(code_at(sounds, word, LETTERS_AT), _LONGEST_MARKED - letters)):
            marks[_LETTER + code_at(sounds, word, LETTERS_AT + 1 + at)] |= 1 << letters
            letters += 1
    return phones, letters


@subroutine
def unmark(sounds: np.ndarray, words: np.ndarray, start: int, stop: int, marks: Marks) -> None:
    for place in range(start, stop):
        word = item(words, place)
        for at in range(1, 1 + _span(sounds, word)):
            phone = code_at(sounds, word, PHONES_AT + at)
            marks[phone] = marks[_FAMILY + FAMILIES[phone]] = 0
            marks[_LETTER + code_at(sounds, word, LETTERS_AT + at)] = 0


@inline
def compare(
    sounds: np.ndarray,
    marks: Marks,
    marked: tuple[int, int],
    words: np.ndarray,
    start: int,
    stop: int,
) -> Likeness:
    exact = rough = spelled = -1
    phones = letters = 0
    for place in range(start, stop):
        word = item(words, place)
        for at in range(1, 1 + _span(sounds, word)):
            phone = code_at(sounds, word, PHONES_AT + at)
            exact = _extend(exact, marks[phone])
            rough = _extend(rough, marks[_FAMILY + FAMILIES[phone]])
            spelled = _extend(spelled, marks[_LETTER + code_at(sounds, word, LETTERS_AT + at)])
        phones += code_at(sounds, word, PHONES_AT)
        letters += code_at(sounds, word, LETTERS_AT)
    longer, shared = max(phones, marked[0], 1), count_ones(~exact)
    return Likeness(
        np.float32(shared) / np.float32(longer),
        np.float32(count_ones(~rough)) / np.float32(longer),
        np.float32(count_ones(~spelled)) / np.float32(max(letters, marked[1], 1)),
        longer - shared,
        phones,
        letters,
    )


@inline
def _span(sounds: np.ndarray, word: int) -> int:
    """The same for most words, so that the processor foresees where a loop over it ends."""
    return max(code_at(sounds, word, PHONES_AT), code_at(sounds, word, LETTERS_AT), _USUAL_LENGTH)


@inline
def _extend(unmatched: int, matches: int) -> int:
    """One step of the bit-parallel longest common subsequence, whose length is the bits unset."""
    taken = unmatched & matches
    return (unmatched + taken) | (unmatched - taken)
