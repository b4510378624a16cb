"""Simulation's stages. Each takes batches and gives batches, or takes rows and gives dicts."""

import os
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import apache_beam as beam
import pyarrow as pa

from mishear import Simulator, load
from mishear.formats import ReadSettings
from mishear.simulation import fragment_stages, stages
from mishear.simulation.blocks import Run
from mishear.simulation.columns import repeat_turns
from mishear.simulation.edits import run_after_edits
from mishear.simulation.settings import Settings
from mishear.transforms.batches import Batch, MapBatches, SplitBatches
from mishear.transforms.rows import ToBatches, ToRows
from mishear.transforms.shared import Shared, shared_simulator

HYPOTHESES_IN_BATCH = 1 << 15  # More take memory. Fewer make small row groups, and many parts.
_MAY_BEGIN = (*stages.BEFORE_CHANNEL, stages.mishear_words, fragment_stages.draw_fragments)


class Simulation:
    """A model and settings, shared by stages so that each process loads the model once.

    `model` is a folder, or what `Learn` gives, which the stages then wait for. `source` and
    `samples` are `hear_many`'s; the other settings are `mishear.load`'s.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | beam.PCollection,
        source: str | None = None,
        samples: int = 1,
        **settings: Any,
    ) -> None:
        self.source, self.samples, self.settings = source, samples, Settings(**settings)
        self.reading = ReadSettings("simulate", source)
        self.dial: float | None = None
        """What gives `wer`. Unless it is set, the model's own text decides."""
        if isinstance(model, beam.PCollection):
            self.awaited = [beam.pvalue.AsSingleton(model)]
            self._shared = Shared(_load_learned, **settings)
        else:
            self.awaited = []
            self._shared = shared_simulator(model, **settings)
            self._shared.get()  # A bad model or setting should fail before the run starts.

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"awaited": []}

    @property
    def simulator(self) -> Simulator:
        return self._shared.get()

    def apply(self, stage: stages.Stage, turns: pa.Table, *learned: Any) -> pa.Table:
        simulator = self._shared.get(*learned)
        odds = simulator.odds() if self.dial is None else self.dial
        return stage(Run(simulator, self.samples, self.source, odds=odds), turns)

    @property
    def rows_in_batch(self) -> int:
        return HYPOTHESES_IN_BATCH // (max(self.samples, 1) * (self.settings.nbest or 1))


def _load_learned(learned: dict[str, Any], **settings: Any) -> Simulator:
    return load(learned["model"], **settings)


@dataclass
class Stage(beam.PTransform):
    """The function in `mishear.simulation` of the same name, as a PTransform."""

    simulation: Simulation
    step: ClassVar[stages.Stage]

    def expand(self, turns: beam.PCollection) -> beam.PCollection:
        step = type(self).step
        apply = "Apply" >> ApplyStage(step, self.simulation, after_edits=True)
        if turns.element_type is Batch:
            return turns | apply
        begins = step in _MAY_BEGIN  # Rows may then be the user's own, unchecked and unnumbered.
        batches, _ = turns | "Batch" >> ToBatches(self.simulation.reading if begins else None)
        if begins:
            batches = batches | "Number" >> MapBatches(repeat_turns)
        return batches | apply | "Unbatch" >> ToRows()


@dataclass
class ApplyStage(beam.PTransform):
    step: stages.Stage
    simulation: Simulation
    after_edits: bool = False
    """Whether a step of the user's may have come before."""

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        if self.step is stages.number_samples:
            batches = batches | "Split" >> SplitBatches(self.simulation.rows_in_batch)
        step = partial(run_after_edits, self.step) if self.after_edits else self.step
        return batches | MapBatches(partial(self.simulation.apply, step), self.simulation.awaited)

    def default_label(self) -> str:
        return self.step.__name__.title().replace("_", "")


class NumberSamples(Stage):
    """Repeats each turn `samples` times, numbered in `sample`."""

    step = stages.number_samples


class GenerateUtterances(Stage):
    """Puts `act` into words, as `reference`, where a turn has none."""

    step = stages.generate_utterances


class SpeakExpressions(Stage):
    """Adds the spoken form of `reference`, in which "$15" is "fifteen dollars"."""

    step = stages.speak_expressions


class MishearWords(Stage):
    """Passes the words through the channel, for a `hypothesis` and any `nbest`.

    Where `SpeakExpressions` has not run, this does its work and that of `WriteHypotheses` too.
    """

    step = stages.mishear_words


class WriteHypotheses(Stage):
    """Writes each hypothesis as the recogniser would: its digits, capitals and punctuation."""

    step = stages.write_hypotheses


class DecodeActs(Stage):
    """Adds `heard_act`, if the model has a decoder."""

    step = stages.decode_acts


class ScoreConfidence(Stage):
    """Adds `confidence`. It needs the fields that begin with `_`, so pass those on."""

    step = stages.score_confidence


class CarryLabels(Stage):
    """Moves `entities` and BIO tags to their places in the hypothesis."""

    step = stages.carry_labels


class DrawFragments(Stage):
    """The `fragment` channel's first step: cuts the reference into `fragments`."""

    step = fragment_stages.draw_fragments


class ConfuseFragments(Stage):
    """The `fragment` channel's second step: replaces `fragments` with misheard `candidates`."""

    step = fragment_stages.confuse_fragments


class ResampleCandidates(Stage):
    """The `fragment` channel's last step: draws `hypothesis` and any `nbest` from `candidates`."""

    step = fragment_stages.resample_candidates
