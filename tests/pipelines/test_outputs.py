"""Output appears whole or not at all, and never in place of something else."""

import errno
import json
import os
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from apache_beam.options.pipeline_options import DirectOptions

from mishear.formats import plan_output
from mishear.pipelines.options import beam_options
from mishear.pipelines.running import run
from mishear.storage import drafts
from mishear.transforms import writing
from mishear.transforms.batches import MakeBatches


def test_shards_are_in_order_and_a_rerun_leaves_no_stale_ones(
    mishear, here, model, logs, turns, small_pieces, monkeypatch
):
    command = ["simulate", model, logs, "-o", "out/", "--format", "parquet"]
    with monkeypatch.context() as patch:
        patch.setattr(drafts, "ROWS_IN_SHARD", 100)
        mishear(*command)
    success = json.loads((here / "out/_SUCCESS").read_text())
    assert len(success["files"]) > 2
    assert (success["read"], success["rejected"], success["written"]) == (400, 0, 400)
    assert pq.read_table("out")["id"].to_pylist() == turns["id"].to_pylist()

    mishear(*command[:-1], "csv")
    assert sorted(os.listdir("out")) == ["_SUCCESS", "mishear-00000.csv"]


def numbers(job):
    return pa.table({"n": [2 * job, 2 * job + 1]})


@pytest.mark.parametrize("path", ["out.parquet", "out/"])
def test_repeated_bundles_neither_lose_nor_double_rows(here, path):
    options = beam_options()
    options.view_as(DirectOptions).direct_runner_bundle_repeat = 1
    write = writing.WriteTurns(plan_output(path, "parquet"))
    result = run(lambda pipeline: pipeline | MakeBatches(range(5), numbers) | write, path, options)
    assert result["written"] == 10
    assert pq.read_table(path)["n"].to_pylist() == list(range(10))
    assert not list(here.rglob(".*"))


@pytest.mark.parametrize("output", [["old.jsonl"], ["new/deep/", "--format=csv"]])
@pytest.mark.parametrize(
    ("failure", "code", "message"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 3, "No space left"),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_a_failed_run_leaves_everything_as_it_was(
    mishear, here, model, logs, contents, small_pieces, monkeypatch, output, failure, code, message
):
    def fail(*_):
        raise failure

    (here / "old.jsonl").write_text("earlier")
    monkeypatch.setattr(drafts, "join_parts", fail)
    assert message in mishear("simulate", model, logs, "-o", *output, expect=code)
    assert contents(here) == {"old.jsonl": b"earlier"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "./data/../data/in.jsonl"], "would overwrite data/in.jsonl"),
        (["-o", "link.jsonl"], "would overwrite data/in.jsonl"),
        (["-o", "data/", "--format=csv"], "would overwrite data/in.jsonl"),
        (["-o", "m/manifest.json"], "inside m"),
        (["-o", "theirs", "--format=csv"], "holds part-00000.csv"),
        (["-o", "fresh/"], "--format"),
        (["-o", "out.xlsx"], "--format"),
        (["-o", "a.csv", "--rejects", "data/in.jsonl"], "would overwrite data/in.jsonl"),
        (["-o", "a.csv", "--rejects", "a.csv"], "would overwrite a.csv"),
        (["-o", "a.csv", "--summary", "data/in.jsonl"], "not an earlier run's summary"),
        (["-o", "a.csv", "--summary", "m/run.json"], "inside m"),
        (["-o", "ftp://bucket/a.csv"], "ftp://bucket"),
    ],
)
def test_nothing_else_is_overwritten(mishear, here, model, logs, contents, options, cause):
    shutil.copytree(model, "m")
    for folder in ("data", "theirs"):
        os.mkdir(folder)
    shutil.copy(logs, "data/in.jsonl")
    os.symlink("data/in.jsonl", "link.jsonl")
    (here / "theirs/part-00000.csv").write_text("keep")
    before = contents(here)
    assert cause in mishear("simulate", "m", "data/in.jsonl", *options, expect=1)
    assert contents(here) == before
