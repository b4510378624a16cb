"""Flink and Spark give what a local run gives."""

import json
from collections import Counter

import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.cluster


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_learn_gives_the_local_model(mishear, home, logs, model, engine, workers, tmp_path):
    keep_workers = "--environment_cache_millis=60000"
    mishear("learn", logs, "-o", tmp_path / "model", *engine, *workers, keep_workers)
    assert contents(tmp_path / "model") == contents(home / model)


def test_simulate_survives_a_killed_worker(mishear, logs, model, engine, workers, tmp_path):
    simulate = ["simulate", model, logs, "--from=act", "--nbest=3", "--samples=2", "--seed=5"]
    mishear(*simulate, "-o", tmp_path / "local.parquet")
    shards, notes = tmp_path / "shards", tmp_path / "notes"
    shards.mkdir()
    (shards / "mishear-00007.parquet").write_text("from an earlier run")
    (notes / "kill").touch()

    summary = tmp_path / "summary.json"
    mishear(*simulate, "-o", shards, "--format=parquet", "--summary", summary, *engine, *workers)

    assert (notes / "killed").exists()
    assert pq.read_table(shards) == pq.read_table(tmp_path / "local.parquet")
    counts = {"read": 2000, "rejected": 0, "written": 4000, "files": ["mishear-00000.parquet"]}
    assert json.loads((shards / "_SUCCESS").read_text()) == counts
    assert json.loads(summary.read_text()).items() >= counts.items()
    assert set(contents(shards)) == {"_SUCCESS", *counts["files"]}

    opened = [line.split(maxsplit=2) for line in (notes / "opened").read_text().splitlines()]
    assert all("site-packages" in package for _, _, package in opened)
    readers = {process for process, file, _ in opened if file == logs}
    assert len(readers) >= 2
    loads = Counter(process for process, file, _ in opened if file == "manifest.json")
    assert loads == dict.fromkeys(readers, 1)


def test_its_own_workers_listen_on_loopback_and_report_a_bad_row(mishear, model, engine, tmp_path):
    acts = tmp_path / "acts.jsonl"
    acts.write_text('{"act": "bye()"}\n{"act": "inform(food="}\n')
    said = mishear("simulate", model, acts, "-o", tmp_path / "out.jsonl", *engine, expect=1)
    errors = [line for line in said.splitlines() if not line.startswith("Simulating: ")]
    assert len(errors) == 1 and errors[0].startswith(f"mishear: {acts}, line 2: ")
    assert list(tmp_path.iterdir()) == [acts]
    assert mishear.listened and mishear.listened <= {"127.0.0.1", "::ffff:127.0.0.1"}


def test_the_job_server_refuses_a_misspelt_option(mishear, logs, engine, tmp_path):
    said = mishear("learn", logs, "-o", tmp_path / "m", *engine, "--objekt_reuse", expect=1)
    assert "unknown option --objekt_reuse" in said
    assert "--runner=SparkRunner" in engine or "did you mean --object_reuse?" in said


def test_spark_reads_the_output(mishear, logs, model, read_with_spark, tmp_path):
    simulate = ["simulate", model, logs, "--nbest=2"]
    mishear(*simulate, "-o", tmp_path / "rows.jsonl")
    for format in ("avro", "parquet"):
        mishear(*simulate, "-o", f"{tmp_path / format}/", "--format", format)
    rows = [json.loads(line) for line in (tmp_path / "rows.jsonl").read_text().splitlines()]
    assert read_with_spark(tmp_path, "avro", "avro", "parquet", "parquet") == [rows, rows]
