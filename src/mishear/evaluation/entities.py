"""The entities and slot values in turns, and whether they were heard."""

import re

import polars as pl
import pyarrow as pa

from mishear.evaluation.alignment import folded
from mishear.simulation.columns import put
from mishear.text.acts import parse_act
from mishear.text.labels import carry_labels, label_faults
from mishear.text.labels.spans import as_entities, entity_type, read_lists

_SPANS = pa.large_list(pa.struct({"start": pa.int64(), "end": pa.int64(), "entity": pa.string()}))


def reference_spans(table: pa.Table) -> pl.Series:
    """Each turn's entities, whether it has them as spans or as tags. Faulty labels give none."""
    spans: list[list] = [[] for _ in range(len(table))]
    sound = sorted(set(range(len(table))) - label_faults(table).keys())
    turns = table.take(pa.array(sound, pa.int64()))
    unmoved = carry_labels(put(turns, "hypothesis", turns["reference"]))
    for name in unmoved.column_names:
        if name.lower() == "entities" or name.endswith("_spans"):
            for row, entities in zip(sound, read_lists(unmoved[name]), strict=True):
                spans[row] = spans[row] or [
                    {"start": it["start"], "end": it["end"], "entity": entity_type(it)}
                    for it in as_entities(entities) or []
                ]
    return pl.Series(pa.array(spans, _SPANS))


def mentions(turns: pl.DataFrame) -> pl.DataFrame:
    """A row for each entity, or else each slot value that was said.

    It has the turn's columns, the `entity`'s type, the words of its `value`, and `kept`.
    """
    turns = turns.with_columns(entities=_spans_or_slots(turns))
    turns = turns.filter(pl.col("entities").list.len() > 0)
    moved = carry_labels(turns.select("reference", "hypothesis", "entities").to_arrow())
    statuses = [[it["status"] for it in row] for row in moved["entities"].to_pylist()]
    found = turns.with_columns(status=pl.Series(statuses, dtype=pl.List(pl.String)))
    found = found.explode("entities", "status").unnest("entities")
    value = pl.col("reference").str.slice("start", pl.col("end") - pl.col("start"))
    return found.with_columns(value=value, kept=pl.col("status") == "kept")


def holds(text: pl.Expr, phrase: pl.Expr) -> pl.Expr:
    padded = [pl.format(" {} ", folded(part)) for part in (text, phrase)]
    return padded[0].str.contains(padded[1], literal=True)


def _spans_or_slots(turns: pl.DataFrame) -> pl.Series:
    rows = turns.select("entities", "act", "reference").rows()
    return pl.Series(pa.array([spans or _slots(act, said) for spans, act, said in rows], _SPANS))


def _slots(act: str | None, reference: str) -> list[dict]:
    items = (item for part in parse_act(act) for item in part.items) if act else ()
    return [
        {"start": said.start(), "end": said.end(), "entity": slot}
        for slot, value in items
        if value and (said := re.search(rf"(?i)\b{re.escape(value)}\b", reference))
    ]
