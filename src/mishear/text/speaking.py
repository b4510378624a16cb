"""Written to spoken: "$15" becomes "fifteen dollars", and all other text stays as it is."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mishear.compiled.strings import to_arrow, to_strings
from mishear.text.expressions.expression import Expression, Found
from mishear.text.expressions.languages import UNSPACED, Language, language_named

is_letter = re.compile(rf"[^\W{UNSPACED}]").match


@dataclass(slots=True)
class SpokenExpression:
    """An expression of the input, its text there, and the words in which it was said."""

    expression: Expression
    text: str
    words: str


@dataclass(slots=True)
class Speech:
    text: str
    sources: list[SpokenExpression]


def speak(text: str, language: str = "en", key: int = 0) -> str:
    """The spoken form. `key` chooses among readings, such as "oh" or "zero"; 0 is the plainest."""
    return speech_of(language_named(language), text, key).text


def speech_of(language: Language, text: str, key: int) -> Speech:
    found = language.find_written(text)
    return spoken_as(text, found, readings(language, text, found, key))


recent_speech = lru_cache(maxsize=16_384)(speech_of)
"""Writing asks again for what was just spoken, a batch later."""


def speak_many(texts: Any, language: str = "en", keys: np.ndarray | None = None) -> pa.Array:
    """`speak` for a list or a column, with a key for each text. Nulls become empty."""
    texts, grammar = to_arrow(to_strings(texts)), language_named(language)
    rows = matching(texts, grammar.clue)
    chosen = [0] * len(rows) if keys is None else keys[rows].tolist()
    pairs = zip(texts.take(rows).to_pylist(), chosen, strict=True)
    return replace_rows(texts, rows, [recent_speech(grammar, *pair).text for pair in pairs])


def readings(language: Language, text: str, found: list[Found], key: int) -> list[str]:
    """A speaker reads all of an utterance's expressions in one way."""
    way = key % language.ways
    return [
        language.say(expression, language.way_after(text[max(start - 6, 0) : start], way))
        for start, _, expression in found
    ]


def spoken_as(text: str, found: list[Found], said: list[str]) -> Speech:
    """The text with each expression as it is `said`."""
    spoken, sources, at = "", [], 0
    for place, (start, stop, expression) in enumerate(found):
        before, words = text[at:start], said[place]
        sources.append(SpokenExpression(expression, text[start:stop], words))
        if not at and not before.strip() and text != text.lower():
            words = words[0].upper() + words[1:]
        touches = is_letter(text, stop) and is_letter(words)  # As in "#5" and "5%off".
        spoken += before + words + " " if touches else before + words
        at = stop
    return Speech(spoken + text[at:], sources)


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    """The rows in which a pattern occurs."""
    return pc.indices_nonzero(pc.match_substring_regex(texts, pattern)).to_numpy().astype(np.int64)


def replace_rows(texts: pa.Array, rows: np.ndarray, replacements: Any) -> pa.Array:
    if not len(rows):
        return texts
    order = np.arange(len(texts))
    order[rows] = len(texts) + np.arange(len(rows))
    return pa.concat_arrays([texts, to_arrow(to_strings(replacements))]).take(order)
