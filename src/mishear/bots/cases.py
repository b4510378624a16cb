"""What callers say, and what the bot should make of it."""

import ast
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from mishear.bots.answers import Answer, Slots, as_text, read_slots
from mishear.bots.slots import compare_slots, fits_label
from mishear.errors import MishearError
from mishear.text.labels.spans import as_entities, check_entities
from mishear.text.labels.tags import TAG_COLUMNS, as_tags, find_tokens, tags_to_entities

_TEXT = ("reference", "text")
_CONTEXT = ("condition", "task", "system_act")


@dataclass(frozen=True)
class Case:
    id: str
    text: str
    language: str
    intent: str | None
    slots: Slots
    context: dict[str, Any]
    """Keywords for `Simulator.hear`."""

    def accepts(self, answer: Answer) -> bool:
        """Whether an answer agrees with the labels. A bot of intents alone needs no slots."""
        if answer.error or (self.intent or answer.intent).casefold() != answer.intent.casefold():
            return False
        if answer.slots is None:
            return True
        outcomes = compare_slots(self.slots, answer.slots, self.language, fits_label)
        return set(outcomes.values()) <= {"right", "invented"}

    @property
    def labels(self) -> str:
        return str(Answer(self.intent or "any intent", self.slots))


def read_cases(rows: Iterable[str | Mapping[str, Any]], language: str) -> list[Case]:
    """From sentences, or from rows with a `reference` or `text`, and any labels."""
    cases = []
    for number, given in enumerate(rows, 1):
        fields = given if isinstance(given, Mapping) else {"text": given}
        row = {name.lower(): value for name, value in fields.items()}
        row = {name: value for name, value in row.items() if name in _TEXT or _is_given(value)}
        name = str(row.get("id", number))
        try:
            cases.append(_case(name, row, language))
        except (ValueError, TypeError, KeyError) as error:
            raise MishearError(f"case {name}: {error}") from None
    if not cases:
        raise MishearError("there are no cases")
    return cases


def _is_given(value: Any) -> bool:
    """Tables leave a cell empty with None, NaN or no text."""
    if isinstance(value, float):
        return not math.isnan(value)
    return value is not None and not (isinstance(value, str) and not value)


def _case(name: str, row: dict[str, Any], language: str) -> Case:
    text, intent = row.get("reference", row.get("text")), row.get("intent", row.get("act"))
    if not isinstance(text, str):
        raise ValueError("it has no text")
    context = {key: row[key] for key in _CONTEXT if key in row}
    label = None if intent is None else as_text(intent)
    return Case(name, text, language, label, _slots(row, text), context)


def _slots(row: dict[str, Any], text: str) -> Slots:
    """From BIO tags, a dict of `slots`, or `entities`."""
    for column in TAG_COLUMNS:
        if tags := as_tags(_decoded(row, column), column):
            tokens = _decoded(row, "tokens")
            bounds = find_tokens(text, tokens.split() if isinstance(tokens, str) else tokens)
            return read_slots(tags_to_entities(tags, bounds), text)
    given = _decoded(row, "slots") or _decoded(row, "entities")
    spans = [entity for entity in as_entities(given) or () if entity.get("value") is None]
    check_entities(spans, text)
    return read_slots(given, text)


def _decoded(row: dict[str, Any], column: str) -> Any:
    """A CSV cell holds a list or a dict as JSON, or as pandas prints it."""
    value = row.get(column)
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            try:
                return parse(value.strip())
            except (ValueError, SyntaxError):
                continue
    return value
