import csv
import json

import jiwer
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from mishear.text.acts import parse_act
from mishear.tourist import CORPUS, ONTOLOGY, VENUES
from mishear.tourist.phrasing import WORDINGS
from mishear.tourist.script import write_script

VALUES = json.loads(ONTOLOGY.read_text())["informable"]


@pytest.fixture(scope="module")
def corpus():
    return pl.read_parquet(CORPUS)


def test_the_corpus_is_large_small_and_noisy_enough(corpus):
    assert corpus.height >= 5000 and CORPUS.stat().st_size < 2_000_000
    assert 0.15 < jiwer.wer(corpus["reference"].to_list(), corpus["hypothesis"].to_list()) < 0.35
    assert corpus["speaker"].n_unique() == corpus["condition"].n_unique() == 3


def test_the_corpus_was_recorded_from_todays_script(corpus):
    script = pl.DataFrame(write_script(calls=600, seed=0))
    assert corpus.select(script.columns).equals(script)


def test_confidence_tells_right_from_wrong(corpus):
    assert roc_auc_score(corpus["reference"] == corpus["hypothesis"], corpus["confidence"]) > 0.8


def test_every_value_of_an_act_is_in_the_ontology_and_is_said(corpus):
    for act, reference in corpus.select("act", "reference").unique().iter_rows():
        for slot, value in (item for part in parse_act(act) for item in part.items):
            if value not in (None, "dontcare"):
                assert value in VALUES[slot]
                assert any(said in reference for said in WORDINGS["synonyms"].get(value, [value]))


def test_the_venues_have_exactly_the_ontologys_values():
    venues = list(csv.DictReader(VENUES.read_text().splitlines()))
    for slot, values in VALUES.items():
        assert {venue[slot] for venue in venues} - {""} == set(values)
