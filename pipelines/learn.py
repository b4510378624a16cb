"""The stage graph of learning (Schatzmann 2007, sections 3 to 5), between its files."""

from collections.abc import Mapping
from typing import Any

import apache_beam as beam

from mishear.corpus.settings import LearnSettings
from mishear.transforms.counting import AlignPairs
from mishear.transforms.fitting import FitModel, WriteModel
from mishear.transforms.reading import ReadTurns, Source


def learn(
    turns: beam.PCollection,
    folder: str,
    settings: LearnSettings,
    blocks: Mapping[str, beam.PTransform] | None = None,
) -> beam.PCollection:
    return turns | AlignPairs(settings.language) | FitModel(settings, blocks) | WriteModel(folder)


def learn_from_files(
    pipeline: beam.Pipeline, source: Source, folder: str, settings: LearnSettings
) -> beam.PCollection:
    turns, counts = pipeline | "Read" >> ReadTurns(source)
    learned = learn(turns, folder, settings)
    return counts | "Sum up" >> beam.Map(_join, beam.pvalue.AsSingleton(learned))


def _join(counts: Any, learned: Any) -> Any:
    return counts | learned
