"""Each language's expressions: all kinds in English, and numbers wherever num2words has them."""

import re
from collections.abc import Collection
from copy import copy
from functools import cache, cached_property, lru_cache
from typing import Any

from mishear.text.alphabet import UNSPACED_SCRIPTS
from mishear.text.expressions import readings, spoken, written
from mishear.text.expressions.expression import REMEMBERED, Expression, Found, Kind

UNSPACED = "".join(f"{chr(first)}-{chr(last)}" for first, last in UNSPACED_SCRIPTS)
"""For a character class: the scripts in which each character is a word."""

_WORD = re.compile(rf"([{UNSPACED}]|[^\W_{UNSPACED}]+(?:['’][^\W_{UNSPACED}]+)*)")

find_word = _WORD.search
split_text = _WORD.split
"""Gaps and words by turns, with a gap first and last."""

_COMMON_WORDS = {
    "en": "the and of to is you that it for my at on with this what or please from are now have",
    "es": "el los las del y que en una por con es se su al fue años de la",
    "fr": "le les des du et est une je pour dans pas vous au à de la",
    "de": "der die das und ist ich nicht ein eine mit zu den um für von",
    "it": "il di che è per gli della sono non una alle la",
    "pt": "os não uma com é em da dos para você às que de",
    "nl": "het een van ik niet en op voor zijn om de",
}
_SCRIPTS = {"ja": "[\u3040-\u30ff]", "ko": "[\uac00-\ud7af]", "th": "[\u0e00-\u0e7f]"}


class Language:
    """A language whose expressions are not known: they pass through as they are written."""

    clue = "\0"
    """A pattern that every text with a written expression matches, in `re` and in RE2."""
    ways = 1
    number_words: Collection[str] = ()
    """A spoken expression holds one of these, or spelled letters."""
    joining_words: Collection[str] = ()
    """With single letters, all that a spoken expression other than an address is made of."""

    def find_written(self, text: str) -> list[Found]:
        return []

    def find_spoken(self, words: list[str], expected: Collection[str] = ()) -> list[Found]:
        return []

    def say(self, expression: Expression, way: int) -> str:
        return expression.value

    def way_after(self, before: str, way: int) -> int:
        return way


class English(Language):
    clue = written.CLUE
    ways = readings.WAYS
    number_words = spoken.NUMBER_WORDS | {"dot"}
    joining_words = spoken.JOINING_WORDS
    find_written = staticmethod(written.find_written)
    find_spoken = staticmethod(spoken.find_spoken)
    say = staticmethod(readings.say)
    way_after = staticmethod(readings.way_after)


class Cardinals(Language):
    """Whole numbers that stand alone. Spoken ones are found by looking up what num2words says."""

    clue = "[0-9０-９]"

    def __init__(self, converter: Any) -> None:
        """`converter` is the language's, from num2words."""
        self._converter, self._say = converter, lru_cache(REMEMBERED)(self._convert)
        self._find = re.compile(
            rf"(?<![^\s(¿¡\"«{UNSPACED}、。])(?:[1-9]\d{{0,2}}(?:[.,]\d{{3}})+|0|[1-9１-９]\d{{0,8}})"
            rf"(?![^\W{UNSPACED}]|[^\s{UNSPACED}、。]\d| ?[%％€$])"
        ).finditer

    def find_written(self, text: str) -> list[Found]:
        return [
            (*match.span(), Expression(Kind.NUMBER, str(int(re.sub(r"\D", "", match[0])))))
            for match in self._find(text)
            if len(match[0]) < 12
        ]

    def say(self, expression: Expression, way: int) -> str:
        return self._say(int(expression.value))

    def _convert(self, number: int) -> str:
        # Some converters, such as Arabic's, work in their own fields, which threads must not share.
        return str(copy(self._converter).to_cardinal(number))

    def find_spoken(self, words: list[str], expected: Collection[str] = ()) -> list[Found]:
        found, start = [], 0
        while start < len(words):
            stop = start
            while stop < len(words) and tuple(words[start : stop + 1]) in self._beginnings:
                stop += 1
            while stop > start and tuple(words[start:stop]) not in self._numbers:
                stop -= 1
            if stop > start:
                number = self._numbers[tuple(words[start:stop])]
                found.append((start, stop, Expression(Kind.NUMBER, str(number))))
            start = max(stop, start + 1)
        # Numbers that touch may be parts of one that is too large to look up.
        starts, stops = {it[0] for it in found}, {it[1] for it in found}
        return [it for it in found if it[0] not in stops and it[1] not in starts]

    @cached_property
    def _numbers(self) -> dict[tuple[str, ...], int]:
        numbers = [*range(2100), *range(2100, 10_000, 100), *range(10_000, 1_000_000, 1000)]
        said = (self._convert(number).lower() for number in numbers)
        return {tuple(split_text(it)[1::2]): n for it, n in zip(said, numbers, strict=True)}

    @cached_property
    def _beginnings(self) -> set[tuple[str, ...]]:
        return {words[: size + 1] for words in self._numbers for size in range(len(words))}

    @cached_property
    def number_words(self) -> Collection[str]:  # type: ignore[override]
        return {words[0] for words in self._numbers}

    @cached_property
    def joining_words(self) -> Collection[str]:  # type: ignore[override]
        return {word for words in self._numbers for word in words}


@cache
def language_named(name: str) -> Language:
    """By a code such as `en` or `es-419`."""
    code = name.lower().replace("_", "-").partition("-")[0]
    if code == "en":
        return English()
    from num2words import CONVERTER_CLASSES  # It loads some fifty languages.

    return Cardinals(CONVERTER_CLASSES[code]) if code in CONVERTER_CLASSES else Language()


def language_of(text: str, given: str | None = None) -> Language:
    """Unless it is given, a guess from one text alone, which no batching of rows can change."""
    if given:
        return language_named(given)
    if not text.isascii():
        for code, script in _SCRIPTS.items():
            if re.search(script, text):
                return language_named(code)
    words = set(text.lower().split())
    code, votes = ("en", 3) if len(words & _VOTERS["en"]) > 2 else vote(words)
    if votes > (code != "en" and text.isascii() and len(words) < 5):
        return language_named(code)
    foreign = not text.isascii() and any(c.isalpha() for c in text if not c.isascii())
    return language_named("" if foreign else "en")


def vote(words: set[str]) -> tuple[str, int]:
    """The language in Latin letters that has most of these among its commonest, and how many."""
    votes = {code: len(words & common) for code, common in _VOTERS.items()}
    return max(votes.items(), key=lambda entry: entry[1])


_VOTERS = {code: frozenset(words.split()) for code, words in _COMMON_WORDS.items()}
