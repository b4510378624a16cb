"""Write the spoken expressions of a hypothesis in the forms that its recogniser uses."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from mishear.text.expressions.expression import Expression, Found, Kind
from mishear.text.expressions.languages import UNSPACED, Language, split_text
from mishear.text.values import spoken_expressions
from mishear.text.writing import forms
from mishear.text.writing.forms import ONE, TENS, WORDS

_DIGITS = "digits"  # In any form.
_SIZES = range(8)
_is_unspaced = re.compile(f"[{UNSPACED}]").match


class _Shares(NamedTuple):
    forms: list[str]
    cumulative: list[float]

    def draw(self, luck: float) -> str:
        return self.forms[bisect(self.cumulative, luck * self.cumulative[-1])]


class Written(NamedTuple):
    """An expression of the input, its text there, and the words in which it was said."""

    expression: Expression
    text: str
    words: list[str]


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

    def write(self, hypothesis: str, inputs: list[Written], key: int) -> str:
        parts = split_text(hypothesis)
        words = list(map(str.lower, parts[1::2]))
        intact = dict(self._intact(words, inputs)) if inputs else {}
        found = [Found(start, start + len(it.words), it.expression) for start, it in intact.items()]
        if not found or not self._nothing_else(words, found):
            rest = parts.copy()
            for start, stop, _ in found:
                rest[2 * start + 1 : 2 * stop : 2] = ["_"] * (stop - start)
            expected = frozenset(it.expression.kind for it in inputs)
            found += spoken_expressions(self._language, rest, expected)
            found.sort()
        words.append("")
        luck = (key >> 11) % 2**32 / 2**32  # One draw, so that "two or three" is all in one style.
        for start, stop, expression in reversed(found):
            before, after = words[start - 1], words[stop]
            lone = stop == start + 1 and bool(_is_unspaced(words[start]))
            text = self._text(expression, intact.get(start), inputs, before, after, luck, lone)
            if text is not None:
                if text[-1] == "." and parts[2 * stop][:1] == ".":
                    text = text[:-1]
                parts[2 * start + 1 : 2 * stop] = [text]
        return "".join(parts)

    def _nothing_else(self, words: list[str], found: list[Found]) -> bool:
        """Whether the words outside what was found are sure to hold no expression."""
        others = words[: found[0].start] + words[found[0].stop :]
        lone = len(found) == 1 and not any(len(word) == 1 and word not in "ai" for word in others)
        return lone and not any(map(self._language.number_words.__contains__, others))

    def _intact(self, words: list[str], inputs: list[Written]) -> Iterator[tuple[int, Written]]:
        """Where each expression of the input came through word for word.

        Only the input can tell that "twenty five" was `20 5`, or "fifteen fifty" a price.
        """
        numbers, at = self._language.number_words, 0
        edges = {it.words[end] for it in inputs for end in (0, -1)} if len(inputs) > 1 else ()
        for written in inputs:
            if written.expression.kind == Kind.DATE and self.knows_any:
                continue  # A recogniser writes its month, day and year as it would any others.
            size, first = len(written.words), written.words[0]
            for start in range(at, len(words) - size + 1):
                if words[start] == first and words[start : start + size] == written.words:
                    beside = (
                        words[max(start - 1, 0) : start] + words[start + size : start + size + 1]
                    )
                    grown = any(word in numbers and word not in edges for word in beside)
                    if not (grown and forms.has_forms(written.expression)):
                        yield start, written
                        at = start + size
                        break

    def _text(
        self,
        expression: Expression,
        source: Written | None,
        inputs: list[Written],
        before: str,
        after: str,
        luck: float,
        lone: bool,
    ) -> str | None:
        """None leaves it in words."""
        if source and not forms.has_forms(expression):
            return source.text
        like = source or next((it for it in inputs if it.expression.kind == expression.kind), None)
        if like and expression.kind == Kind.MONEY and not expression.unit:
            expression = expression._replace(unit=like.expression.unit)
        name, size = forms.class_of(expression, before)
        shares = self._shares.get((name, size, forms.neighbour(before, after)))
        # "One" and Japanese numerals are often parts of other things, so they need their neighbour.
        doubtful = size == ONE or lone
        if shares is None or (shares.cumulative[-1] < 3 and not doubtful):
            shares = None if doubtful and not like else self._shares_near(name, size)
        form = shares.draw(luck) if shares else _DIGITS if like else WORDS
        if form == WORDS:
            return None
        if form != _DIGITS:
            return forms.write(expression, form)
        if source:
            return source.text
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


_NEAREST: dict[str, list[str]] = {
    "hour": [Kind.NUMBER, "any"],
    Kind.MONEY: [Kind.MONEY, "any"],
    Kind.CODE: [Kind.DIGITS, "any"],
}
