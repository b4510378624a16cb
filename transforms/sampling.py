"""Draw the same bounded sample of turns on every runner."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
import pyarrow as pa
from apache_beam.transforms.window import GlobalWindows

from mishear.corpus.sample import sample_turns
from mishear.transforms.batches import pack, unpack


class SampleTurns(beam.PTransform):
    """Batches, aligned or not, to one table: `sample_turns` of them all."""

    def __init__(self, whole_dialogues: bool = True) -> None:
        super().__init__()
        self.whole_dialogues = whole_dialogues

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        sample = _SampleBundle(self.whole_dialogues)
        return (
            batches
            | "Of each bundle" >> beam.ParDo(sample).with_output_types(bytes)
            | "Of samples" >> beam.CombineGlobally(_merge, self.whole_dialogues)
            | "Unpack" >> beam.Map(unpack)
        )


class _SampleBundle(beam.DoFn):
    def __init__(self, whole_dialogues: bool) -> None:
        self.whole_dialogues = whole_dialogues

    def start_bundle(self) -> None:
        self.kept: list[pa.Table] = []

    def process(self, batch: Any) -> None:
        self.kept = [sample_turns([*self.kept, batch.turns], self.whole_dialogues)]

    def finish_bundle(self) -> Iterator[Any]:
        for sample in self.kept:
            yield GlobalWindows.windowed_value(pack(sample))


def _merge(samples: Iterable[bytes], whole_dialogues: bool) -> bytes:
    packed = list(samples)
    if len(packed) == 1:
        return packed[0]
    return pack(sample_turns(map(unpack, packed), whole_dialogues))
