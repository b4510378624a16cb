import io
import json
import sys

import jiwer
import pyarrow.parquet as pq
import pytest

from mishear import load
from mishear.text.tokens import words
from mishear.transforms import stages


@pytest.mark.parametrize(
    ("options", "settings", "call"),
    [
        (["--direct_num_workers", "1"], {}, {}),
        (["--from=act", "--nbest=3", "--samples=2"], {"nbest": 3}, {"source": "act", "samples": 2}),
        (["--channel=fragment", "--direct_num_workers=3"], {"channel": "fragment"}, {}),
        (["--wer=0.4", "--samples=6"], {"wer": 0.4}, {"samples": 6}),
    ],
)
def test_the_command_gives_the_rows_of_hear_many(
    mishear, model, logs, turns, small_pieces, monkeypatch, options, settings, call
):
    monkeypatch.setattr(stages, "HYPOTHESES_IN_BATCH", 200)
    mishear("simulate", model, logs, "-o", "out.parquet", "--seed", "7", *options)
    expected = load(model, seed=7, **settings).hear_many(turns, **call)
    assert pq.read_table("out.parquet").to_pylist() == expected.to_pylist()


def test_wer_is_tuned_on_the_input(mishear, here, model, read_rows):
    (here / "odd.txt").write_text("yes\nquantum chromodynamics is a gauge theory\n" * 50)
    mishear("simulate", model, "odd.txt", "-o", "out.jsonl", "--wer=0.15", "--samples=100")
    rows = read_rows(here / "out.jsonl")
    said, heard = (
        [" ".join(words(row[side])) for row in rows] for side in ("reference", "hypothesis")
    )
    assert jiwer.wer(said, heard) == pytest.approx(0.15, rel=0.05)


def test_it_works_in_a_shell_pipe(mishear, here, model, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a cheap bar\n007\n")))
    printed = mishear("simulate", model, "-", "-o", "-", "--wer=0")
    assert printed.out == "a cheap bar\nzero zero seven\n"
    assert not list(here.iterdir())


def test_bad_rows_are_set_aside_and_counted(mishear, here, model, read_rows):
    lines = ['{"act": "bye()"}', '{"act": "inform(food="}', "{oops", '{"reference": ""}']
    (here / "in.jsonl").write_text("\n".join(lines))
    command = ["simulate", model, "in.jsonl", "-o", "out.jsonl", "--summary", "run.json"]

    error = mishear(*command, expect=1)
    summary = json.loads((here / "run.json").read_text())
    assert error.startswith("mishear: in.jsonl, line 2: ")
    assert (summary["status"], summary["exit_code"]) == ("failed", 1)
    assert error.endswith(summary["error"])

    assert "Set aside 2 of 4 rows" in mishear(*command, "--rejects", "bad.jsonl").err
    summary = json.loads((here / "run.json").read_text())
    assert [summary[key] for key in ("status", "read", "rejected", "written")] == ["ok", 4, 2, 2]
    assert [row["id"] for row in read_rows(here / "out.jsonl")] == ["in:1", "in:4"]
    assert [row["row"] for row in read_rows(here / "bad.jsonl")] == [2, 3]

    (here / "in.jsonl").write_text(lines[0])
    mishear(*command, "--rejects", "bad.jsonl")
    assert read_rows(here / "bad.jsonl") == []


def test_a_damaged_model_is_named(mishear, here, model, logs):
    (here / "m").mkdir()
    (here / "m/manifest.json").write_bytes((model / "manifest.json").read_bytes())
    assert "the model is damaged" in mishear("simulate", "m", logs, "-o", "out.csv", expect=1)
