"""A hearing as text in spoken form, with the reference's own marks and capitals where it can."""

from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.compiled.jit import flat, inline, subroutine
from mishear.compiled.lookup import Index, build_index
from mishear.compiled.strings import Strings, copy_bytes, to_arrow, to_strings
from mishear.text.alphabet import SYLLABLE, Alphabet, alphabet, read_character, role_of
from mishear.text.tokens import Words, tokenise
from mishear.text.writing.marks import LOWER, MIXED, TITLE, case_of, write_word

KEPT = -1
"""In a `Hearing`, the word that was said."""

LONGEST_WORD = 64
"""Bytes. A longer word is never learned, so never a mishearing."""

_SPACE, _COMMA = 32, 44


class Speller(NamedTuple):
    """The words that a channel can write, by row."""

    letters: Alphabet
    rows: Index
    """From the id of a word of the vocabulary to its row."""
    ids: np.ndarray
    spellings: Strings


class Said(NamedTuple):
    """One utterance: `data[start:stop]`, whose words are the first `size` of `words`."""

    data: np.ndarray
    start: int
    stop: int
    words: Words
    rows: np.ndarray
    """Each word's row in the vocabulary, or -1."""
    size: int


class Hearing(NamedTuple):
    """Recognised words: KEPT or a row of the `Speller`, and the position in `Said` of each.

    Positions never fall. A word inserted before position `i` has the position `i`.
    """

    words: np.ndarray
    origins: np.ndarray


def build_speller(vocabulary: pl.DataFrame, extra: pl.Series | Strings | tuple[()] = ()) -> Speller:
    """`extra` spellings, one word each, take the rows after the vocabulary's."""
    known = vocabulary["word"]
    spellings = to_strings(
        pa.chunked_array([to_arrow(to_strings(part)) for part in (known, extra)])
    )
    ids = flat(tokenise(spellings).ids)
    return Speller(alphabet(), build_index(ids[: len(known)]), ids, spellings)


@inline
def room_to_spell(said: Said, words: int) -> int:
    """The most bytes that `spell` writes for this many words."""
    return 2 * (said.stop - said.start) + words * (2 * LONGEST_WORD + 2) + 8


@subroutine
def spell(
    speller: Speller, said: Said, hearing: Hearing, first: int, last: int, out: np.ndarray, at: int
) -> int:
    """Write the words `first` to `last` of a hearing at `out[at:]`, and return where they end."""
    data, starts, stops = said.data, said.words.starts, said.words.stops
    before, kept_before, syllable_before = -1, True, False
    for place in range(first, last):
        word, origin = hearing.words[place], hearing.origins[place]
        kept = word == KEPT
        source = data if kept else speller.spellings.data
        start = starts[origin] if kept else speller.spellings.offsets[word]
        stop = stops[origin] if kept else speller.spellings.offsets[word + 1]
        syllable = source[start] >= 0xE0 and (
            role_of(speller.letters, read_character(source, start)[0]) == SYLLABLE
        )
        gap = stops[before] if 0 <= before < said.size else said.start
        adjacent = kept and kept_before and origin == before + 1
        if adjacent:
            at = copy_bytes(data, gap, start, out, at)
        elif place > first:
            # Commas on both sides of lost words, as in "it is, you know, late", go with them.
            aside = (
                before + 1 < origin < said.size and data[gap] == _COMMA == data[stops[origin - 1]]
            )
            if origin > before and before + 1 < said.size and not aside:
                at = copy_bytes(data, gap, _pause_end(data, gap, starts[before + 1]), out, at)
            if not (syllable or syllable_before):
                out[at] = _SPACE
                at += 1

        if kept and (adjacent or place > first):
            at = copy_bytes(source, start, stop, out, at)
        else:
            case = MIXED if kept else LOWER
            if not kept and 0 < origin < said.size and stops[origin] - starts[origin] > 2:
                case = min(case_of(data, starts[origin], stops[origin]), TITLE)  # A misheard name.
            if place == first and said.size and case_of(data, starts[0], stops[0]) == TITLE:
                case = TITLE if not kept or case_of(data, start, stop) == LOWER else MIXED
            at = write_word(source, start, stop, case, out, at)
        before, kept_before, syllable_before = origin, kept, syllable

    if last > first and said.size:
        at = copy_bytes(data, stops[said.size - 1], said.stop, out, at)
    return at


@inline
def _pause_end(data: np.ndarray, start: int, stop: int) -> int:
    """The end of the punctuation that follows a word. A joining hyphen or point is none."""
    at = start
    while at < stop and data[at] > _SPACE:
        at += 1
    return start if at == stop == start + 1 else at
