"""Draw the same bounded sample of turns on every runner."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
import pyarrow as pa
from apache_beam.transforms.window import GlobalWindows

from mishear.corpus.sample import sample_turns
from mishear.transforms.batches import Batch, pack, unpack


class SampleTurns(beam.PTransform):
    """Batches to one table: the bounded sample, chosen by hash, on which blocks are fitted."""

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return (
            batches
            | "Of each bundle" >> beam.ParDo(_SampleBundle()).with_output_types(bytes)
            | "Of samples" >> beam.CombineGlobally(_merge)
            | "Unpack" >> beam.Map(unpack)
        )


class _SampleBundle(beam.DoFn):
    def start_bundle(self) -> None:
        self.kept: list[pa.Table] = []

    def process(self, batch: Batch) -> None:
        self.kept = [sample_turns([*self.kept, batch.turns])]

    def finish_bundle(self) -> Iterator[Any]:
        for sample in self.kept:
            yield GlobalWindows.windowed_value(pack(sample))


def _merge(samples: Iterable[bytes]) -> bytes:
    packed = list(samples)
    if len(packed) == 1:
        return packed[0]
    return pack(sample_turns(map(unpack, packed)))
