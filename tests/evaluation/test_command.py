import json
from dataclasses import asdict

import jiwer
import pytest

import mishear
from mishear.cli.main import main
from mishear.formats import write_turns


@pytest.fixture
def folder(model, logs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.write("model")
    write_turns(logs.slice(0, 250), "first.jsonl")
    write_turns(logs.slice(250), "second.csv")
    return tmp_path


def test_the_pipeline_gives_the_report_that_the_core_does(folder, report, capsys):
    assert main(["evaluate", "model", "second.csv", "first.jsonl", "-o", "r.html", "--json"]) == 0
    printed, expected = json.loads(capsys.readouterr().out), asdict(report)
    assert (
        list(printed["channels"])
        == json.loads((folder / "model/manifest.json").read_text())["channels"]
    )
    assert printed["channels"]["fixed"] == expected["channels"]["fixed"]
    for part in ("verdict", "real", "figures", "confusions", "examples"):
        assert printed[part] == expected[part]
    assert report.verdict.headline in (folder / "r.html").read_text()


def test_it_prints_the_verdict_for_the_chosen_channel(folder, capsys):
    assert main(["evaluate", "model", "first.jsonl", "--channel=fixed", "--decoder=none"]) == 0
    lines = capsys.readouterr().out.splitlines()
    table = lines[lines.index("") + 2 :]
    assert lines[0].startswith("The simulated errors")
    assert [line.split()[0] for line in table[:3]] == ["real", "fixed", "contextual"]


@pytest.mark.parametrize(
    ("row", "options", "cause"),
    [
        ({"reference": "yes"}, [], "hypothesis"),
        ({"reference": "", "hypothesis": "uh"}, [], "no reference has any words"),
        ({"reference": "yes", "hypothesis": "yes"}, ["--channel", "task"], "no task channel"),
    ],
)
def test_a_failed_run_says_why_and_keeps_the_earlier_page(folder, capsys, row, options, cause):
    (folder / "bad.jsonl").write_text(json.dumps(row))
    (folder / "r.html").write_text("earlier")
    assert main(["evaluate", "model", "bad.jsonl", "-o", "r.html", *options]) == 1
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert (folder / "r.html").read_text() == "earlier"


def test_the_page_cannot_take_the_name_of_a_corpus(folder, capsys):
    with pytest.raises(SystemExit):
        main(["evaluate", "model", "first.jsonl", "-o", "second.csv"])
    assert "must end in .html" in capsys.readouterr().err


def test_it_judges_the_published_procedure_on_request(folder, logs, capsys):
    write_turns(logs.slice(0, 96), "few.jsonl")
    assert main(["evaluate", "model", "few.jsonl", "--as-published", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    heard = mishear.load("model", as_published=True).hear_many(logs.slice(0, 96))
    wer = jiwer.wer(heard["reference"].to_pylist(), heard["hypothesis"].to_pylist())
    assert report["channel"] == "fragment"
    assert report["channels"]["fragment"]["wer"]["value"] == pytest.approx(wer)
