"""The documents that were read, with misheard examples."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain
from typing import Any

import pyarrow as pa
import yaml
from yaml import Node

from mishear.errors import MishearError
from mishear.formats.rasa.markup import format_example
from mishear.formats.rasa.nodes import (
    compose,
    dump,
    fields_of,
    get,
    mapping,
    merge,
    nlu_blocks,
    scalar,
    sequence,
    text_of,
)
from mishear.formats.rasa.values import Values
from mishear.formats.rows import SourceFile
from mishear.text.labels.spans import as_entities, find_column, read_lists
from mishear.text.labels.tags import TAG_COLUMNS

_LOG = logging.getLogger(__name__)

_Intent = tuple[str, str | None]
"""Its name and its block's metadata."""


def encode_rasa(tables: Iterable[pa.Table], sources: Sequence[SourceFile]) -> tuple[bytes, int]:
    """The sources' documents as one, with the rows' hypotheses as the intents' examples.

    Also how many rows were left out.
    """
    documents = list(map(compose, sources))
    values = Values(documents)
    examples: dict[_Intent, list[tuple[str, str | None]]] = {}
    unheard = 0
    for table in tables:
        for intent, example, metadata in _heard_examples(table, values):
            if example:
                examples.setdefault(intent, []).append((example, metadata))
            else:
                unheard += 1
    if unheard:
        _LOG.warning("Rasa cannot hold a row of which nothing was heard: %d left out", unheard)

    blocks = []
    for block in chain.from_iterable(map(nlu_blocks, documents)):
        name, metadata = get(block, "intent"), get(block, "metadata")
        if not name:
            blocks.append(block)
        elif heard := examples.pop((text_of(name), metadata and dump(metadata)), None):
            blocks.append(_intent_block(fields_of(block), heard))
    for (name, metadata), heard in examples.items():
        blocks.append(_intent_block({"intent": scalar(name)} | _metadata(metadata), heard))
    start = mapping({"version": scalar("3.1", '"'), "nlu": sequence([])})
    sections = fields_of(reduce(merge, documents, start))
    return dump(mapping(sections | {"nlu": sequence(blocks)})).encode(), unheard


def _heard_examples(table: pa.Table, values: Values) -> Iterator[tuple[_Intent, str, str | None]]:
    def column(name: str) -> list[Any]:
        return table[name].to_pylist() if name in table.column_names else [None] * len(table)

    tagged = (f"{name}_spans" for name in TAG_COLUMNS)
    labels = next(filter(None, (find_column(table, name) for name in ("entities", *tagged))), None)
    spans = read_lists(table[labels]) if labels else [None] * len(table)
    intents = zip(column("act"), column("intent_metadata"), strict=True)
    rows = zip(intents, column("hypothesis"), spans, column("example_metadata"), strict=True)
    for intent, text, entities, metadata in rows:
        if intent[0] is None or text is None:
            raise MishearError("Rasa's format needs an intent and a hypothesis in every row")
        marked = filter(None, map(values.safe_to_mark, as_entities(entities) or []))
        example = format_example(text, list(marked))
        yield intent, "".join(filter(_is_printable, example)), metadata


def _intent_block(fields: dict[str, Node], examples: list[tuple[str, str | None]]) -> Node:
    if not any(metadata for _, metadata in examples):
        lines = "".join(f"- {example}\n" for example, _ in examples)
        return mapping(fields | {"examples": scalar(lines, "|")})
    items = [{"text": scalar(example + "\n", "|")} | _metadata(data) for example, data in examples]
    return mapping(fields | {"examples": sequence(list(map(mapping, items)))})


def _metadata(text: str | None) -> dict[str, Node]:
    return {"metadata": yaml.compose(text, yaml.SafeLoader)} if text else {}


def _is_printable(character: str) -> bool:
    return not yaml.reader.Reader.NON_PRINTABLE.match(character) and character != "\ufeff"
