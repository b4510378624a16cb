"""Each whole stage graph as one PTransform, for other people's pipelines."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from mishear.formats import ReadSettings
from mishear.pipelines.learn import learn
from mishear.pipelines.simulate import simulate
from mishear.transforms.batches import Batch
from mishear.transforms.learn_settings import learn_settings, learning_purpose
from mishear.transforms.row_schemas import simulated_shape
from mishear.transforms.rows import ToBatches, ToRows
from mishear.transforms.stages import Simulation


class Simulate(beam.PTransform):
    """Mishear strings, dicts or schema'd rows, bounded or streaming. Schema'd rows stay so.

    `model` and `settings` are `Simulation`'s. With `dead_letters`, the result is a pair: the
    simulated rows, and the `element` and `msg` of each bad one. Without, one fails the pipeline.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | beam.PCollection,
        *,
        columns: Mapping[str, str] | None = None,
        dead_letters: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__()
        self.simulation = Simulation(model, **settings)
        self.reading = _reading(self.simulation.reading, columns, dead_letters)

    def expand(self, rows: beam.PCollection) -> Any:
        if rows.element_type is Batch:
            return simulate(rows, self.simulation)
        shape = simulated_shape(rows.element_type, bool(self.simulation.settings.nbest))
        batches, bad = rows | "Batch" >> ToBatches(self.reading)
        heard = simulate(batches, self.simulation) | "Unbatch" >> ToRows(shape)
        return (heard, bad) if self.reading.keep_rejects else heard


class Learn(beam.PTransform):
    """Learn from a bounded collection of dicts or schema'd rows, and write the model's folder.

    Gives what `WriteModel` gives. `settings` are those of `mishear learn`: `channel`, `language`,
    `min_callers`, `base`, and the paths `lm`, `ontology`, `lexicon` and `tasks`. `blocks` is as for
    `FitModel`, and `dead_letters` as for `Simulate`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        *,
        blocks: Mapping[str, beam.PTransform] | None = None,
        columns: Mapping[str, str] | None = None,
        dead_letters: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__()
        self.folder = os.fspath(model)
        self.settings, self.blocks = learn_settings(**settings), blocks
        purpose = learning_purpose(self.settings)
        self.reading = _reading(ReadSettings(purpose), columns, dead_letters)

    def expand(self, rows: beam.PCollection) -> Any:
        if rows.element_type is Batch:
            return learn(rows, self.folder, self.settings, self.blocks)
        batches, bad = rows | "Batch" >> ToBatches(self.reading)
        batches = batches | "One corpus" >> beam.WindowInto(GlobalWindows())
        learned = learn(batches, self.folder, self.settings, self.blocks)
        return (learned, bad) if self.reading.keep_rejects else learned


def _reading(
    settings: ReadSettings, columns: Mapping[str, str] | None, dead_letters: bool
) -> ReadSettings:
    return replace(settings, columns=dict(columns or {}), keep_rejects=dead_letters)
