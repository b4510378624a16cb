"""Compare texts by what they mean: `$50` equals "fifty dollars"."""

import re
from collections.abc import Collection
from decimal import Decimal
from functools import lru_cache

from mishear.text.expressions import english
from mishear.text.expressions.expression import AMOUNTS, Expression, Found, Kind
from mishear.text.expressions.languages import Language, language_of, split_text
from mishear.text.speaking import readings, spoken_as
from mishear.text.tokens import normalise
from mishear.text.variants import VARIANTS

_RECENT = 64
"""Texts that are remembered, as one is often compared with many."""
_DAY_FIRST = re.compile(rf"\b(?:the )?(\d\d?) (?:of )?({'|'.join(english.MONTHS)})\b")
_SPELLINGS = {
    phrase: min(phrase, *others)
    for phrase, others in VARIANTS.items()
    if "'" not in "".join([phrase, *others])
}
_VARIANT = re.compile(rf"\b(?:{'|'.join(_SPELLINGS)})\b")


@lru_cache(_RECENT)
def normalise_values(text: str, language: str | None = "en") -> str:
    """A form that all ways to write or say a text share, for comparing and not for reading."""
    grammar, parts, at = language_of(text, language), [], 0
    for start, stop, expression in grammar.find_written(text):
        parts += [*_spoken_values(grammar, text[at:start]), *_value(expression).split()]
        at = stop
    parts += _spoken_values(grammar, text[at:])
    joined = _DAY_FIRST.sub(r"\2 \1", " ".join(parts))
    return _VARIANT.sub(lambda match: _SPELLINGS[match[0]], joined)


def same_value(said: str, heard: str, language: str | None = "en") -> bool:
    """Whether `heard` means what `said` does, or is one way to read it aloud.

    "Fifteen fifty" has no one value, but is the same as `$15.50`, `15:50` and `1550`.
    """
    if normalise_values(said, language) == normalise_values(heard, language):
        return True
    return _words(heard) in _read_aloud(said, language)


@lru_cache(_RECENT)
def _read_aloud(text: str, language: str | None) -> list[list[str]]:
    """Its words, in each way to read it."""
    grammar = language_of(text, language)
    found = grammar.find_written(text)
    ways = range(grammar.ways if found else 1)
    spoken = {spoken_as(text, found, readings(grammar, text, found, way)).text for way in ways}
    return list(map(_words, spoken))


def spoken_expressions(
    language: Language, parts: list[str], expected: Collection[str] = ()
) -> list[Found]:
    """The expressions in the output of `split_text`, by word. None reaches across a pause."""
    words, found, start = [word.lower() for word in parts[1::2]], [], 0
    for stop, gap in enumerate(parts[2::2], 1):
        initial = gap in (".", ". ") and len(words[stop - 1]) == 1
        if stop == len(words) or not (gap in (" ", "-", "") or initial):
            found += [
                (start + first, start + last, expression)
                for first, last, expression in language.find_spoken(words[start:stop], expected)
            ]
            start = stop
    return found


def _words(text: str) -> list[str]:
    return list(map(normalise, split_text(text)[1::2]))


def _spoken_values(language: Language, text: str) -> list[str]:
    parts = split_text(text)
    words = list(map(normalise, parts[1::2]))
    for start, stop, expression in reversed(spoken_expressions(language, parts)):
        words[start:stop] = [_value(expression)]
    return words


def _value(expression: Expression) -> str:
    kind, value, unit, scale = expression
    if kind in AMOUNTS:
        number = Decimal(value) * english.SCALES.get(scale, 1)
        return f"{number.normalize():f}{'£' if unit == 'lb' else unit}"  # Both are pounds.
    if kind == Kind.TIME:
        return value.removesuffix(":00") + unit
    return value.lower().replace("-", " to " if kind == Kind.RANGE else "-") + "s" * (
        kind == Kind.DECADE
    )
