"""Count tables: frames whose columns are all keys but `count`. They merge by addition."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from mishear.compiled.lookup import number_keys
from mishear.corpus.aligned import Aligned
from mishear.corpus.privacy import Privacy, hide_addresses

BUCKETS = 8
"""A table is merged in this many parts, so no worker holds all of it before pruning."""

ROWS_PER_BUCKET = 40_000
"""What pruning keeps, which bounds the model whatever the size of the corpus."""

BYTES_BEFORE_MERGING = 50_000_000


@dataclass(frozen=True)
class Counter:
    """How one count table is made, and where it holds wording, which the privacy rule masks."""

    count: Callable[[Aligned], pl.DataFrame]
    runs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Columns of word ids that form runs of up to three words, each run under a name.

    Withheld words become WITHHELD_ID, and a column of that name says whether the run is common.
    """
    withhold: Callable[[pl.DataFrame, Privacy], pl.DataFrame] | None = None
    """Applies the rule to a table that holds wording as text."""
    stored: bool = False
    """A model keeps the table under its name, so a base model's rows are added to the new ones."""

    def of(self, batch: Aligned, min_callers: int) -> pl.DataFrame:
        return self.count(batch if min_callers == 1 else hide_addresses(batch))

    def merge(self, tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
        return merge(tables)

    def partition(self, table: pl.DataFrame) -> list[tuple[int, pl.DataFrame]]:
        """Split into buckets, by another hash than `merge` indexes them with."""
        buckets = (self.keys(table).hash_rows(2).to_numpy() % BUCKETS).astype(np.uint8)
        return [(bucket, table.filter(buckets == bucket)) for bucket in range(BUCKETS)]

    def keys(self, table: pl.DataFrame) -> pl.DataFrame:
        """What decides each row's bucket."""
        return table.drop("count")

    def prune(self, bucket: pl.DataFrame) -> pl.DataFrame:
        """The commonest rows of a fully merged bucket."""
        return commonest(bucket, ROWS_PER_BUCKET)

    def masked(self, table: pl.DataFrame, privacy: Privacy) -> pl.DataFrame:
        """The table as a block may see it."""
        flags = {flag: privacy.is_common(table.select(run)) for flag, run in self.runs.items()}
        for run in self.runs.values():
            table = table.with_columns(privacy.mask_ids(table.select(run)))
        table = table.with_columns(pl.Series(flag, common) for flag, common in flags.items())
        if self.withhold and not privacy.public:
            table = self.withhold(table, privacy)
        return merge([table])


class Sum:
    """A running total. It merges whenever it has doubled, so time and memory stay linear."""

    def __init__(self, counter: Counter) -> None:
        self._counter = counter
        self.tables: list[pl.DataFrame] = []

    def add(self, table: pl.DataFrame) -> None:
        self.tables.append(table)
        merged, *added = (table.estimated_size() for table in self.tables)
        if sum(added) > max(merged, BYTES_BEFORE_MERGING):
            self.tables = [self.total()]

    def total(self) -> pl.DataFrame:
        return self._counter.merge(self.tables)


def tally(rows: pl.DataFrame) -> pl.DataFrame:
    """How often each distinct row occurs."""
    return merge([rows.with_columns(count=np.ones(rows.height, np.int64))])


def merge(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Rows are told apart by 64-bit hashes, as words are. Each stands where its last copy did."""
    joined = pl.concat(tables, how="diagonal_relaxed", rechunk=False)
    keys, counts = joined.drop("count"), joined["count"]
    rows, sums = count_keys(keys.hash_rows().to_numpy().view(np.int64), counts.to_numpy())
    return keys[rows].with_columns(count=pl.Series(sums).cast(counts.dtype))


def merge_bounded(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """With no more rows than pruning leaves of one corpus."""
    return commonest(merge(tables), BUCKETS * ROWS_PER_BUCKET)


def count_keys(keys: np.ndarray, counts: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The last place of each distinct, well-mixed key, and the sum of its counts."""
    rows, which = number_keys(keys)
    return rows, np.bincount(which, counts)


def subtract(table: pl.DataFrame, part: pl.DataFrame) -> pl.DataFrame:
    """What the rest of a corpus counted, given a part's counts. In the table's order."""
    negated = part.select(table.columns).with_columns(-pl.col("count"))
    return merge([negated, table]).filter(pl.col("count") > 0)


def commonest(table: pl.DataFrame, rows: int) -> pl.DataFrame:
    if table.height <= rows:
        return table
    # Ties go by hash: by key, every rare word late in the alphabet would be lost.
    return table.top_k(rows, by=["count", table.select(_keys(table)).hash_rows(1)])


def ordered(table: pl.DataFrame) -> pl.DataFrame:
    """In one order, however the table was merged."""
    return table.sort(_keys(table))


def _keys(table: pl.DataFrame) -> list[str]:
    return [name for name in table.columns if name != "count"]
