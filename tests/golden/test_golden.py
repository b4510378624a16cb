"""Every interface gives each channel's stored output.

After a deliberate change of behaviour, `make golden` stores it anew.
"""

import json
import os
from pathlib import Path

import apache_beam as beam
import pyarrow.parquet as pq
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.util import assert_that

from mishear import load
from mishear.channels.registry import CHANNELS
from mishear.cli.main import main
from mishear.pipelines import Simulate
from mishear.tourist import CORPUS

SETTINGS = {"seed": 5, "nbest": 3}
CONTEXT = ("id", "dialogue", "speaker", "condition", "task")
UNSEEN = ["Move $250 to savings on July 9th.", "is Zbigniew's flight to Reykjavik on time", ""]


def read_logs(first, count):
    logs = pq.read_table(CORPUS).slice(first, count)
    return logs.append_column("task", [[act.split("(")[0] for act in logs["act"].to_pylist()]])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("golden")
    pq.write_table(read_logs(0, 600), folder / "logs.parquet")
    logs, model = str(folder / "logs.parquet"), str(folder / "model")
    assert main(["learn", logs, "--min-callers=1", "-o", model]) == 0
    return folder / "model"


@pytest.fixture(scope="module")
def turns():
    """Texts, and acts to put into words, from dialogues that the model has not seen."""
    logged = read_logs(1000, 45).to_pylist()
    sources = ["reference"] * 30 + ["act"] * 15
    rows = [
        {name: turn[name] for name in (*CONTEXT, source)}
        for turn, source in zip(logged, sources, strict=True)
    ]
    return rows + [{"id": f"unseen/{at}", "reference": text} for at, text in enumerate(UNSEEN)]


@pytest.fixture(scope="module", params=CHANNELS)
def channel(request):
    return request.param


@pytest.fixture(scope="module")
def simulator(model, channel):
    return load(model, channel=channel, **SETTINGS)


@pytest.fixture(scope="module")
def stored(simulator, channel, turns):
    path = Path(__file__).with_name(f"{channel}.jsonl")
    if os.environ.get("MISHEAR_STORE_GOLDEN"):
        rows = map(outline, simulator.hear_many(turns).to_pylist())
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return [json.loads(line) for line in path.read_text().splitlines()]


def outline(row):
    """The id, what was said, and the text, act and confidence of each entry."""
    entries = row["nbest"]
    assert all(row[name] == entries[0][name] for name in ("hypothesis", "heard_act", "confidence"))
    heard = [[entry["hypothesis"], entry["heard_act"]] for entry in entries]
    return [row["id"], row["reference"], heard, [round(e["confidence"], 4) for e in entries]]


def assert_same(rows, stored):
    """Scores may differ in their last digits from one processor to another."""
    for found, expected in zip(sorted(map(outline, rows)), sorted(stored), strict=True):
        assert found[:-1] == expected[:-1]
        assert found[-1] == pytest.approx(expected[-1], abs=1e-3)


def test_hear_many(simulator, turns, stored):
    assert_same(simulator.hear_many(turns).to_pylist(), stored)


def test_hear_and_hear_act(simulator, turns, stored):
    def hear(reference=None, act=None, **context):
        heard = simulator.hear_act(act, **context) if act else simulator.hear(reference, **context)
        names = ("reference", "hypothesis", "heard_act", "confidence", "nbest")
        return context | {name: getattr(heard, name) for name in names}

    assert_same([hear(**turn) for turn in turns], stored)


def test_the_transform(model, channel, turns, stored):
    with beam.Pipeline("FnApiRunner", PipelineOptions([])) as pipeline:
        heard = pipeline | beam.Create(turns) | Simulate(model, channel=channel, **SETTINGS)
        assert_that(heard, lambda rows: assert_same(rows, stored))


def test_the_command(model, channel, turns, stored, tmp_path):
    said, heard = tmp_path / "said.jsonl", tmp_path / "heard.jsonl"
    said.write_text("".join(json.dumps(turn) + "\n" for turn in turns))
    options = [f"--{name}={value}" for name, value in {"channel": channel, **SETTINGS}.items()]
    assert main(["simulate", str(model), str(said), "-o", str(heard), *options]) == 0
    assert_same(map(json.loads, heard.read_text().splitlines()), stored)
