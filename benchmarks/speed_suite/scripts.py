"""The peers, and pipelines that use the public PTransforms as a user's would.

    scripts.py NAME TURNS RESULT MODEL

Each writes its rows a second to RESULT. TURNS has a Parquet file of the same rows beside it.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import apache_beam as beam
import jiwer
import pyarrow as pa
import pyarrow.parquet as pq
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from nlpaug.augmenter.word import RandomWordAug

from mishear.pipelines.composites import Learn, Simulate
from mishear.transforms import stages

_FIELDS = {"id": "long", "reference": "string", "hypothesis": "string"}
_AVRO = {
    "type": "record",
    "name": "Turn",
    "fields": [{"name": name, "type": kind} for name, kind in _FIELDS.items()],
}
_ARROW = pa.schema({"id": pa.int64(), "reference": pa.string(), "hypothesis": pa.string()})


def delete_words(row: dict[str, Any], augmenter: RandomWordAug) -> dict[str, Any]:
    return row | {"hypothesis": "".join(augmenter.augment(row["reference"]))}


def steps(name: str, model: str) -> list[beam.PTransform]:
    if name == "nlpaug":
        return [beam.Map(delete_words, RandomWordAug(action="delete"))]
    if name == "Simulate":
        return [Simulate(model)]
    if name == "Learn":
        return [Learn(model, channel="contextual")]
    simulation = stages.Simulation(model, channel=None if name == "stages" else "fragment")
    hearing = [stages.DrawFragments, stages.ConfuseFragments, stages.ResampleCandidates]
    chain = [stages.MishearWords] if name == "stages" else hearing
    return [stage(simulation) for stage in (*chain, stages.DecodeActs, stages.ScoreConfidence)]


def run_pipeline(transforms: list[beam.PTransform], turns: Path, out: str) -> None:
    read, write = {
        ".parquet": (beam.io.ReadFromParquet, partial(beam.io.WriteToParquet, schema=_ARROW)),
        ".avro": (beam.io.ReadFromAvro, partial(beam.io.WriteToAvro, schema=_AVRO)),
        ".jsonl": (beam.io.ReadFromText, beam.io.WriteToText),
    }[turns.suffix]
    if turns.suffix == ".jsonl":
        transforms = [beam.Map(json.loads), *transforms, beam.Map(json.dumps)]
    with beam.Pipeline(FnApiRunner()) as pipeline:
        rows = pipeline | read(str(turns))
        for transform in (*transforms, write(out)):
            rows |= transform


def seconds(job: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def main(name: str, turns: str, result: str, model: str) -> None:
    table, out = pq.read_table(Path(turns).with_suffix(".parquet")), f"{result}-rows"
    if name == "jiwer":
        pairs = table["reference"].to_pylist(), table["hypothesis"].to_pylist()
        spent = seconds(jiwer.process_words, *pairs)
    else:
        spent = seconds(run_pipeline, steps(name, model), Path(turns), out)
    if name == "nlpaug":
        # The peer's rate stands for a run of any length, so its start-up is taken off.
        empty = Path(result).with_suffix(".jsonl")
        empty.touch()
        spent -= min(seconds(run_pipeline, steps(name, model), empty, out), spent / 2)
    Path(result).write_text(str(table.num_rows / spent))


if __name__ == "__main__":
    main(*sys.argv[1:])
