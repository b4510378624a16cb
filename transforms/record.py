"""Record turns with a synthesiser and a real recogniser."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import pyarrow as pa

from mishear.formats.schemas import common_schema, conform
from mishear.recording.recorder import Recorder
from mishear.recording.script import has_unsaid, load_utterances, say_acts
from mishear.semantics.utterances.speaking import UtteranceModel
from mishear.storage.models import read_model
from mishear.text.align import word_errors
from mishear.text.pairs import spoken_pairs
from mishear.transforms.batches import Batch, MakeBatches, MapBatches, pack, unpack
from mishear.transforms.shared import Shared

TURNS_IN_BATCH = 8
BATCHES_JOINED = 2000


@dataclass
class DealScript(beam.PTransform):
    """Batches of a few seconds' work, so that workers share it evenly and progress shows."""

    script: list[pa.Table]

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        jobs = (
            pack(turns.slice(start, TURNS_IN_BATCH))
            for turns in self.script
            for start in range(0, len(turns), TURNS_IN_BATCH)
        )
        return begin | MakeBatches(jobs, unpack)


@dataclass
class SayActs(beam.PTransform):
    """`act` to `reference`, in the words of `model` or else of the built-in corpus."""

    model: str | None = None
    seed: int = 0

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        utterances, seed = Shared(_load_utterances, self.model), self.seed
        return batches | MapBatches(
            lambda turns: say_acts(turns, utterances.get(), seed) if has_unsaid(turns) else turns
        )


@dataclass
class RecordTurns(beam.PTransform):
    """`reference` to `speaker`, `condition`, `hypothesis`, `confidence` and `nbest`."""

    recorder: Shared[Recorder]

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        recorder = self.recorder
        return batches | MapBatches(lambda turns: recorder.get().record(turns))


class JoinBatches(beam.PTransform):
    """Large batches again, as each becomes a row group of a Parquet file."""

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        groups = batches | beam.GroupBy(lambda batch: batch.order // BATCHES_JOINED)
        return groups | beam.MapTuple(_join).with_output_types(Batch)


class CountErrors(beam.PTransform):
    """Gives one dict, whose `conditions` holds each one's word errors and words."""

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        counts = batches | "Count" >> beam.FlatMap(_count) | "Add" >> beam.CombinePerKey(_add)
        return counts | beam.combiners.ToDict() | beam.Map(lambda found: {"conditions": found})


def _load_utterances(model: str | None) -> UtteranceModel:
    return load_utterances(read_model(model) if model else None)


def _join(order: int, batches: Any) -> Batch:
    tables = [batch.turns for batch in sorted(batches, key=lambda batch: batch.order)]
    schema = common_schema(table.schema for table in tables)
    return Batch(order, pa.concat_tables(conform(t, schema) for t in tables).combine_chunks())


def _count(batch: Batch) -> Iterator[Any]:
    errors, words = word_errors(*spoken_pairs(batch.turns["reference"], batch.turns["hypothesis"]))
    counts = zip(errors.tolist(), words.tolist(), strict=True)
    yield from zip(batch.turns["condition"].to_pylist(), counts, strict=True)


def _add(counts: Any) -> Any:
    pairs = list(counts)
    return sum(errors for errors, _ in pairs), sum(words for _, words in pairs)
