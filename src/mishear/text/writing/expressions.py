"""Write the spoken expressions of a hypothesis in the forms that its recogniser uses."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from mishear.text.expressions.expression import REMEMBERED, Expression, Found, Kind
from mishear.text.expressions.languages import UNSPACED, Language, find_word, split_text
from mishear.text.speaking import Speech, SpokenExpression, is_letter
from mishear.text.values import spoken_expressions
from mishear.text.writing import forms, typesetting
from mishear.text.writing.forms import ONE, TENS, WORDS

FENCE = chr(typesetting.FENCE)

_DIGITS = "digits"  # In any form.
_PLACEHOLDER = "\ua66e"  # A letter that has no case, and that no living language uses.
_REACH = 24  # Characters in which the word before is looked for.
_SIZES = range(8)
_is_unspaced = re.compile(f"[{UNSPACED}]").match


@dataclass(slots=True)
class Aside:
    draft: str
    """With a placeholder, which typesetting cannot harm, in place of each of `texts`."""
    texts: list[str]
    sources: list[SpokenExpression]


class _Shares(NamedTuple):
    forms: list[str]
    cumulative: list[float]

    def draw(self, key: int) -> str:
        """By the turn's key alone, so that "two or three" is all in one style."""
        luck = (key >> 11 & 0xFFFFFFFF) / 2**32
        return self.forms[bisect(self.cumulative, luck * self.cumulative[-1])]


class ExpressionWriter:
    def __init__(self, rows: Iterable[tuple[Any, ...]], language: Language) -> None:
        """`rows` are the counts of each kind, size, neighbouring word and form."""
        self._language = language
        seen: dict[tuple[Any, ...], Counter[str]] = defaultdict(Counter)
        for name, size, word, form, count in sorted(rows):
            seen[name, size][form] += count
            seen[name, size, word][form] += count
            if name.startswith(Kind.MONEY):
                seen[Kind.MONEY, size][form] += count
            if size != ONE and name != Kind.LETTERS:
                seen["any", size][WORDS if form == WORDS else _DIGITS] += count
        self._shares = {
            key: _Shares(list(counts), list(accumulate(counts.values())))
            for key, counts in seen.items()
        }
        self._nearest: dict[tuple[str, int], _Shares | None] = {}
        written = {form for key, counts in seen.items() if key[0] == "any" for form in counts}
        self.knows_any = bool(written)
        self.only_words = written == {WORDS}

    def set_aside(self, draft: str, speech: Speech, key: int) -> Aside:
        """Write each expression of the input that came through word for word.

        Only the input can tell that "twenty five" was `20 5`, or "fifteen fifty" a price.
        """
        if _PLACEHOLDER in draft:
            return Aside(draft, [], speech.sources)
        head, texts, numbers = "", [], self._language.number_words
        for source in speech.sources:
            expression, words = source.expression, source.words
            start = draft.find(words)
            if start < 0 and not head and draft.startswith(words[0].upper() + words[1:]):
                start = 0
            # A recogniser writes a date's month, day and year as it would any others.
            if start < 0 or (expression.kind == Kind.DATE and self.knows_any):
                continue
            stop = start + len(words)
            before, after = _word_before(draft[:start]), _word_after(draft[stop:])
            if before is None or after is None:
                continue
            if (before in numbers or after in numbers) and forms.has_forms(expression):
                wider = draft[max(start - 3, 0) : stop + 3]
                if wider not in speech.text:
                    continue  # A mishearing has made it a longer number.
            text = self._text(expression, source, True, before, after, key, False)
            if text is not None:
                head, draft = head + draft[:start] + _PLACEHOLDER, draft[stop:]
                draft = draft.removeprefix(" ") if text == "#" else draft
                texts.append(text)
        return Aside(head + draft, texts, speech.sources)

    def finish(self, text: str, aside: Aside | None, key: int) -> str:
        """Write the expressions of a draft that has been typeset."""
        if FENCE in text:
            text = self._write_spoken(text.split(FENCE), aside.sources if aside else [], key)
        if not (aside and aside.texts):
            return text
        first, *rest = text.split(_PLACEHOLDER)
        return first + "".join(map(_joined, aside.texts, rest))

    def _write_spoken(self, parts: list[str], sources: list[SpokenExpression], key: int) -> str:
        """Write the expressions that every second part makes, whatever the input was."""
        hypothesis = "".join(parts)
        if "dot" in hypothesis.lower():  # Any word can be part of an address.
            parts = ["", hypothesis, ""]
        like = {it.expression.kind: it for it in sources} if sources else {}
        first = len(hypothesis)
        for place in range(len(parts) - 2, 0, -2):  # Backwards, so that places hold.
            first -= len(parts[place + 1]) + len(parts[place])
            for start, stop, expression in reversed(
                _find_in_run(self._language, parts[place], *like)
            ):
                start, stop = first + start, first + stop
                lone = stop == start + 1 and bool(_is_unspaced(hypothesis, start))
                before, after = _neighbours(hypothesis, start, stop)
                source = like.get(expression.kind)
                text = self._text(expression, source, False, before, after, key, lone)
                if text is not None:
                    hypothesis = hypothesis[:start] + _joined(text, hypothesis[stop:])
        return hypothesis

    def _text(
        self,
        expression: Expression,
        like: SpokenExpression | None,
        intact: bool,
        before: str,
        after: str,
        key: int,
        lone: bool,
    ) -> str | None:
        """None leaves it in words. `like` is the input's expression of the same kind."""
        if like and intact and not forms.has_forms(expression):
            return like.text
        if like and expression.kind == Kind.MONEY and not expression.unit:
            expression = expression._replace(unit=like.expression.unit)
        name, size = forms.class_of(expression, before)
        shares = self._shares.get((name, size, forms.neighbour(before, after)))
        # "One" and Japanese numerals are often parts of other things, so they need their neighbour.
        doubtful = size == ONE or lone
        if shares is None or (shares.cumulative[-1] < 3 and not doubtful):
            shares = None if doubtful and not like else self._shares_near(name, size)
        form = shares.draw(key) if shares else _DIGITS if like else WORDS
        if form == WORDS:
            return None
        if form != _DIGITS:
            return forms.write(expression, form)
        if like and intact:
            return like.text
        return forms.write(expression, like and forms.form_of(like.expression, like.text))

    def _shares_near(self, name: str, size: int) -> _Shares | None:
        """The habits for this kind and size, else for the nearest size, else for a nearby kind."""
        if (name, size) not in self._nearest:
            kind = name.partition(" ")[0]
            names = [name, *_NEAREST.get(kind, ["any"])]
            sizes = sorted(_SIZES[1:], key=lambda other: (abs(other - size), -other))
            keys = [(name, size)] + [(it, other) for it in names[:-1] for other in sizes]
            least = size if kind in (Kind.NUMBER, Kind.ORDINAL) else max(size, TENS)
            keys += [(names[-1], it) for it in sorted(sizes, key=lambda it: abs(it - least))]
            self._nearest[name, size] = next(filter(None, map(self._shares.get, keys)), None)
        return self._nearest[name, size]


@lru_cache(maxsize=REMEMBERED)
def _find_in_run(language: Language, run: str, *expected: str) -> list[Found]:
    """The spoken expressions in a run of words, by character."""
    parts = split_text(run)
    ends = [*accumulate(map(len, parts))]
    found = spoken_expressions(language, parts, expected)
    return [(ends[2 * start], ends[2 * stop - 1], expression) for start, stop, expression in found]


def _neighbours(text: str, start: int, stop: int) -> tuple[str, str]:
    """The nearest word on each side, in lower case."""
    before, after = find_word(text[max(start - _REACH, 0) : start][::-1]), find_word(text, stop)
    return before[0][::-1].lower() if before else "", after[0].lower() if after else ""


def _joined(text: str, following: str) -> str:
    """The point of "a.m." serves as a full stop too."""
    return text + following[1:] if text[-1] == "." == following[:1] else text + following


def _word_before(text: str) -> str | None:
    """With any mark after it. None if the text ends within a word."""
    if text[-1:] == " ":
        return text[:-1].rpartition(" ")[2].lower()
    return None if is_letter(text[-1:]) else text[-1:]


def _word_after(text: str) -> str | None:
    if text[:1] == " ":
        return text[1:].partition(" ")[0].rstrip(",.?!").lower()
    return None if is_letter(text) else text[:1] if _is_unspaced(text) else ""


_NEAREST: dict[str, list[str]] = {
    "hour": [Kind.NUMBER, "any"],
    Kind.MONEY: [Kind.MONEY, "any"],
    Kind.CODE: [Kind.DIGITS, "any"],
}
