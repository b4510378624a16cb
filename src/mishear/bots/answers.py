"""What a bot answered, whatever type it came as."""

import copy
import math
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from enum import Enum
from typing import Any

from mishear.text.labels.spans import as_entities, entity_type

Slots = dict[str, list[str]]
"""Each filled slot's values. Most slots have one."""

_FIELDS = frozenset(["intent", "slots", "entities"])


@dataclass(frozen=True)
class Answer:
    value: Any = None
    """The intent, or all but the slots of an answer that names none."""
    slots: Slots | None = None
    """None if the answer says nothing of slots."""
    error: str | None = None
    """Why there is no answer."""

    @property
    def intent(self) -> str:
        return as_text(self.value)

    def same_intent(self, other: "Answer") -> bool:
        if self.error or other.error:
            return False
        try:
            return bool(self.value == other.value)
        except Exception:  # An object that holds an array has no plain equality.
            return self.intent == other.intent

    def __str__(self) -> str:
        slots = [
            f"{name}={value}" for name, values in (self.slots or {}).items() for value in values
        ]
        return self.error or self.intent + (f"({', '.join(slots)})" if slots else "")


def read_answer(returned: Any, text: str) -> Answer:
    """A copy of what the bot returned for `text`, which later calls cannot alter."""
    if isinstance(returned, Iterator):
        returned = list(returned)
    if hasattr(returned, "intent"):
        returned = {name: getattr(returned, name) for name in _FIELDS if hasattr(returned, name)}
    if not isinstance(returned, Mapping) or _FIELDS.isdisjoint(returned):
        return Answer(_snapshot(returned))
    others = {key: value for key, value in returned.items() if key not in _FIELDS}
    intent = _snapshot(returned.get("intent", others or None))
    if "intent" in returned and isinstance(intent, dict):
        intent = intent.get("name", intent)  # Rasa's has a confidence, which any mishearing moves.
    if "slots" not in returned and "entities" not in returned:
        return Answer(intent)
    slots = returned.get("slots", returned.get("entities"))
    return Answer(intent, read_slots(_snapshot(_attributes(slots)), text))


def read_slots(given: Any, text: str) -> Slots:
    """From a dict of values, or a list of pairs or of entities with values or spans in `text`."""
    if not isinstance(given, Mapping | list | tuple | None):
        raise ValueError(f"slots must be a dict or a list of entities, not {given!r:.40}")
    items = given.items() if isinstance(given, Mapping) else as_entities(given) or given or ()
    slots: Slots = {}
    spans = set()
    for item in items:
        name, values = _entity(item, text) if isinstance(item, Mapping) else item
        if isinstance(item, Mapping) and item.get("start") is not None:
            if (span := (name, item["start"], item.get("end"))) in spans:
                continue  # Each of Rasa's extractors reports the same entity again.
            spans.add(span)
        for value in values if isinstance(values, list | tuple) else [values]:
            if isinstance(value, Mapping):
                value = value.get("value", value)
            if value is not None and (written := as_text(value).strip()):
                slots.setdefault(str(name), []).append(written)
    return slots


def as_text(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _entity(entity: Mapping[str, Any], text: str) -> tuple[str, Any]:
    name = entity_type({"slot": entity.get("name"), **entity})
    if entity.get("value") is None and entity.get("start") is not None:
        return name, text[entity["start"] : entity["end"]]
    return name, entity.get("value", entity.get("text"))


def _attributes(slots: Any) -> Any:
    """Slots and entities may be dataclasses or Pydantic models."""
    if isinstance(slots, list):
        return list(map(_attributes, slots))
    return slots if isinstance(slots, Mapping) else getattr(slots, "__dict__", slots)


def _snapshot(value: Any) -> Any:
    """A deep copy, in types whose equality goes by content."""
    match value:
        case Enum():
            return value.value if isinstance(value.value, str) else value.name
        case _ if hasattr(value, "tolist"):
            return _snapshot(value.tolist())
        case float() if math.isnan(value):
            return None
        case Mapping():
            return {key: _snapshot(value[key]) for key in sorted(value, key=str)}
        case Set():
            return sorted(map(_snapshot, value), key=str)
        case list() | tuple():
            return [_snapshot(item) for item in value]
        case _ if callable(value):  # A router's handler.
            return getattr(value, "__qualname__", value)
        case _ if type(value).__eq__ is object.__eq__:
            fields = getattr(value, "__dict__", None)
            return value if fields is None else {type(value).__name__: _snapshot(fields)}
    return copy.deepcopy(value)
