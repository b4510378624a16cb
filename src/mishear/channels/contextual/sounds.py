"""Words as compiled loops hear them: packed phones and letters, and how alike two phrases are.

A phrase is up to three rows of the lexicon, packed in one integer, the first in the lowest bits.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mishear.compiled.jit import inline, kernel, subroutine
from mishear.compiled.lookup import Index, build_index, find
from mishear.compiled.strings import Strings, hash_bytes, hash_strings
from mishear.phonetics.phones import PHONES, STRESS, Phone

PHONES_AT, LETTERS_AT, SOUND_BYTES = 0, 16, 32
"""A word's row holds a count and up to 15 phones, and then the same for its letters."""
WORD_BITS = 21
VOWEL, FRICTION = 0, (4, 5)
"""Families of phones."""

_LONGEST, _LONGEST_MARKED = 15, 62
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
FAMILIES = np.array([_family(PHONES[symbol]) for symbol in _PLAIN], np.uint8)


Marks = np.ndarray
"""For each phone (row 0), family (1) and letter (2), a bit for each place where it was said."""


class Likeness(NamedTuple):
    """Of words heard to words said, from 0 to 1: in phones, in their families, and in letters."""

    exact: float
    rough: float
    spelled: float
    edits: int
    """In phones."""
    phones: int
    letters: int
    """With `phones`, the length of what was heard."""


def room_for_marks() -> Marks:
    return np.zeros((3, 256), np.int64)


def pack_sounds(spellings: Strings, pronunciations: Strings) -> np.ndarray:
    sounds = np.zeros((len(spellings.offsets) - 1, SOUND_BYTES), np.uint8)
    _pack_all(_phone_codes(), spellings, pronunciations, sounds)
    return sounds


@cache
def _phone_codes() -> Index:
    """Stress, length and second articulations are dropped."""
    symbols = [mark + symbol for mark in ("", STRESS) for symbol in PHONES]
    codes = [_PLAIN.index(symbol.strip(STRESS + "ːʲʰ\u0303")) for symbol in symbols]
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
def join_phones(sounds: np.ndarray, phrase: int, phones: np.ndarray) -> int:
    """Write a phrase's phones, and return how many they are."""
    size = 0
    for place in range(length_of(phrase)):
        word = np.uint64(word_of(phrase, place))
        for at in range(sounds[word, PHONES_AT]):
            phones[np.uint64(size)] = sounds[word, np.uint64(PHONES_AT + 1 + at)]
            size += 1
    return size


@subroutine
def mark(
    sounds: np.ndarray, words: np.ndarray, start: int, stop: int, marks: Marks
) -> tuple[int, int]:
    """Take up some words to compare others with. Returns their phones and their letters."""
    phones = letters = 0
    for word in words[start:stop]:
        for at in range(min(sounds[word, PHONES_AT], _LONGEST_MARKED - phones)):
            phone = sounds[word, PHONES_AT + 1 + at]
            marks[0, phone] |= 1 << phones
            marks[1, FAMILIES[phone]] |= 1 << phones
            phones += 1
        for at in range(min(sounds[word, LETTERS_AT], _LONGEST_MARKED - letters)):
            marks[2, sounds[word, LETTERS_AT + 1 + at]] |= 1 << letters
            letters += 1
    return phones, letters


@subroutine
def unmark(sounds: np.ndarray, words: np.ndarray, start: int, stop: int, marks: Marks) -> None:
    for word in words[start:stop]:
        for at in range(sounds[word, PHONES_AT]):
            phone = sounds[word, PHONES_AT + 1 + at]
            marks[0, phone] = marks[1, FAMILIES[phone]] = 0
        for at in range(sounds[word, LETTERS_AT]):
            marks[2, sounds[word, LETTERS_AT + 1 + at]] = 0


@subroutine
def compare(
    sounds: np.ndarray,
    marks: Marks,
    marked: tuple[int, int],
    words: np.ndarray,
    start: int,
    stop: int,
) -> Likeness:
    exact = rough = (-1, 0, marked[0])
    spelled, phones, letters = (-1, 0, marked[1]), 0, 0
    for place in range(start, stop):
        word = np.uint64(words[np.uint64(place)])
        for at in range(sounds[word, PHONES_AT]):
            phone = sounds[word, np.uint64(PHONES_AT + 1 + at)]
            exact = _extend(exact, marks[0, phone], marked[0])
            rough = _extend(rough, marks[1, FAMILIES[phone]], marked[0])
        for at in range(sounds[word, LETTERS_AT]):
            letter = sounds[word, np.uint64(LETTERS_AT + 1 + at)]
            spelled = _extend(spelled, marks[2, letter], marked[1])
        phones, letters = phones + sounds[word, PHONES_AT], letters + sounds[word, LETTERS_AT]
    per_phone, per_letter = 1 / max(phones, marked[0], 1), 1 / max(letters, marked[1], 1)
    shares = 1 - exact[2] * per_phone, 1 - rough[2] * per_phone, 1 - spelled[2] * per_letter
    return Likeness(shares[0], shares[1], shares[2], exact[2], phones, letters)


@inline
def _extend(column: tuple[Any, Any, Any], matches: int, size: int) -> tuple[Any, Any, Any]:
    """One step of Myers's bit-parallel edit distance: where a column rises, falls, and ends."""
    rises, falls, distance = column
    carried = np.int64(np.uint64(matches & rises) + np.uint64(rises))
    level = (carried ^ rises) | matches | falls
    up, down = (falls | ~(level | rises)) << 1 | 1, (level & rises) << 1
    return down | ~(level | up), up & level, distance + (up >> size & 1) - (down >> size & 1)
