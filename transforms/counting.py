"""Learning is counting: each worker adds up its own batches, and only the sums are shuffled.

A key such as "the" is one row in each worker's table however often it was said, and tables travel
in buckets of keys, so no key is hot.
"""

import io
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import apache_beam as beam
import polars as pl
from apache_beam.transforms.window import GlobalWindows

from mishear.corpus import counts
from mishear.corpus.aligned import Aligned, align_pairs
from mishear.transforms.batches import Batch, BulkyCoder
from mishear.transforms.watch import Watch, watch_of

ROWS_BEFORE_MERGING = 500_000
ROWS_HELD = 3_000_000

beam.coders.registry.register_coder(Aligned, BulkyCoder)


class AlignPairs(beam.PTransform):
    """Batches of turns to their normalised, aligned words."""

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        aligned = batches | "Map" >> beam.Map(_align, watch_of(batches.pipeline))
        aligned.element_type = Aligned  # As a type hint, Beam would take it for any tuple.
        return aligned


class CountTable(beam.PTransform):
    """Aligned batches to partial sums of one count table, keyed by its name and a bucket."""

    def __init__(self, name: str, counter: Callable[[Aligned], pl.DataFrame]) -> None:
        super().__init__()
        self.name, self.counter = name, counter

    def expand(self, aligned: beam.PCollection) -> beam.PCollection:
        count = _Count(self.name, self.counter, watch_of(aligned.pipeline))
        return aligned | "Add up" >> beam.ParDo(count).with_output_types(tuple[str, bytes])


class MergeCounts(beam.PTransform):
    """A tuple of `CountTable`s to the name and packed rows of each finished, pruned bucket."""

    def expand(self, partial_sums: Any) -> beam.PCollection:
        watch = watch_of(partial_sums[0].pipeline)
        return (
            partial_sums
            | "Join" >> beam.Flatten()
            | "By bucket" >> beam.GroupByKey()
            | "Add up" >> beam.Map(_finish, watch).with_output_types(tuple[str, bytes])
        )


def unpack_counts(buckets: Iterable[tuple[str, bytes]]) -> dict[str, pl.DataFrame]:
    tables: dict[str, list[pl.DataFrame]] = {}
    for name, packed in buckets:
        tables.setdefault(name, []).append(pl.read_ipc(packed))
    return {name: pl.concat(parts) for name, parts in tables.items()}


class _Sum:
    """Merges whenever its rows have doubled, which keeps both time and memory linear."""

    def __init__(self) -> None:
        self.tables: list[pl.DataFrame] = []

    def add(self, table: pl.DataFrame) -> None:
        self.tables.append(table)
        if sum(map(len, self.tables[1:])) > max(len(self.tables[0]), ROWS_BEFORE_MERGING):
            self.tables = [self.total()]

    def total(self) -> pl.DataFrame:
        return counts.merge(self.tables)


class _Count(beam.DoFn):
    def __init__(self, name: str, counter: Callable[[Aligned], pl.DataFrame], watch: Watch) -> None:
        self.name, self.counter, self.watch = name, counter, watch

    def start_bundle(self) -> None:
        self.sum = _Sum()

    def process(self, aligned: Any) -> Iterator[Any]:
        with self.watch.working():
            self.sum.add(self.counter(aligned))
        if len(self.sum.tables[0]) > ROWS_HELD:
            yield from self._release()

    def finish_bundle(self) -> Iterator[Any]:
        if self.sum.tables:
            yield from map(GlobalWindows.windowed_value, self._release())

    def _release(self) -> list[tuple[str, bytes]]:
        with self.watch.working():
            total, self.sum = self.sum.total(), _Sum()
            return [(f"{self.name}/{n}", _pack(bucket)) for n, bucket in counts.partition(total)]


def _align(batch: Batch, watch: Watch) -> Any:
    with watch.working():
        return align_pairs(batch.turns)


def _finish(grouped: tuple[str, Iterable[bytes]], watch: Watch) -> tuple[str, bytes]:
    key, partial_sums = grouped
    with watch.working():
        bucket = _Sum()
        for packed in partial_sums:
            bucket.add(pl.read_ipc(packed))
        return key.rpartition("/")[0], _pack(counts.prune(bucket.total()))


def _pack(table: pl.DataFrame) -> bytes:
    packed = io.BytesIO()
    table.write_ipc(packed, compression="lz4")
    return packed.getvalue()
