"""What writing adds to words: the mark in each gap between them, and each word's case."""

import numpy as np

from mishear.compiled.jit import inline, subroutine
from mishear.text.alphabet import read_character

MARKS = ("none", "joint", "hyphen", "comma", "stop", "exclamation", "question", "quote", "sign")
NONE, JOINT, HYPHEN, COMMA, STOP, EXCLAMATION, QUESTION, QUOTE, SIGN = range(len(MARKS))
"""A JOINT has no space, as in Chinese. A SIGN, such as % or the point in 3.5, is no matter of
style. Of several marks in a gap, the latest in this order counts."""

CASES = ("lower", "title", "upper", "mixed")
LOWER, TITLE, UPPER, MIXED = range(len(CASES))

CASED = 0x2000
"""Letters with a case lie below this code point."""

INVERTED_QUESTION, INVERTED_EXCLAMATION = ord("¿"), ord("¡")

_CHARACTERS = {
    NONE: "".join(map(chr, range(33))) + "\xa0\u3000¿¡",
    HYPHEN: "-",
    COMMA: ",;:…–—，、；：،",
    STOP: ".。।۔",
    EXCLAMATION: "!！",
    QUESTION: "?？؟",
    QUOTE: '"()“”„«»「」『』（）',
}
_MARK_OF = np.full(0x10000, SIGN, np.uint8)
for _mark, _characters in _CHARACTERS.items():
    _MARK_OF[list(map(ord, _characters))] = _mark


RECASED = np.array(
    [
        [ord(new) if len(new := change(chr(code))) == 1 else code for code in range(CASED)]
        for change in (str.lower, str.upper)
    ],
    np.int32,
)
"""Each code point in lower case (row 0) and in upper case (row 1)."""


@inline
def mark_of_character(code: int) -> int:
    return np.int64(_MARK_OF[code]) if code < 0x10000 else SIGN  # type: ignore[return-value]


@inline
def ends_sentence(mark: int) -> bool:
    return STOP <= mark <= QUESTION


@subroutine
def mark_of(data: np.ndarray, start: int, stop: int, inner: bool) -> int:
    """The mark in a gap. An `inner` gap has a word on each side."""
    if inner and start == stop:
        return JOINT
    mark, spaced, at = NONE, False, start
    while at < stop:
        code, at = read_character(data, at)
        spaced |= code <= 32
        mark = max(mark, mark_of_character(code))
    if mark == HYPHEN:
        return HYPHEN if inner and not spaced else COMMA
    if inner and not spaced and mark != NONE and max(data[start - 1], data[start]) < 0x80:
        return SIGN
    return mark


@subroutine
def case_of(data: np.ndarray, start: int, stop: int) -> int:
    capitals = small = 0
    first, at = False, start
    while at < stop:
        opening = at == start
        code, at = read_character(data, at)
        if code < CASED:
            capital = RECASED[0, code] != code
            first |= capital and opening
            capitals += capital
            small += RECASED[1, code] != code
    if capitals <= first:
        return TITLE if capitals else LOWER
    return MIXED if small else UPPER


def case_of_word(word: str) -> int:
    if word == word.lower():
        return LOWER
    return TITLE if word[1:] == word[1:].lower() else UPPER if word.isupper() else MIXED


@inline
def is_plain(data: np.ndarray, start: int, stop: int) -> bool:
    """Whether a text has no capital or comma, so that a lack of marks in it means nothing."""
    marked = False
    for at in range(start, stop):
        byte = data[np.uint64(at)]
        marked |= (byte == 44) | ((byte >= 65) & (byte <= 90))
    return not marked


@inline
def write_character(code: int, out: np.ndarray, at: int) -> int:
    if code < 0x80:
        out[np.uint64(at)] = code
        return at + 1
    size = 2 + (code >= 0x800) + (code >= 0x10000)
    for offset in range(size - 1, 0, -1):
        out[at + offset] = 0x80 | code & 0x3F
        code >>= 6
    out[at] = (0xF00 >> size) & 0xFF | code
    return at + size


@inline
def write_word(data: np.ndarray, start: int, stop: int, case: int, out: np.ndarray, at: int) -> int:
    """Write a word at `out[at:]`, and return where it ends. MIXED leaves its letters alone."""
    capital = case != LOWER
    while start < stop:
        code, start = read_character(data, start)
        if code < CASED and case != MIXED:
            code = np.int64(RECASED[np.uint64(capital), np.uint64(code)])
        at = write_character(code, out, at)
        capital = case == UPPER
    return at
