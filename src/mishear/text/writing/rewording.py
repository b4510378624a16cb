"""Swap phrases for the recogniser's variants of them, and drop the fillers that it drops."""

import numpy as np

from mishear.compiled.jit import inline, subroutine
from mishear.compiled.lookup import find
from mishear.compiled.random import mix
from mishear.compiled.strings import Strings, copy_bytes
from mishear.text.tokens import Words
from mishear.text.writing.marks import QUOTE, mark_of_character
from mishear.text.writing.weights import VARIES, Typography

TOP, LOWER_ENTRY, REPEAT = range(3)
"""What a text is in its n-best list."""

RAREST = 0.05
"""A form that the recogniser writes less often than this is not offered in a list."""

_SPACE, _APOSTROPHE, _COMMA = b" ',"


@subroutine
def reword(
    tables: Typography,
    data: np.ndarray,
    start: int,
    stop: int,
    words: Words,
    rows: np.ndarray,
    size: int,
    luck: float,
    role: int,
    taken: np.ndarray,
    out: np.ndarray,
) -> int:
    """Write the text with its variants to `out`. Returns its size, or 0 if it has none.

    One draw serves the whole utterance, as a recogniser that tidies one filler tidies them all.
    A lower entry takes only its top one's variants, and those that are nearly always written.
    `taken` holds the number of the last list whose top took each, and then that of this list.
    """
    variants, at, place, kept, changed = tables.variants, 0, 0, False, False
    while place < size:
        if not tables.flags[rows[place]] & VARIES and rows[place] != tables.pronoun:
            place, kept = place + 1, True
            continue
        last = min(place + 1, size - 1)
        row = find(variants.rows, mix(words.ids[place], words.ids[last])) if last > place else -1
        if row < 0:
            row, last = find(variants.rows, words.ids[place]), place
        begin, end, final = words.starts[place], words.stops[last], last + 1 == size
        drawn = row >= 0 and luck < variants.chances[row]
        if drawn and role == LOWER_ENTRY:
            drawn = taken[row] == taken[-1] or variants.chances[row] > 1 - RAREST
        if not (drawn and _matches(variants.said, row, data, begin, end)):
            place, kept = place + 1, True
            continue
        if role == TOP:
            taken[row] = taken[-1]
        if variants.written.offsets[row] < variants.written.offsets[row + 1]:
            begin -= begin > start and data[begin - 1] == _APOSTROPHE  # As in "'cause".
            at = copy_string(variants.written, row, out, copy_bytes(data, start, begin, out, at))
            start, kept, changed = end, True, True
        elif kept:
            at = copy_bytes(data, start, begin, out, at)
            at = _close_gap(out, at, final, not final and data[end] == _COMMA)
            start, changed = end if final else words.starts[last + 1], True
        elif not final:  # The only word that is left always stays.
            start, changed = words.starts[last + 1], True
        place = last + 1
    return copy_bytes(data, start, stop, out, at) if changed else 0


@inline
def _close_gap(out: np.ndarray, at: int, final: bool, comma_follows: bool) -> int:
    """The marks before a dropped word stay, unless it ends the text or stood between commas."""
    while final and out[at - 1] < 0x80 and mark_of_character(out[at - 1]) < QUOTE:
        at -= 1
    if comma_follows and at > 1 and out[at - 2] == _COMMA:
        out[at - 2] = _SPACE
        return at - 1
    return at


@inline
def copy_string(strings: Strings, row: int, out: np.ndarray, at: int) -> int:
    return copy_bytes(strings.data, strings.offsets[row], strings.offsets[row + 1], out, at)


@inline
def _matches(strings: Strings, row: int, data: np.ndarray, start: int, stop: int) -> bool:
    """Whether string `row` is `data[start:stop]`, whatever the case of its ASCII letters."""
    first = strings.offsets[row]
    if strings.offsets[row + 1] - first != stop - start:
        return False
    same = True
    for offset in range(stop - start):
        same &= strings.data[first + offset] | 32 == data[start + offset] | 32
    return same
