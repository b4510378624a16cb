"""The stage graph of learning (Schatzmann 2007, sections 3 to 5)."""

from typing import Any

import apache_beam as beam

from mishear.corpus.settings import LearnSettings
from mishear.learning.fitting import counters
from mishear.transforms.counting import AlignPairs, CountTable, MergeCounts
from mishear.transforms.fitting import FitModel, WriteModel
from mishear.transforms.reading import ReadTurns, Source
from mishear.transforms.sampling import SampleTurns


def learn(turns: beam.PCollection, folder: str, settings: LearnSettings) -> beam.PCollection:
    aligned = turns | "Align" >> AlignPairs()
    # Fragments and their confusions, utterances, n-grams, and whatever else the channels count.
    sums = tuple(
        aligned | f"Count {name}" >> CountTable(name, counter)
        for name, counter in counters(settings).items()
    )
    counts = sums | "Merge and prune" >> MergeCounts()
    # Confidence, the decoder and calibration are fitted on this.
    sample = turns | "Sample" >> SampleTurns()
    return (counts, sample) | "Fit" >> FitModel(settings) | "Write" >> WriteModel(folder)


def learn_from_files(
    pipeline: beam.Pipeline, source: Source, folder: str, settings: LearnSettings
) -> beam.PCollection:
    turns, counts = pipeline | "Read" >> ReadTurns(source)
    learned = learn(turns, folder, settings)
    return counts | "Sum up" >> beam.Map(_join, beam.pvalue.AsSingleton(learned))


def _join(counts: Any, learned: Any) -> Any:
    return counts | learned
