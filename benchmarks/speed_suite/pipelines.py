"""Pipelines of one dict a row: around nlpaug, and around the public PTransforms."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from nlpaug.augmenter.word import RandomWordAug

from mishear import transforms
from mishear.pipelines import Simulate
from speed_suite.processes import cpu_seconds

Turn = dict[str, Any]

_HEARD = pa.schema({"id": pa.int64(), "reference": pa.string(), "hypothesis": pa.string()})
_STAGES = {
    "stages": (None, [transforms.MishearWords]),
    "fragment stages": (
        "fragment",
        [transforms.DrawFragments, transforms.ConfuseFragments, transforms.ResampleCandidates],
    ),
}


def seconds(names: list[str], model: str, ends: str, few: Path, turns: Path) -> list[list[float]]:
    """Of CPU for `few` and for `turns`, after a run that pays for imports and for loading code."""
    runs = [partial(cpu_seconds, _run, name, model, _ENDS[ends]) for name in names]
    return [list(map(run, (few, few, turns)))[1:] for run in runs]


def _run(name: str, model: str, ends: Callable[[str], Any], turns: Path) -> None:
    read, write = ends(str(turns))
    with beam.Pipeline(FnApiRunner()) as pipeline:
        rows = pipeline
        for transform in (*read, *_steps(name, model), *write):
            rows |= transform


def _steps(name: str, model: str) -> list[beam.PTransform]:
    if name == "nlpaug":
        return [beam.Map(_delete_words, RandomWordAug(action="delete"))]
    if name == "`Simulate`":
        return [Simulate(model)]
    channel, hearing = _STAGES[name]
    simulation = transforms.Simulation(model, channel=channel)
    stages = *hearing, transforms.DecodeActs, transforms.ScoreConfidence
    return [stage(simulation) for stage in stages]


def _delete_words(row: Turn, augmenter: RandomWordAug) -> Turn:
    return row | {"hypothesis": "".join(augmenter.augment(row["reference"]))}


def _dicts(path: str) -> Iterator[Turn]:
    for batch in pq.ParquetFile(path).iter_batches():
        yield from batch.to_pylist()


_ENDS: dict[str, Callable[[str], Any]] = {
    "alone": lambda path: (
        [beam.Create([path]), beam.FlatMap(_dicts)],
        [beam.Map(lambda row: row["hypothesis"])],
    ),
    "JSON Lines": lambda path: (
        [beam.io.ReadFromText(path), beam.Map(json.loads)],
        [beam.Map(json.dumps), beam.io.WriteToText(f"{path}-heard")],
    ),
    "Parquet": lambda path: (
        [beam.io.ReadFromParquet(path)],
        [beam.io.WriteToParquet(f"{path}-heard", _HEARD)],
    ),
}
