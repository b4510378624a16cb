"""Inputs, models and outputs in a bucket of a real S3 server."""

import io
import json

import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.cluster


def stored(bucket, prefix):
    found = bucket.objects.filter(Prefix=prefix)
    return {
        file.key.removeprefix(prefix): file.get()["Body"].read()
        for file in found
        if not file.key.endswith("/")
    }


def test_learn_and_simulate(mishear, home, logs, model, s3, tmp_path):
    bucket, flags = s3
    bucket.put_object(Key=f"in/{logs}", Body=(home / logs).read_bytes())
    bucket.put_object(Key="out/mishear-00003.parquet", Body=b"from an earlier run")

    mishear("learn", "s3://bucket/in/*.jsonl", "-o", "s3://bucket/model", *flags)
    local_model = {file.name: file.read_bytes() for file in (home / model).iterdir()}
    assert stored(bucket, "model/") == local_model

    remote = ["simulate", "s3://bucket/model", "s3://bucket/in", *flags]
    mishear(*remote, "-o", "s3://bucket/out/", "--format=parquet", "--summary=s3://bucket/run.json")
    mishear("simulate", model, logs, "-o", tmp_path / "local.parquet")
    shards = stored(bucket, "out/")
    assert set(shards) == {"_SUCCESS", "mishear-00000.parquet"}
    rows = pq.read_table(io.BytesIO(shards["mishear-00000.parquet"]))
    assert rows == pq.read_table(tmp_path / "local.parquet")
    assert json.loads(stored(bucket, "run")[".json"])["written"] == 2000

    mishear("simulate", model, "s3://bucket/out/", "-o", "s3://bucket/again.txt", *flags)
    assert len(stored(bucket, "again")[".txt"].splitlines()) == 2000
    assert not [name for name in stored(bucket, "") if ".mishear-" in name]


def test_a_prefix_that_is_not_ours_is_left_alone(mishear, logs, model, s3):
    bucket, flags = s3
    bucket.put_object(Key="theirs/notes.txt", Body=b"keep")
    simulate = ["simulate", model, logs, "-o", "s3://bucket/theirs/", "--format=csv"]
    for command in (simulate, ["learn", logs, "-o", "s3://bucket/theirs"]):
        assert "holds notes.txt" in mishear(*command, *flags, expect=1)
    assert stored(bucket, "theirs/") == {"notes.txt": b"keep"}


def test_subfolders_are_read_and_no_rejects_are_written(mishear, model, s3):
    bucket, flags = s3
    for key in ("tree/a.jsonl", "tree/day=1/b.jsonl"):
        bucket.put_object(Key=key, Body=b'{"reference": "a cheap bar"}\n')
    outputs = ["-o", "s3://bucket/tree.txt", "--rejects", "s3://bucket/rejects.jsonl"]
    mishear("simulate", model, "s3://bucket/tree/", *outputs, *flags)
    assert len(stored(bucket, "tree.txt")[""].splitlines()) == 2
    assert stored(bucket, "rejects") == {".jsonl": b""}


def test_commands_that_run_no_pipeline_read_from_a_bucket(mishear, home, model, s3):
    bucket, flags = s3
    for file in (home / model).iterdir():
        bucket.put_object(Key=f"copy/{file.name}", Body=file.read_bytes())
    bucket.put_object(Key="menu.txt", Body=b"yes\nless\nno\n")
    mishear("try", "s3://bucket/copy", "a cheap bar", *flags)
    mishear("inspect", "s3://bucket/copy/", *flags)
    mishear("confusable", "s3://bucket/menu.txt", "--model=s3://bucket/copy", *flags)
    assert "not a model" in mishear("try", "s3://bucket/nothing", "a bar", *flags, expect=1)
