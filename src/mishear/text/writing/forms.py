"""The forms in which an expression can be written, and which of them a hypothesis shows."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow.compute as pc

from mishear.compiled.strings import to_arrow, to_strings
from mishear.text.expressions import english
from mishear.text.expressions.expression import AMOUNTS, REMEMBERED, Expression, Kind
from mishear.text.expressions.languages import (
    Language,
    language_named,
    split_text,
)
from mishear.text.speaking import matching
from mishear.text.values import spoken_expressions

WORDS = "words"
"""The form that leaves an expression as it was spoken."""

_NUMBERS = ("{grouped}", "{plain}", "{dotted}", "{spaced}")
_CHARACTERS = ("{joined}", "{apart}", "{dashed}", "{lower}", "{lower_apart}", "{initials}")
_HALVES = (" {a}.m.", " {a}m", "{a}m", " {A}M", "{A}M", " {A}.M.", " {a} m", " o'clock", "")
_CLOCKS = ("{hour}:{minute}", "{short}", "{hour}.{minute}", "{hour} {minute}", "{hour}{minute}")
_FORMS: dict[str, tuple[str, ...]] = {
    Kind.NUMBER: (*_NUMBERS, "{hour}:00"),
    Kind.YEAR: ("{plain}",),
    Kind.ORDINAL: ("{plain}{th}", "{plain}"),
    Kind.DECADE: ("{plain}s", "{plain}'s"),
    Kind.MONEY: (
        *(form for n in _NUMBERS for form in ("{sign}" + n, n + " {unit}", n + "{sign}")),
        *("{whole}-{cents}", "{whole} {cents}"),
    ),
    Kind.PERCENT: ("{grouped}%", "{grouped} percent", "{grouped} per cent", "{grouped} %"),
    Kind.MEASURE: ("{grouped} {unit}", "{grouped} {sign}", "{grouped}{sign}"),
    Kind.TIME: tuple(clock + half for half in _HALVES for clock in _CLOCKS),
    Kind.DIGITS: (*_CHARACTERS[:3], "{groups_dashed}", "{groups_apart}"),
    Kind.CODE: _CHARACTERS,
    Kind.LETTERS: _CHARACTERS,
    Kind.ADDRESS: ("{plain}",),
}
_HOURS = frozenset(map(str, range(1, 13)))
_GROUPS = {7: (3, 4), 10: (3, 3, 4), 11: (1, 3, 3, 4), 16: (4, 4, 4, 4)}
_has_word = re.compile(r"[a-z]{3}|[A-Z]{5}").search

ONE, SMALL, TENS = range(3)
"""The first sizes. ONE is for numbers that are other words too, such as "one" and "second"."""


def has_forms(expression: Expression) -> bool:
    """False for "Dr." or "COVID-19", which are written as in the input or left as words."""
    kind = expression.kind
    return kind in _FORMS and not (kind == Kind.CODE and _has_word(expression.value))


@lru_cache(maxsize=REMEMBERED)
def write(expression: Expression, form: str | None = None) -> str:
    """In this form if it suits the value, and otherwise in its kind's first."""
    fields = _fields(expression)
    for candidate in (form, *_FORMS[expression.kind]) if form else _FORMS[expression.kind]:
        try:
            return candidate.format_map(fields)
        except KeyError:
            continue
    return expression.value


@lru_cache(maxsize=REMEMBERED)
def form_of(expression: Expression, text: str) -> str | None:
    """The form in which `text` writes an expression, if it is a known one."""
    fields = _fields(expression)
    for form in _FORMS.get(expression.kind, ()):
        try:
            if form.format_map(fields) in (text, text + "."):
                return form
        except KeyError:
            continue
    return None


def class_of(expression: Expression, before: str) -> tuple[str, int]:
    """The kind and size by which habits are counted. `before` is the word before."""
    kind, value, unit, scale = expression
    if kind == Kind.TIME:
        return f"{kind} m" if unit else kind, SMALL + (value[-2:] != "00")
    if kind == Kind.NUMBER and before == "at" and value in _HOURS and not scale:
        return "hour", SMALL
    if kind in AMOUNTS:
        size = 7 if "." in value else 6 if scale else min(len(value.lstrip("-")), 5)
        return f"{kind} {unit}".strip(), ONE if value == "1" and not unit and not scale else size
    if kind == Kind.ORDINAL:
        if before in english.MONTHS:
            return f"{kind} day", TENS
        return kind, ONE if value in ("1", "2") else min(len(value), 3)
    return kind, SMALL + (len(value) > 2) + (len(value) > 4) + (len(value) > 6) + (len(value) > 11)


def _fields(expression: Expression) -> dict[str, str]:
    kind, value, unit, scale = expression
    if kind in AMOUNTS:
        whole, point, fraction = value.partition(".")
        grouped = f"{int(whole):,}" if len(whole) > 3 else whole
        rest = f"{point}{fraction} {scale}" if scale else point + fraction
        fields = {"grouped": grouped + rest, "plain": whole + rest}
        if value in _HOURS and not scale:
            fields["hour"] = value
        if not point:
            fields["dotted"] = grouped.replace(",", ".") + rest
            fields["spaced"] = grouped.replace(",", " ") + rest
        elif len(fraction) == 2 and not scale:
            fields["whole"], fields["cents"] = whole, fraction
        if unit:
            fields["sign"], fields["unit"] = unit, english.UNITS[unit][value != "1" or scale != ""]
        return fields
    if kind == Kind.TIME:
        hour, minute = value.split(":")
        fields = {"hour": hour, "minute": minute, "short": value.removesuffix(":00")}
        return fields | {"a": unit[0], "A": unit[0].upper()} if unit else fields
    if kind in (Kind.DIGITS, Kind.CODE, Kind.LETTERS):
        return _characters(value.upper())
    teen = value[-2:-1] == "1"
    return {"plain": value, "th": "th" if teen else _SUFFIXES.get(value[-1], "th")}


_SUFFIXES = {"1": "st", "2": "nd", "3": "rd"}


def _characters(value: str) -> dict[str, str]:
    apart = " ".join(value).replace("+ ", "+")
    fields = {"joined": value, "apart": apart, "dashed": apart.replace(" ", "-")}
    if not value.isdigit():
        fields |= {"lower": value.lower(), "lower_apart": apart.lower()}
        return fields | {"initials": ".".join(value) + "."} if value.isalpha() else fields
    groups, at = [], 0
    for size in _GROUPS.get(len(value), (len(value),)):
        groups.append(value[at : at + size])
        at += size
    return fields | {"groups_dashed": "-".join(groups), "groups_apart": " ".join(groups)}


def neighbour(before: str, after: str) -> str:
    """The word that bears on a form: the next or, at the end, the one before."""
    return after or before


def seen_forms(references: Any, hypotheses: Any, code: str) -> Iterator[tuple]:
    """A row of the count table for each expression of the hypotheses."""
    said, heard = to_arrow(to_strings(references)), to_arrow(to_strings(hypotheses))
    language = language_named(code)
    numbers = [rf"\b{word}\b" if word.isascii() else word for word in language.number_words]
    rows = np.concatenate(
        [
            matching(heard, language.clue),
            matching(pc.utf8_lower(heard), "|".join(numbers) or "\0"),
            matching(said, r"\b[A-Za-z]\.? [b-hj-zB-HJ-Z]\b"),
        ]
    )
    rows = np.unique(rows)
    for pair in zip(said.take(rows).to_pylist(), heard.take(rows).to_pylist(), strict=True):
        for expression, before, after, form in _forms_in(language, *pair):
            if form:
                yield "form", *class_of(expression, before), neighbour(before, after), form


def _forms_in(
    language: Language, reference: str, hypothesis: str
) -> Iterator[tuple[Expression, str, str, str | None]]:
    """Each expression, the words before and after it, and its form."""
    at, meant = 0, _prices_and_times(language, reference)
    for start, stop, expression in language.find_written(hypothesis):
        yield from _in_words(language, hypothesis[at:start])
        if expression.kind in (Kind.RANGE, Kind.DIGITS) or expression.value[-3:-2] == ".":
            expression = _as_meant(expression, meant)
        before = split_text(hypothesis[max(start - 24, 0) : start].lower())[-2:-1] or [""]
        after = split_text(hypothesis[stop : stop + 24].lower(), 1)[1:2] or [""]
        hour = expression.value.removesuffix(":00")
        if before == ["at"] and hour in _HOURS and not expression.unit and "clock" not in reference:
            expression = Expression(Kind.NUMBER, hour)
        yield expression, before[0], after[0], form_of(expression, hypothesis[start:stop])
        at = stop
    yield from _in_words(language, hypothesis[at:])
    words = split_text(hypothesis)[1::2]
    for _, _, said in spoken_expressions(language, split_text(reference)):
        if said.kind == Kind.LETTERS:  # Joined, they look like any other word.
            yield from (
                (said, "", "", form_of(said, it)) for it in words if it.upper() == said.value
            )


def _in_words(language: Language, text: str) -> Iterator[tuple[Expression, str, str, str]]:
    parts = split_text(text.lower())
    words = [*parts[1::2], ""]
    for start, stop, expression in spoken_expressions(language, parts):
        yield expression, words[start - 1], words[stop], WORDS


def _prices_and_times(language: Language, reference: str) -> dict[tuple[str, ...], Expression]:
    """By the digits on either side of the point or colon."""
    found = (said for _, _, said in reversed(language.find_written(reference)))
    return {tuple(re.split("[.:]", e.value)): e for e in found if e.kind in (Kind.MONEY, Kind.TIME)}


def _as_meant(expression: Expression, meant: dict[tuple[str, ...], Expression]) -> Expression:
    """The reference's price or time, where bare digits such as 15-43 stand for one."""
    digits = re.sub("[-.]", "", expression.value)
    return expression if expression.unit else meant.get((digits[:-2], digits[-2:]), expression)
