"""Entities inside a Rasa example: `[text](entity)` and `[text]{"entity": "...", ...}`."""

import json
import re
from itertools import groupby

from mishear.text.labels.spans import Entity, entity_type

_ANNOTATION = re.compile(r"\[([^\[\]]+)\](?:\(([^:)]+)(?::([^)]+))?\)|(\{[^}]*\}|\[\s*\{[^\]]*\]))")
_ATTRIBUTES = ("entity", "value", "role", "group")


def parse_example(example: str) -> tuple[str, list[Entity]]:
    """The plain text, and its entities with their character spans."""
    text, entities, at = "", [], 0
    for match in _ANNOTATION.finditer(example):
        words, name, value, encoded = match.groups()
        text += example[at : match.start()]
        labels = _decode(encoded) if encoded else [{"entity": name, "value": value or words}]
        for label in labels:
            entities.append({"start": len(text), "end": len(text + words), "value": words} | label)
        text, at = text + words, match.end()
    return text + example[at:], entities


def format_example(text: str, entities: list[Entity]) -> str:
    """Mark-up cannot show a span that is empty, or that overlaps an earlier one in part."""
    spans = sorted((it for it in entities if it["start"] < it["end"]), key=_bounds)
    example, at = "", 0
    for (start, end), labels in groupby(spans, _bounds):
        if start >= at:
            words = _unbracketed(text[start:end])
            example += f"{_unbracketed(text[at:start])}[{words}]{_annotation(words, list(labels))}"
            at = end
    rest = _unbracketed(text[at:]) if spans or _ANNOTATION.search(text) else text
    return " ".join((example + rest).split())


def _decode(encoded: str) -> list[Entity]:
    try:
        labels = json.loads(encoded)
    except ValueError:
        raise ValueError(f"the entity {encoded} is not valid JSON") from None
    labels = labels if isinstance(labels, list) else [labels]
    if not all(isinstance(label, dict) and "entity" in label for label in labels):
        raise ValueError(f'the entity {encoded} has no "entity" key')
    return labels


def _annotation(words: str, entities: list[Entity]) -> str:
    labels = []
    for entity in entities:
        label = entity | {"entity": entity_type(entity)}
        if label.get("value") == words:
            del label["value"]
        labels.append({key: label[key] for key in _ATTRIBUTES if label.get(key) is not None})
    if len(labels) == 1 and len(labels[0]) == 1 and re.fullmatch(r"[^:)]+", labels[0]["entity"]):
        return f"({labels[0]['entity']})"
    encoded = [json.dumps(label, ensure_ascii=False) for label in labels]
    # Rasa ends an annotation at the first closing bracket, even inside a string.
    safe = [it[:-1].replace("}", r"\u007d").replace("]", r"\u005d") + "}" for it in encoded]
    return safe[0] if len(safe) == 1 else f"[{', '.join(safe)}]"


def _bounds(entity: Entity) -> tuple[int, int]:
    return entity["start"], entity["end"]


def _unbracketed(text: str) -> str:
    """Rasa has no escape for square brackets, so `[noise]` beside mark-up becomes `<noise>`."""
    return text.replace("[", "<").replace("]", ">")
