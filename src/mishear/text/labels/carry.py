"""Move a table's labels from its references to its hypotheses.

The labels as they came stay in columns such as `reference_entities`. Where those exist already,
as in simulated output, they are the ones that are moved.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from mishear.errors import MishearError
from mishear.text.labels.moves import Pair, align_texts
from mishear.text.labels.spans import (
    Entity,
    as_entities,
    check_entities,
    find_column,
    has_token_spans,
    read_lists,
    write_lists,
)
from mishear.text.labels.tags import (
    TAG_COLUMNS,
    as_tags,
    entities_to_spans,
    entities_to_tags,
    find_tokens,
    spans_to_entities,
    split_tokens,
    tags_to_entities,
)

LABEL_COLUMNS = ("entities", "tokens", *TAG_COLUMNS)

_ROWS_AT_ONCE = 8192


class _Labels(NamedTuple):
    """One row's labels, all as entities of the reference."""

    entities: list[Entity] | None
    tagged: dict[str, list[Entity]]
    by_token: bool
    """The entities came as lists of tokens."""


def carry_labels(table: pa.Table) -> pa.Table:
    """With `entities` and BIO tags at their places in `hypothesis`."""
    sources = _sources(table)
    if not sources:
        return table
    moved: dict[str, dict[int, Any]] = {}
    for start in range(0, len(table), _ROWS_AT_ONCE):
        for row, values in _move_rows(table.slice(start, _ROWS_AT_ONCE), sources, start):
            for name, value in values.items():
                moved.setdefault(name, {})[row] = value
    for name, changes in moved.items():
        before = pa.nulls(len(table))
        if name in sources:
            before = table[sources[name]]
            table = _put(table, f"reference_{name}", before)
        after = [changes.get(row, old or None) for row, old in enumerate(read_lists(before))]
        table = _put(table, name, write_lists(after, _usual_type(name, before.type)))
    return table


def label_faults(table: pa.Table) -> dict[int, str]:
    """Why each row's labels could not be carried."""
    sources, faults = _sources(table), {}
    texts = _texts(table, "reference") if sources else []
    for row, (values, text) in enumerate(zip(_rows(table, sources), texts, strict=True)):
        try:
            _read(values, text)
        except ValueError as error:
            faults[row] = str(error)
    return faults


def _sources(table: pa.Table) -> dict[str, str]:
    """The column that holds each kind of label, as it applies to the reference."""
    found = {
        name: column
        for name in LABEL_COLUMNS
        if (column := find_column(table, f"reference_{name}") or find_column(table, name))
        and not pa.types.is_primitive(table[column].type)
    }
    return found if found.keys() - {"tokens"} else {}


def _usual_type(name: str, source: pa.DataType) -> pa.DataType:
    """The type that a moved column has when its lists are not all empty."""
    if name != "entities" and name in LABEL_COLUMNS:
        return pa.list_(pa.string())
    fields = {"start": pa.int64(), "end": pa.int64(), "entity": pa.string()}
    if pa.types.is_struct(item := getattr(source, "value_type", source)):
        fields = {field.name: field.type for field in item}
    return pa.list_(pa.struct(fields | dict.fromkeys(("value", "heard", "status"), pa.string())))


def _move_rows(
    batch: pa.Table, sources: dict[str, str], start: int
) -> Iterator[tuple[int, dict[str, Any]]]:
    """The new values of each row that has labels."""
    said, heard = _texts(batch, "reference"), _texts(batch, "hypothesis")
    labelled = {}
    for row, values in enumerate(_rows(batch, sources)):
        try:
            labels = _read(values, said[row])
        except ValueError as error:
            raise MishearError(f"row {start + row + 1}: {error}") from None
        if labels.entities is not None or labels.tagged:
            labelled[row] = labels, values
    pairs = align_texts([said[row] for row in labelled], [heard[row] for row in labelled])
    for row, pair in zip(labelled, pairs, strict=True):
        yield start + row, _move(*labelled[row], pair)


def _texts(table: pa.Table, name: str) -> list[str]:
    texts = table[name].to_pylist() if name in table.column_names else [""] * len(table)
    return [text or "" for text in texts]


def _rows(table: pa.Table, sources: dict[str, str]) -> Iterator[dict[str, Any]]:
    columns = [read_lists(table[column]) for column in sources.values()]
    return (dict(zip(sources, values, strict=True)) for values in zip(*columns, strict=True))


def _read(values: dict[str, Any], text: str) -> _Labels:
    entities = as_entities(values.get("entities"))
    by_token = entities is None and has_token_spans(values.get("entities"))
    if by_token:
        if not _tokens(values):
            raise ValueError("entities with a span need tokens, or else a start and an end")
        entities = spans_to_entities(values["entities"], find_tokens(text, _tokens(values)))
    elif entities:
        check_entities(entities, text)
    elif isinstance(written := values.get("entities"), str) and written.startswith("[{"):
        raise ValueError("the entities are not valid JSON")
    tagged = {}
    for name, value in values.items():
        if name in TAG_COLUMNS and (tags := as_tags(value, name)):
            tagged[name] = tags_to_entities(tags, find_tokens(text, _tokens(values)))
    return _Labels(entities, tagged, by_token)


def _move(labels: _Labels, values: dict[str, Any], pair: Pair) -> dict[str, Any]:
    """The row's new values."""
    text = pair.heard.text
    tagged = {name: pair.move(spans) for name, spans in labels.tagged.items()}
    moved: dict[str, Any] = {}
    if labels.entities is not None:
        moved["entities"] = pair.move(labels.entities)
    if tagged or labels.by_token:
        spans = [span for spans in tagged.values() for span in spans]
        spans += moved["entities"] if labels.by_token else []
        tokens = split_tokens(text, spans) if _tokens(values) else find_tokens(text, None)
        if _tokens(values):
            moved["tokens"] = _like(values["tokens"], [text[start:end] for start, end in tokens])
        if labels.by_token:
            moved["entities"] = entities_to_spans(moved["entities"], tokens)
        for name, spans in tagged.items():
            tags = entities_to_tags(spans, tokens, as_tags(values[name], name) or [])
            moved[name] = _like(values[name], tags)
            moved[f"{name}_spans"] = spans  # Tags alone cannot show a true value or a loss.
    return moved


def _tokens(values: dict[str, Any]) -> list[str] | None:
    tokens = values.get("tokens")
    if not isinstance(tokens, list):
        return tokens.split() if isinstance(tokens, str) else None
    return [it.get("surface", it) if isinstance(it, dict) else it for it in tokens]


def _like(original: Any, items: list[str]) -> Any:
    if isinstance(original, str):
        return " ".join(items)
    if isinstance(original[0], dict):
        return [{"surface": item, "id": place} for place, item in enumerate(items)]
    return items


def _put(table: pa.Table, name: str, column: Any) -> pa.Table:
    if existing := find_column(table, name):
        return table.set_column(table.column_names.index(existing), existing, column)
    return table.append_column(name, column)
