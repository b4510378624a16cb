"""The models that ship in the package."""

import re
import tomllib
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

import mishear
from mishear import ready_made
from mishear.cli.main import main
from mishear.model.folder import Model
from mishear.text.align import word_errors
from mishear.text.pairs import spoken_pairs

NAMES = ["google-web", "whisper-large", "whisper-small"]
BANK = [
    "I would like to know why my card was declined at the shop.",
    "Can you send the money from my savings account to my landlord?",
    "The transfer that I made last week has not arrived.",
    "Please tell me how much is left on the loan.",
]
WORD_ROWS = {
    "moves": ["before", "word", "after"],
    "heard_pairs": ["before", "word"],
    "confusions": ["before", "heard_1", "heard_2", "heard_3"],
}
OTHER_TABLES = {"vocabulary", "own_words", "writing", "effects", "slips"}
NETWORKS = {"where_network", "what_network", "plausibility_network"}


@pytest.fixture(scope="module", params=NAMES)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def sim(name):
    return mishear.load(name)


def rate(heard):
    errors, words = word_errors(*spoken_pairs(heard["reference"], heard["hypothesis"], "en"))
    return errors.sum() / words.sum()


def test_it_is_small_and_all_of_it_reaches_a_wheel(name):
    files = set((ready_made.FOLDER / name).iterdir())
    assert sum(file.stat().st_size for file in files) < 5_000_000
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
    patterns = project["tool"]["setuptools"]["package-data"]["mishear.ready_made"]
    assert files <= {file for pattern in patterns for file in ready_made.FOLDER.glob(pattern)}


def test_it_holds_statistics_and_no_run_of_more_than_three_words(name):
    model = Model.read(name)
    filled = {table for table, rows in model.tables.items() if rows.height}
    assert filled == set(WORD_ROWS) | OTHER_TABLES | NETWORKS and not model.files

    def words(*columns):
        return pl.sum_horizontal(pl.col(columns) >= 0)

    for table, run in WORD_ROWS.items():
        assert model.tables[table].select(words(*run).max()).item() <= 3
    # An insertion is stored with the word after it.
    inserted = model.tables["confusions"].filter("inserted")
    assert inserted.select(words(*WORD_ROWS["confusions"], "said_1").max()).item() <= 3
    for table in OTHER_TABLES:
        for column in model.tables[table].select(pl.col(pl.String).exclude("pronunciation")):
            assert column.str.count_matches(r"\S+").max() <= 3, (table, column.name)


def test_its_sources_topics_stay_out_of_a_sentence_about_a_bank(sim):
    heard = sim.hear_many(BANK, samples=2500, condition=None)["hypothesis"].to_pylist()
    topics = r"\b(remote control|mr\.? president|commission|parliament|european|olly|alexa|alarm)\b"
    assert len(re.findall(topics, " ".join(heard), re.IGNORECASE)) <= 3


@pytest.mark.parametrize("wer", [0.02, 0.5])
def test_the_dial_reaches(name, wer):
    heard = mishear.load(name, wer=wer).hear_many(BANK, samples=500)
    assert rate(heard) == pytest.approx(wer, rel=0.15)


def test_its_conditions_rank_as_it_says(name, sim):
    stated = ready_made.facts(name)["conditions"]
    rates = {it: rate(sim.hear_many(BANK, samples=300, condition=it)) for it in stated}
    assert sorted(rates, key=rates.get) == sorted(stated, key=stated.get)
    assert min(rates.values()) < rate(sim.hear_many(BANK, samples=300)) < max(rates.values())


def test_it_gives_lists_and_no_scores(name):
    heard = mishear.load(name, nbest=3).hear(BANK[0], id=0)
    assert len(heard.nbest) > 1
    assert {heard.confidence} | {entry["confidence"] for entry in heard.nbest} == {None}


@pytest.mark.parametrize(
    "said",
    ["Send $250 by Friday.", "send $250 by Friday", "send two hundred fifty dollars by friday"],
)
def test_whisper_writes_as_whisper_does(said):
    heard = mishear.load("whisper-large", wer=0).hear_many([said], samples=200)
    assert Counter(heard["hypothesis"].to_pylist()).most_common(1)[0][0] == "Send $250 by Friday."


def test_the_command_lists_them(capsys):
    assert main(["models"]) == 0
    listed = capsys.readouterr().out
    assert [line for line in listed.splitlines() if line in NAMES] == NAMES
    assert listed.count("CC BY 4.0") == 3 and "meetings" in listed
