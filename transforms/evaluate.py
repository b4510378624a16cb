"""Compare a model with real turns: tally each batch, then assess it once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from mishear.dialogue import dialogues_about
from mishear.errors import MishearError
from mishear.evaluation.assessment import assess
from mishear.evaluation.report import Report
from mishear.evaluation.tally import Tally, merge, tally
from mishear.evaluation.trial import load_channels
from mishear.simulation.simulator import Simulator
from mishear.storage.models import locate_model, read_model
from mishear.transforms.batches import Batch, BulkyCoder
from mishear.transforms.shared import Shared

Channels = Shared[dict[str, Simulator]]

beam.coders.registry.register_coder(Tally, BulkyCoder)


def shared_channels(model: str, **settings: Any) -> Channels:
    """`load_channels` for a model folder, once in each worker process."""
    return Shared(_load, locate_model(model), settings)


@dataclass
class TallyErrors(beam.PTransform):
    """From batches of real turns to one `Tally`, whose size is bounded."""

    channels: Channels

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        parts = batches | "Hear and count" >> beam.FlatMap(_tally, self.channels)
        return parts | "Merge" >> beam.CombineGlobally(_merge)


@dataclass
class Assess(beam.PTransform):
    """From `Tally` to its `Report`."""

    channels: Channels

    def expand(self, counted: beam.PCollection) -> beam.PCollection:
        return counted | "Assess" >> beam.Map(_assess, self.channels)


def _load(folder: str, settings: dict[str, Any]) -> dict[str, Simulator]:
    return load_channels(read_model(folder), **settings)


def _tally(batch: Batch, channels: Shared) -> Iterator[Tally]:
    if batch.turns.num_rows:
        yield tally(channels.get(), batch.turns)


def _merge(parts: Iterable[Tally | None]) -> Tally | None:
    present = [part for part in parts if part]
    return merge(present) if present else None


def _assess(counted: Tally | None, channels: Shared) -> Report:
    if counted is None:
        raise MishearError("there are no turns to evaluate")
    return assess(channels.get(), counted, dialogues_about)
