"""Entities: `{"start": 2, "end": 7, "entity": "food"}`, or spaCy's `[2, 7, "food"]`."""

import ast
import json
from contextlib import suppress
from typing import Any

import pyarrow as pa

Entity = dict[str, Any]


def find_column(table: pa.Table, name: str) -> str | None:
    return next((column for column in table.column_names if column.lower() == name), None)


def read_lists(column: pa.ChunkedArray) -> list[Any]:
    """The values, with lists that a CSV cell holds as JSON, or as pandas prints them, decoded."""
    decode = json.loads if isinstance(column.type, pa.JsonType) else _decode
    return [decode(value) if isinstance(value, str) else value for value in column.to_pylist()]


def write_lists(values: list[Any], usual: pa.DataType) -> pa.Array:
    """A batch of empty lists gets the `usual` type, so that it joins with other batches."""
    try:
        return pa.array(values, usual if all(it in (None, []) for it in values) else None)
    except pa.ArrowException:  # No one type holds them all.
        texts = [None if it is None else json.dumps(it, ensure_ascii=False) for it in values]
        return pa.json_(pa.large_string()).wrap_array(pa.array(texts, pa.large_string()))


def as_entities(value: Any) -> list[Entity] | None:
    """None for a value that holds no character spans, such as a list of names."""
    if not isinstance(value, list):
        return None
    entities = [
        dict(zip(("start", "end", "entity"), item, strict=True)) if _is_triple(item) else item
        for item in value
    ]
    spans = all(isinstance(it, dict) and {"start", "end"} <= it.keys() for it in entities)
    return entities if spans else None


def has_token_spans(value: Any) -> bool:
    """Whether a value is a list such as `[{"span": [4, 5], "type": "place"}]`."""
    return isinstance(value, list) and all(
        isinstance(it, dict) and isinstance(it.get("span"), list) for it in value
    )


def check_entities(entities: list[Entity], text: str) -> None:
    for entity in entities:
        start, end = entity["start"], entity["end"]
        if not (type(start) is type(end) is int and 0 <= start <= end <= len(text)):
            raise ValueError(
                f"an entity from {start!r} to {end!r} is not within "
                f"the reference's {len(text)} characters"
            )


def entity_type(entity: Entity) -> str:
    names = (entity.get(key) for key in ("entity", "label", "type", "slot"))
    return str(next((name for name in names if name is not None), "entity"))


def _is_triple(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 3 and isinstance(item[0], int)


def _decode(text: str) -> Any:
    if text.lstrip().startswith("["):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(text.strip())
    return text
