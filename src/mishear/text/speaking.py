"""Written to spoken: "$15" becomes "fifteen dollars", and all other text stays as it is."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mishear.compiled.strings import to_arrow, to_strings
from mishear.text.expressions.expression import Found
from mishear.text.expressions.languages import UNSPACED, Language, language_named

_is_letter = re.compile(rf"[^\W{UNSPACED}]").match


def speak(text: str, language: str = "en", key: int = 0) -> str:
    """The spoken form. `key` chooses among readings, such as "oh" or "zero"; 0 is the plainest."""
    grammar = language_named(language)
    found = grammar.find_written(text)
    return spoken_text(text, found, readings(grammar, text, found, key)) if found else text


def speak_many(texts: Any, language: str = "en", keys: np.ndarray | None = None) -> pa.Array:
    """`speak` for a list or a column, with a key for each text. Nulls become empty."""
    texts = to_arrow(to_strings(texts))
    rows = matching(texts, language_named(language).clue)
    chosen = [0] * len(rows) if keys is None else keys[rows].tolist()
    pairs = zip(texts.take(rows).to_pylist(), chosen, strict=True)
    return replace_rows(texts, rows, [speak(text, language, key) for text, key in pairs])


def readings(language: Language, text: str, found: list[Found], key: int) -> list[str]:
    """A speaker reads all of an utterance's expressions in one way."""
    way = key % language.ways
    return [
        language.say(expression, language.way_after(text[max(start - 6, 0) : start], way))
        for start, _, expression in found
    ]


def spoken_text(text: str, found: list[Found], said: Iterable[str]) -> str:
    """The text with each expression as it is `said`."""
    result, at = "", 0
    for (start, stop, _), words in zip(found, said, strict=True):
        if not at and not text[:start].strip() and text != text.lower():
            words = words[0].upper() + words[1:]
        result, at = _join(_join(result, text[at:start]), words), stop
    return _join(result, text[at:])


def _join(left: str, right: str) -> str:
    touching = left[-1:].isalnum() and _is_letter(right) and _is_letter(left[-1])
    return f"{left} {right}" if touching else left + right


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    """The rows in which a pattern occurs."""
    return pc.indices_nonzero(pc.match_substring_regex(texts, pattern)).to_numpy().astype(np.int64)


def replace_rows(texts: pa.Array, rows: np.ndarray, replacements: Any) -> pa.Array:
    if not len(rows):
        return texts
    order = np.arange(len(texts))
    order[rows] = len(texts) + np.arange(len(rows))
    return pa.concat_arrays([texts, to_arrow(to_strings(replacements))]).take(order)
