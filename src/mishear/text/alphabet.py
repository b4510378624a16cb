"""What each Unicode character does in a word, as a table for compiled loops.

A word's hash is a polynomial over its case-folded, decomposed letters. Each character contributes
`hash * factor + term`, so "É", "é" and "e" with a combining accent all give the same hash.
"""

import unicodedata
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mishear.compiled.jit import inline
from mishear.compiled.random import mix

SEPARATOR, LETTER, APOSTROPHE, SYLLABLE, ACCENT = range(5)

_TABLE_SIZE = 0x20000  # Beyond it lie only more ideographs, tags and private characters.
_BASE = np.uint64(0x9E3779B97F4A7C15)
UNSPACED_SCRIPTS = [
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x30FF),  # kana
    (0x31F0, 0x31FF),
    (0x3400, 0x9FFF),  # Han
    (0xF900, 0xFAFF),
]


class Alphabet(NamedTuple):
    role: np.ndarray
    """LETTER joins its neighbours; a SYLLABLE is a word of its own; an ACCENT joins either."""
    factor: np.ndarray
    term: np.ndarray


@cache
def alphabet() -> Alphabet:
    characters = _text(np.arange(1, _TABLE_SIZE))
    # NUL separates the characters, so that one call folds them all.
    folded = _codes(fold("\0".join(characters)) + "\0")
    owner = np.cumsum(folded == 0) + 1
    roles = _roles("\0" + characters)[np.minimum(folded, _TABLE_SIZE - 1)]
    roles[folded >= _TABLE_SIZE] = SYLLABLE
    kept = np.flatnonzero(roles != SEPARATOR)
    kept = kept[(roles[kept] != ACCENT) | (folded[kept - 1] != ord(" "))]  # A spacing accent.

    role = np.zeros(_TABLE_SIZE, np.uint8)
    role[owner[kept[::-1]]] = roles[kept[::-1]]
    factor, term = np.ones(_TABLE_SIZE, np.uint64), np.zeros(_TABLE_SIZE, np.uint64)
    kept = kept[roles[kept] != APOSTROPHE]
    while len(kept):
        first = np.diff(owner[kept], prepend=-1) != 0
        owners, letters = owner[kept[first]], folded[kept[first]]
        factor[owners] *= _BASE
        term[owners] = term[owners] * _BASE + mix(letters, 0).view(np.uint64)
        kept = kept[~first]
    return Alphabet(role, factor, term)


def fold(text: str) -> str:
    """Without differences of letter case or Unicode form."""
    return unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())


def _roles(characters: str) -> np.ndarray:
    category = _codes("".join(map(unicodedata.category, characters)))[::2]
    roles = np.where((category == ord("L")) | (category == ord("N")), LETTER, SEPARATOR)
    for first, last in UNSPACED_SCRIPTS:
        block = roles[first : last + 1]
        block[block == LETTER] = SYLLABLE
    roles[category == ord("M")] = ACCENT
    roles[0xFE00:0xFE10] = SEPARATOR  # Variation selectors, as after an emoji.
    roles[[ord("'"), ord("’")]] = APOSTROPHE
    return roles


def _text(codes: np.ndarray) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)


@inline
def read_character(data: np.ndarray, at: int) -> tuple[np.int64, Any]:
    """The code point at `at` in valid UTF-8, and where the next one starts."""
    code = np.int64(data[np.uint64(at)])
    if code < 0x80:
        return code, at + 1
    size = 2 + (code >= 0xE0) + (code >= 0xF0)
    code &= 0x7F >> size
    for offset in range(1, size):
        code = code << 6 | (data[at + offset] & 0x3F)
    return code, at + size


@inline
def role_of(letters: Alphabet, code: int) -> np.int64 | int:
    if code < _TABLE_SIZE:
        return np.int64(letters.role[np.uint64(code)])
    return SYLLABLE if code < 0x40000 else SEPARATOR


@inline
def extend_hash(letters: Alphabet, total: np.uint64, code: int) -> np.uint64:
    if code < _TABLE_SIZE:
        return total * letters.factor[np.uint64(code)] + letters.term[np.uint64(code)]
    return total * _BASE + np.uint64(mix(code, 0))
