"""Learning on top of a model, and the names of ready-made ones."""

import shutil
from pathlib import Path

import polars as pl
import pytest

import mishear
from mishear import ready_made
from mishear.cli.main import main
from mishear.corpus.settings import LearnSettings
from mishear.errors import MishearError
from mishear.learning.fitting import learn
from mishear.learning.summary import summary
from mishear.model.folder import Model


def learned(turns, base=None, channel="fragment", min_callers=1, **more):
    settings = LearnSettings(channel, base=base, min_callers=min_callers, **more)
    model = learn([pl.DataFrame(turns).to_arrow()], settings)
    return Model.decode(model.encode(), "model")


@pytest.fixture(scope="module")
def halves(tourist):
    return tourist[0][:300], tourist[0][300:600]


@pytest.fixture(scope="module")
def yesterday(halves):
    return learned(halves[0])


def test_stored_counts_add_up_to_those_of_all_the_logs(halves, yesterday):
    update, both = learned(halves[1], yesterday), learned(pl.concat(halves))
    for name in ("fragments", "ngrams", "utterances"):
        assert update.tables[name].equals(both.tables[name]), name
    counts = (
        model.tables["vocabulary"].select("word", "said", "heard") for model in (update, both)
    )
    assert next(counts).equals(next(counts))
    assert "on top of a model of 300 turns" in summary(update)[0]


def test_what_the_new_logs_cannot_teach_is_inherited(halves, yesterday):
    update = learned(halves[1].select("reference", "hypothesis"), yesterday)
    for name in ("confidence", "decoder_weights"):
        assert update.tables[name].equals(yesterday.tables[name])
    heard = mishear.load(update, wer=0).hear_act("affirm()")
    assert heard.heard_act == "affirm()" and heard.confidence is not None


def test_a_few_turns_add_an_intent_but_do_not_replace_the_scores(yesterday):
    rows = {"reference": ["play jazz"] * 9, "hypothesis": "play jazz", "act": "PlayMusic"}
    update = learned(rows | {"confidence": 0.1}, yesterday)
    assert update.tables["confidence"].equals(yesterday.tables["confidence"])
    decoded = mishear.load(update).decoder.decode(["play jazz", "a cheap bar"])
    assert decoded[0] == "PlayMusic" and "pricerange=cheap" in decoded[1]


def test_turns_that_the_base_has_seen_are_reported(tourist, yesterday):
    for first, share in ((150, 0.5), (300, 0)):
        update = learned(tourist[0].slice(first, 300).drop("act"), yesterday, "fixed")
        assert update.manifest["seen_by_base"] == pytest.approx(share, abs=0.12)
        assert share == 0 or "had already seen" in summary(update)[1]


def test_one_caller_on_three_days_makes_nothing_common():
    day = {"reference": ["i am zorblat the plumber"] * 5, "speaker": "a"}
    model = None
    for _ in range(3):
        model = learned(day | {"hypothesis": "i am zorblat leukemia"}, model, min_callers=3)
    assert set(model.tables["vocabulary"].filter("common")["word"]) <= {"i", "am", "the"}
    assert "zorblat" not in str([table.rows() for table in model.tables.values()])
    assert "leukemia" not in str(model.tables["fragments"].rows())


def test_a_base_of_another_language_is_refused(yesterday):
    with pytest.raises(MishearError, match=r"language is en, and these logs' is ru"):
        learned({"reference": ["привет мир"], "hypothesis": "привет"}, yesterday)


def test_a_folder_of_format_1_is_a_base_without_its_sentences(tmp_path, halves):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    update = learned(halves[1], str(tmp_path), min_callers=3)
    assert update.manifest["base"]["turns"] == 150 and "references" not in update.tables
    assert mishear.load(update).hear("a cheap bar").confidence is not None


def test_a_ready_made_name_works_as_a_folder_does(tmp_path, monkeypatch, yesterday, capsys):
    monkeypatch.setattr(ready_made, "FOLDER", tmp_path / "package")
    monkeypatch.chdir(tmp_path)
    yesterday.write("package/tourist")
    Path("in.csv").write_text("reference,hypothesis\na cheap bar,a jeep bar\n")
    assert main(["simulate", "tourist", "in.csv", "-o", "out.csv"]) == 0
    assert main(["evaluate", "tourist", "in.csv", "-o", "report.html"]) == 0
    assert main(["learn", "in.csv", "--base", "tourist", "--channel=fixed", "-o", "new"]) == 0
    assert "on top of a model of 300 turns" in capsys.readouterr().out
    assert mishear.load("tourist").channel_name == "fragment"
    Path("new").rename("tourist")
    assert mishear.load("tourist").channel_name == "fixed"
    with pytest.raises(MishearError, match="ready-made: tourist"):
        mishear.load("tourism")
