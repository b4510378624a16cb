"""The spoken forms of references and hypotheses, chosen so that only mishearings differ."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product, takewhile
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Levenshtein

from mishear.compiled.strings import hash_strings, to_arrow, to_strings
from mishear.text.expressions.expression import Expression, Found
from mishear.text.expressions.languages import (
    Cardinals,
    English,
    Language,
    language_of,
    split_text,
)
from mishear.text.speaking import matching, replace_rows, spoken_as
from mishear.text.variants import FILLERS, VARIANTS

_CLUE = f"{English.clue}|{Cardinals.clue}"
_VARIANT = rf"\b(?:{'|'.join(VARIANTS)})\b"
_FILLER_OR_LETTER = rf"\b(?:{'|'.join(FILLERS)})\b|(?:^| )[b-hj-z]\b"
_LETTERS = frozenset(ascii_lowercase)
_OPENERS = {*(phrase.split()[0] for phrase in VARIANTS), *FILLERS, *_LETTERS}
"""The words with which a rewrite can begin."""
_MOST_CHOICES = 12  # In one text. Each choice costs an alignment of the whole pair.


class Reading(NamedTuple):
    """A text in spoken form, its written expressions, and how each of them was said."""

    spoken: str
    found: list[Found]
    said: list[str]


class Rewrite(NamedTuple):
    """Words `start` to `stop` of a hypothesis are the recogniser's way to write `said`."""

    start: int
    stop: int
    said: str


def spoken_pairs(
    references: Any, hypotheses: Any, language: str | None = None
) -> tuple[pa.Array, pa.Array]:
    """Both sides as learning sees them, from lists or columns. Nulls become empty.

    Expressions take the readings that agree best, and a hypothesis takes its reference's variant
    of a spelling or contraction, and the fillers that it dropped. With no `language`, each pair's
    is guessed.
    """
    said, heard = read_aloud(references, hypotheses, language)
    rows = may_differ_by_habit(said, heard)
    pairs = zip(said.take(rows).to_pylist(), heard.take(rows).to_pylist(), strict=True)
    return said, replace_rows(heard, rows, [_as_said(*pair) for pair in pairs])


def is_heard_right(reference: str, hypothesis: str) -> bool:
    """Whether the two differ only in how they are written."""
    language = language_of(f"{reference} {hypothesis}")
    said, heard = (side.spoken for side in agree(language, reference, hypothesis))
    return words_of(said) == words_of(_as_said(said, heard))


def read_aloud(references: Any, hypotheses: Any, language: str | None) -> tuple[pa.Array, pa.Array]:
    """Both sides with their expressions in words."""
    said, heard = to_arrow(to_strings(references)), to_arrow(to_strings(hypotheses))
    rows = with_expressions(said, heard)
    pairs = [
        [side.spoken for side in agree(language_of(" ".join(pair), language), *pair)]
        for pair in zip(said.take(rows).to_pylist(), heard.take(rows).to_pylist(), strict=True)
    ]
    return (
        replace_rows(said, rows, [pair[0] for pair in pairs]),
        replace_rows(heard, rows, [pair[1] for pair in pairs]),
    )


def may_differ_by_habit(said: pa.Array, heard: pa.Array) -> np.ndarray:
    """The rows in which to look for `rewrites`."""
    said, heard = pc.ascii_lower(said), pc.ascii_lower(heard)
    rows = np.flatnonzero(hash_strings(said) != hash_strings(heard))
    said = said.take(rows)
    varied = rows[matching(said, _VARIANT)]
    varied = varied[matching(heard.take(varied), _VARIANT)]
    return np.union1d(varied, rows[matching(said, _FILLER_OR_LETTER)])


def with_expressions(said: pa.Array, heard: pa.Array) -> np.ndarray:
    """The rows in which either side may have a written expression."""
    return np.union1d(matching(said, _CLUE), matching(heard, _CLUE))


def agree(language: Language, *texts: str) -> list[Reading]:
    """The readings of a reference and its hypothesis that have the fewest edits between them."""
    found = [language.find_written(text) for text in texts]
    values = [[expression for _, _, expression in side] for side in found]
    chosen = [[language.say(it, 0) for it in side] for side in values]
    options = [
        {
            at: _all_readings(language, it)
            for at, it in enumerate(side[:_MOST_CHOICES])
            if it not in others and f" {said[at]} " not in f" {other.lower()} "
        }
        for side, said, others, other in zip(
            values, chosen, map(set, values[::-1]), texts[::-1], strict=True
        )
    ]
    for (i, first), (j, second) in product(options[0].items(), options[1].items()):
        if common := [reading for reading in first if reading in second]:
            chosen[0][i] = chosen[1][j] = common[0]
    spoken = [speech.text for speech in map(spoken_as, texts, found, chosen)]
    for side in (1, 0):
        text, expressions, said = texts[side], found[side], chosen[side]
        target = words_of(spoken[1 - side]) if options[side] else []
        for at, readings in options[side].items():
            readings = [said[at], *(it for it in readings if it != said[at])]
            tried = [
                spoken_as(text, expressions, [*said[:at], it, *said[at + 1 :]]).text
                for it in readings
            ]
            costs = [Levenshtein.distance(words_of(it), target) for it in tried]
            best = costs.index(min(costs))
            said[at], spoken[side] = readings[best], tried[best]
    return list(map(Reading, spoken, found, chosen))


@lru_cache(maxsize=4096)
def _all_readings(language: Language, expression: Expression) -> list[str]:
    return list(dict.fromkeys(language.say(expression, way) for way in range(2 * language.ways)))


def words_of(text: str) -> list[str]:
    return split_text(text.lower().replace("’", "'"))[1::2]


def _as_said(reference: str, hypothesis: str) -> str:
    parts = split_text(hypothesis)
    heard = [word.lower().replace("’", "'") for word in parts[1::2]]
    for start, stop, said in reversed(list(rewrites(words_of(reference), heard))):
        if start < stop:
            parts[2 * start + 1 : 2 * stop] = [said]
        elif start:
            parts[2 * start] = f" {said}{parts[2 * start]}"
        else:
            parts[0] += f"{said} "
    return "".join(parts)


def rewrites(said: list[str], heard: list[str]) -> Iterator[Rewrite]:
    """The differences between two lists of words that are only habits of writing, in order."""
    i = j = 0
    for block in Levenshtein.editops(said, heard).as_matching_blocks():
        if not _OPENERS.isdisjoint(said[i : block.a]):
            yield from _rewrites_in(said, i, block.a, heard, j, block.b)
        i, j = block.a + block.size, block.b + block.size


def _rewrites_in(
    said: list[str], i: int, said_stop: int, heard: list[str], j: int, heard_stop: int
) -> Iterator[Rewrite]:
    """In one stretch between words that match."""
    surplus, passed = (said_stop - i) - (heard_stop - j), 0
    # "What's" written as "what is" must not hide a dropped filler.
    written = f" {' '.join(heard[j:heard_stop])} "
    variants = (it for word in said[i:said_stop] for it in VARIANTS.get(word, ()))
    surplus += sum(" " in it and f" {it} " in written for it in variants)
    while i < said_stop:
        size, rewrite = _rewrite(said[i : min(said_stop, i + 8)], heard, j, heard_stop)
        if surplus > 0 and heard and said[i] in FILLERS and said[i + 1 : i + 2] != ["huh"]:
            at = min(j + passed, heard_stop)
            rewrite = Rewrite(at, at, said[i])
        if rewrite:
            yield rewrite
            surplus -= max(size - (rewrite.stop - rewrite.start), 0)
        i, j, passed = (i + size, rewrite.stop, 0) if rewrite else (i + size, j, passed + 1)


def _rewrite(
    said: list[str], heard: list[str], start: int, stop: int
) -> tuple[int, Rewrite | None]:
    """How many of the first words of `said` are written otherwise in `heard[start:stop]`."""
    letters = len(list(takewhile(_LETTERS.__contains__, said)))
    for size in range(min(max(letters, 2), len(said)), 0, -1):
        phrase = " ".join(said[:size])
        for variant in ["".join(said[:size])] if 1 < size <= letters else VARIANTS.get(phrase, ()):
            words = variant.split()
            for at in range(start, stop - len(words) + 1):
                if heard[at : at + len(words)] == words:
                    return size, Rewrite(at, at + len(words), phrase)
    return 1, None
