"""The elements of every pipeline are batches of rows: Beam's cost per element is too high."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import apache_beam as beam
import pyarrow as pa

from mishear.progress import Progress, progress_of


@dataclass(frozen=True)
class Batch:
    order: int
    """Unique in its collection. Output is written in this order."""
    turns: pa.Table
    origins: Any = None
    """For a batch made of a pipeline's own rows, what is needed to give rows back."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickle would store all of a slice's parent.
        return _unpack_batch, (self.order, pack(self.turns), self.origins)


class BulkyCoder(beam.coders.Coder):
    """Pickle. Beam's own coder would also pickle a sample of elements just to report their size."""

    def encode(self, value: Any) -> bytes:
        return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)

    def decode(self, encoded: bytes) -> Any:
        return pickle.loads(encoded)

    def estimate_size(self, value: Any) -> int:
        return value.turns.get_total_buffer_size() if isinstance(value, Batch) else 0


beam.coders.registry.register_coder(Batch, BulkyCoder)


def place_within(order: int, number: int) -> int:
    """The order of the numbered parts into which something of this order is cut."""
    return order << 32 | number


def pack(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def unpack(packed: bytes) -> pa.Table:
    return pa.ipc.open_stream(packed).read_all()


def _unpack_batch(order: int, packed: bytes, origins: Any) -> Batch:
    return Batch(order, unpack(packed), origins)


@dataclass
class RunJobs(beam.PTransform):
    """Deal small descriptions of work among the workers. Only these are shuffled, never rows.

    Gives what `work(order, job)` yields: `batches`, and any other `outputs` by their tags.
    """

    jobs: Sequence[Any]
    work: Callable[[int, Any], Iterable[Any]]
    outputs: tuple[str, ...] = ()

    def expand(self, begin: beam.pvalue.PBegin) -> Any:
        progress = progress_of(begin.pipeline)
        progress.add(jobs=len(self.jobs))
        jobs = begin | "Deal" >> beam.Create([pickle.dumps(job) for job in enumerate(self.jobs)])
        work = beam.FlatMap(_work, self.work, progress).with_outputs(*self.outputs, main="batches")
        done = jobs | "Work" >> work
        done.batches.element_type = Batch
        return done


@dataclass
class MakeBatches(beam.PTransform):
    """`make(job)` gives each job's table."""

    jobs: Iterable[Any]
    make: Callable[[Any], pa.Table]

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        return (begin | RunJobs(list(self.jobs), partial(_make, self.make))).batches


@dataclass
class MapBatches(beam.PTransform):
    """Apply `change(table, *sides) -> table` to each batch. `sides` are Beam's side inputs."""

    change: Callable[..., pa.Table]
    sides: Sequence[Any] = ()

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | "Map" >> beam.Map(_change, self.change, *self.sides).with_output_types(
            Batch
        )


@dataclass
class SplitBatches(beam.PTransform):
    """Cut batches to at most `rows` rows, ahead of a stage that multiplies them."""

    rows: int

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | "Split" >> beam.FlatMap(_split, max(self.rows, 1)).with_output_types(Batch)


class DealBatches(beam.PTransform):
    """Shuffle batches among the workers. A local run holds them all, so they must be few."""

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        progress = progress_of(batches.pipeline)
        return (
            batches
            | "Expect" >> beam.Map(_expect, progress)
            | "Shuffle" >> beam.Reshuffle()
            | "Take" >> beam.FlatMap(lambda b: progress.follow([b])).with_output_types(Batch)
        )


def _work(pickled: bytes, work: Any, progress: Progress) -> Iterator[Any]:
    for result in progress.follow(work(*pickle.loads(pickled))):
        yield result
        progress.add(rows=len(result.turns) if isinstance(result, Batch) else 0)


def _make(make: Any, order: int, job: Any) -> Iterator[Batch]:
    yield Batch(order, make(job))


def _expect(batch: Batch, progress: Progress) -> Batch:
    progress.add(jobs=1)
    return batch


def _change(batch: Batch, change: Any, *sides: Any) -> Batch:
    return replace(batch, turns=change(batch.turns, *sides))


def _split(batch: Batch, rows: int) -> Iterator[Batch]:
    for start in range(0, max(len(batch.turns), 1), rows):
        yield Batch(place_within(batch.order, start), batch.turns.slice(start, rows), batch.origins)
