"""Learning is counting: each worker adds up its own batches, and only the sums are shuffled.

A key such as "the" is one row in each worker's table however often it was said, and tables travel
in buckets of keys, so no key is hot.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import apache_beam as beam
import polars as pl
from apache_beam.transforms.window import GlobalWindows

from mishear.corpus.aligned import Aligned, align_pairs
from mishear.corpus.counts import Counter, Sum
from mishear.corpus.settings import MIN_CALLERS
from mishear.transforms.batches import Batch, BulkyCoder, pack, unpack

ROWS_HELD = 3_000_000

beam.coders.registry.register_coder(Aligned, BulkyCoder)


class AlignPairs(beam.PTransform):
    """Batches of turns to their normalised, aligned words. By default a language is guessed."""

    def __init__(self, language: str | None = None) -> None:
        super().__init__()
        self.language = language

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        aligned = batches | "Map" >> beam.Map(_align, self.language)
        aligned.element_type = Aligned  # As a type hint, Beam would take it for any tuple.
        return aligned


class CountTable(beam.PTransform):
    """Aligned batches to partial sums of one count table, keyed by its name and a bucket."""

    def __init__(self, name: str, counter: Counter, min_callers: int = MIN_CALLERS) -> None:
        super().__init__()
        self.count = _Count(name, counter, min_callers)

    def expand(self, aligned: beam.PCollection) -> beam.PCollection:
        return aligned | "Add up" >> beam.ParDo(self.count).with_output_types(tuple[str, bytes])


class MergeCounts(beam.PTransform):
    """A tuple of `CountTable`s to the name and packed rows of each finished, pruned bucket."""

    def __init__(self, counters: Mapping[str, Counter]) -> None:
        super().__init__()
        self.counters = counters

    def expand(self, partial_sums: Any) -> beam.PCollection:
        return (
            partial_sums
            | "Join" >> beam.Flatten()
            | "By bucket" >> beam.GroupByKey()
            | "Add up" >> beam.Map(_finish, self.counters).with_output_types(tuple[str, bytes])
        )


def count_tables(aligned: beam.PCollection, counters: Mapping[str, Counter], callers: int) -> Any:
    """These tables of the whole corpus, as a side input for `unpack_counts`."""
    if not counters:
        return ()
    sums = tuple(
        aligned | f"Count {name}" >> CountTable(name, counter, callers)
        for name, counter in counters.items()
    )
    return beam.pvalue.AsIter(sums | "Merge and prune" >> MergeCounts(counters))


def unpack_counts(buckets: Iterable[tuple[str, bytes]]) -> dict[str, pl.DataFrame]:
    tables: dict[str, list[pl.DataFrame]] = {}
    for name, packed in buckets:
        tables.setdefault(name, []).append(_unpack(packed))
    return {name: pl.concat(parts, how="diagonal_relaxed") for name, parts in tables.items()}


class _Count(beam.DoFn):
    def __init__(self, name: str, counter: Counter, min_callers: int) -> None:
        self.name, self.counter, self.min_callers = name, counter, min_callers

    def start_bundle(self) -> None:
        self.sum = Sum(self.counter)

    def process(self, aligned: Any) -> Iterator[Any]:
        self.sum.add(self.counter.of(aligned, self.min_callers))
        if len(self.sum.tables[0]) > ROWS_HELD:
            yield from self._release()

    def finish_bundle(self) -> Iterator[Any]:
        if self.sum.tables:
            yield from map(GlobalWindows.windowed_value, self._release())

    def _release(self) -> list[tuple[str, bytes]]:
        total, self.sum = self.sum.total(), Sum(self.counter)
        return [(f"{self.name}/{n}", _pack(part)) for n, part in self.counter.partition(total)]


def _align(batch: Batch, language: Any) -> Any:
    return align_pairs(batch.turns, language)


def _finish(
    grouped: tuple[str, Iterable[bytes]], counters: Mapping[str, Counter]
) -> tuple[str, bytes]:
    name = grouped[0].rpartition("/")[0]
    bucket = Sum(counters[name])
    for packed in grouped[1]:
        bucket.add(_unpack(packed))
    return name, _pack(counters[name].prune(bucket.total()))


def _pack(table: pl.DataFrame) -> bytes:
    return pack(table.to_arrow())


def _unpack(packed: bytes) -> pl.DataFrame:
    return pl.DataFrame(unpack(packed))
