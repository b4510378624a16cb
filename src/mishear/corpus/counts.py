"""Count tables: frames whose columns are all keys but `count`. They merge by addition."""

from collections.abc import Iterable

import polars as pl

BUCKETS = 8
"""A table is merged in this many parts, so no worker holds all of it before pruning."""

ROWS_PER_BUCKET = 40_000
"""What pruning keeps, which bounds the model whatever the size of the corpus."""


def tally(rows: pl.DataFrame) -> pl.DataFrame:
    """How often each distinct row occurs."""
    return rows.group_by(rows.columns).agg(pl.len().cast(pl.Int64).alias("count"))


def merge(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    joined = pl.concat(tables, rechunk=False)
    return joined.group_by(_keys(joined)).agg(pl.col("count").sum())


def partition(table: pl.DataFrame) -> list[tuple[int, pl.DataFrame]]:
    """Split by key into buckets. An empty table gives one empty part, which keeps its columns."""
    buckets = table.with_columns(_bucket=table.select(_keys(table)).hash_rows() % BUCKETS)
    parts = buckets.partition_by("_bucket", as_dict=True, include_key=False)
    return [(int(bucket), part) for (bucket,), part in parts.items()] or [(0, table)]


def prune(table: pl.DataFrame) -> pl.DataFrame:
    """The commonest rows of a fully merged bucket."""
    if table.height <= ROWS_PER_BUCKET:
        return table
    # Ties go by hash: by key, every rare word late in the alphabet would be lost.
    return table.top_k(ROWS_PER_BUCKET, by=["count", table.select(_keys(table)).hash_rows(1)])


def ordered(table: pl.DataFrame) -> pl.DataFrame:
    """In one order, however the table was merged."""
    return table.sort(_keys(table))


def _keys(table: pl.DataFrame) -> list[str]:
    return [name for name in table.columns if name != "count"]
