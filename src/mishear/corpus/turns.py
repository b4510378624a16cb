"""The bounded sample that blocks are fitted on. It depends on what the turns hold, and no more.

Ids would bring the order of rows into it, as readers number rows that have none. Without them,
equal turns such as "yes" have to be counted, so that each gets its share of the sample.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.compiled.random import uniform
from mishear.corpus import sample
from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import Counter

_ALONE = 8  # How many times less likely a turn is to be chosen alone than with its dialogue.
_SPARE = 4  # A bucket holds about an eighth of the sample, and keeps this part of a whole one.


def count_turns(batch: Aligned) -> pl.DataFrame:
    """Each turn with a `key` for its content, its `place` in the draw from 0 to 1, and its `cost`.

    A turn with a dialogue or a list is `distinctive`: its few copies go in or out together.
    """
    turns = pl.DataFrame(batch.turns.select(_fields(batch.turns.column_names)))
    key = np.zeros(turns.height, np.int64)
    for column in turns:
        hashes = column.hash(sample.FIELDS.index(column.name)).to_numpy().view(np.int64)
        key += hashes * column.is_not_null().to_numpy()
    alone, dialogue = uniform(key, 0), sample.column_hashes(batch.turns, "dialogue")
    # Some turns get in without their dialogues, or a few long ones would fill the sample.
    together = np.minimum(uniform(dialogue, 0) * (1 - 1e-9) + alone * 1e-9, _ALONE * alone)
    listed = turns["nbest"].is_not_null().to_numpy() if "nbest" in turns.columns else False
    return turns.with_columns(
        key=key,
        place=np.where(dialogue != 0, together, alone),
        cost=sample.costs(batch.turns),
        distinctive=(dialogue != 0) | listed,
        count=pl.lit(1, pl.Int64),
    )


@dataclass(frozen=True)
class TurnCounter(Counter):
    """Keeps only the turns that can still get into the sample."""

    def merge(self, tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
        turns = pl.concat(tables, how="diagonal_relaxed", rechunk=False)
        turns = turns.with_columns(pl.sum("count").over("key"))
        turns = turns.filter(pl.col("key").is_first_distinct())
        # Any other turn may yet turn out to be common.
        chosen = _first(turns.filter("distinctive"), sample.SAMPLE_BYTES)
        return pl.concat([chosen, turns.filter(~pl.col("distinctive"))])

    def keys(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.select("key")

    def prune(self, bucket: pl.DataFrame) -> pl.DataFrame:
        return _first(bucket, sample.SAMPLE_BYTES // _SPARE)


def draw_sample(turns: pl.DataFrame) -> pa.Table:
    """From a `TurnCounter`'s table: the same share of every turn's copies, as large as will fit."""
    count, place, cost = (turns[name].to_numpy() for name in ("count", "place", "cost"))
    distinctive = turns["distinctive"].to_numpy()

    def copies(share: float) -> np.ndarray:
        spread = np.ceil(count * share - place).astype(np.int64)
        return np.where(distinctive, count * (place < share), spread)

    low, high = 0.0, 1.0
    for _ in range(60 if count @ cost > sample.SAMPLE_BYTES else 0):
        middle = (low + high) / 2
        low, high = (middle, high) if copies(middle) @ cost < sample.SAMPLE_BYTES else (low, middle)
    rows = np.repeat(np.arange(turns.height), copies(high))
    return _shuffled(turns.select(_fields(turns.columns))[rows]).to_arrow()


def _first(turns: pl.DataFrame, budget: int) -> pl.DataFrame:
    """Those whose first copies are drawn first."""
    drawn_at = pl.col("place") / pl.when("distinctive").then(1).otherwise("count")
    order = turns.select(pl.arg_sort_by(drawn_at, "key")).to_series()
    cost = turns["cost"].gather(order)
    return turns[order.filter(cost.cum_sum() - cost < budget)]


def _shuffled(turns: pl.DataFrame) -> pl.DataFrame:
    """By content. A dialogue's turns stay together, and in order where they have a `turn`."""
    content = turns.hash_rows()
    if "dialogue" not in turns.columns:
        return turns.sort(content)
    dialogue = pl.col("dialogue")
    group = pl.when(dialogue.is_null()).then(content).otherwise(dialogue.hash())
    return turns.sort(group, *{"turn"} & set(turns.columns), content)


def _fields(columns: list[str]) -> list[str]:
    return [name for name in sample.FIELDS if name in columns]
