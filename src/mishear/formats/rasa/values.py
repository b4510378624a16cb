"""Rasa takes words marked with a value as its synonym everywhere, which a mishearing may not be."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any

from yaml import Node

from mishear.formats.rasa.markup import parse_example
from mishear.formats.rasa.nodes import examples_in, get, nlu_blocks, text_of
from mishear.text.labels.spans import Entity, entity_type

_NUMBER = re.compile(
    r"\d|\b(zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand"
    r"|[mb]illion|first|second|third|(twen|thir|for|four|fif|six|seven|eigh|nin|nine|ten|eleven"
    r"|twelf)(teen|ty|th|teenth|tieth))\b"
)


class Values:
    """What training data says of its entities' values."""

    def __init__(self, documents: Iterable[Node]) -> None:
        self.meanings: dict[str, Any] = {}
        self.lookups: set[str] = set()
        self.patterns: dict[str, list[re.Pattern[str]]] = {}
        for block in chain.from_iterable(map(nlu_blocks, documents)):
            for _, example, _ in examples_in(block):
                with suppress(ValueError, re.error):  # A bad example was rejected on reading.
                    self._note(block, example[1:].strip())

    def safe_to_mark(self, entity: Entity) -> Entity | None:
        """Heard words that are a value themselves keep it, and another value's get no mark-up."""
        if entity.get("status") != "changed":
            return entity
        heard, value = entity["heard"].lower(), entity["value"]
        if heard in self.meanings:
            return entity if self.meanings[heard] == value else None
        patterns = self.patterns.get(entity_type(entity), ())
        if (
            heard in self.lookups
            or _NUMBER.search(heard)
            or any(it.fullmatch(heard) for it in patterns)
        ):
            return entity | {"value": None}
        if _NUMBER.search(str(value).lower()):  # No other words may stand for one amount.
            return None
        self.meanings[heard] = value
        return entity

    def _note(self, block: Node, example: str) -> None:
        if get(block, "lookup"):
            self.lookups.add(example.lower())
        elif name := get(block, "regex"):
            self.patterns.setdefault(text_of(name), []).append(re.compile(example, re.IGNORECASE))
        elif name := get(block, "synonym"):
            self.meanings |= {words.lower(): text_of(name) for words in (example, text_of(name))}
        else:
            text, entities = parse_example(example)
            for entity in entities:
                spellings = str(entity["value"]), text[entity["start"] : entity["end"]]
                self.meanings |= {words.lower(): entity["value"] for words in spellings}
