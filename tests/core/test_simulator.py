import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from threading import current_thread

import jiwer
import numpy as np
import polars as pl
import pyarrow as pa
import pytest

import mishear
from mishear.errors import MishearError
from mishear.text.pairs import spoken_pairs

CONTEXT = ("id", "dialogue", "speaker", "condition", "system_act")


def wer(turns):
    spoken = spoken_pairs(turns["reference"], turns["hypothesis"])
    return jiwer.wer(*([t.replace("'", "") for t in side.to_pylist()] for side in spoken))


@pytest.mark.parametrize("source", ["text", "act"])
@pytest.mark.parametrize("channel", ["contextual", "fragment", "fixed"])
def test_one_call_gives_the_row_that_any_batch_does(tourist_model, tourist, channel, source):
    sim, turns = mishear.load(tourist_model, 5, channel, nbest=3), tourist[1][:120]
    rows = sim.hear_many(turns, samples=2, source=source).to_pylist()
    parts = [sim.hear_many(part, samples=2, source=source) for part in turns.iter_slices(50)]
    assert rows == [row for part in parts for row in part.to_pylist()]
    for row in reversed(rows):
        context = {name: row[name] for name in (*CONTEXT, "sample")}
        hear, given = (sim.hear_act, "act") if source == "act" else (sim.hear, "reference")
        heard = hear(row[given], **context)
        assert (heard.reference, heard.heard_act) == (row["reference"], row["heard_act"])
        # Without the act, confidence in the papers' channels goes by the words.
        if source == "act" or channel == "contextual":
            assert heard.nbest == row["nbest"]


def test_calls_without_an_id_differ_and_seeds_matter(tourist_model):
    def hear(seed):
        sim = mishear.load(tourist_model, seed)
        return [sim.hear("a cheap bar in the north").confidence for _ in range(20)]

    assert hear(0) == hear(0) != hear(1)
    assert len(set(hear(0))) > 15


def test_threads_and_pickles_change_nothing(tourist_model, tourist):
    sim, texts = mishear.load(tourist_model), tourist[1]["reference"].to_list()
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(lambda at: sim.hear(texts[at], id=at), range(600)))
    twin = pickle.loads(pickle.dumps(sim))
    assert threaded == [twin.hear(texts[at], id=at) for at in range(600)]


@pytest.mark.parametrize("cores", [1, 3])
def test_a_large_batch_is_the_same_on_any_number_of_cores(
    tourist_model, tourist, monkeypatch, cores
):
    monkeypatch.setattr(pa, "cpu_count", lambda: cores)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)
    sim, used = mishear.load(tourist_model, nbest=2), set()
    hear = sim.channel.hear
    monkeypatch.setattr(sim.channel, "hear", lambda *it: used.add(current_thread()) or hear(*it))
    texts = [f"{text} for ${at}" for at, text in enumerate(tourist[1]["reference"][:100])]
    rows = sim.hear_many(texts, samples=90).to_pylist()
    assert (current_thread() in used) == (cores == 1)
    assert [(row["id"], row["sample"]) for row in rows] == list(product(range(100), range(90)))
    for row in rows[::37]:
        assert row["nbest"] == sim.hear(row["reference"], id=row["id"], sample=row["sample"]).nbest


def test_a_text_that_is_too_long_is_named_by_its_row(tourist_model):
    with pytest.raises(MishearError, match="row 2: the reference has 20,001 words"):
        mishear.load(tourist_model).hear_many(["a", "a " * 20_001], samples=3)


def test_results_in_the_input_are_never_read_and_other_columns_pass(tourist_model, tourist):
    sim, turns = mishear.load(tourist_model), tourist[1][:50].with_columns(note=pl.lit("007"))
    heard = sim.hear_many(turns)
    assert heard.equals(sim.hear_many(turns.drop("hypothesis", "confidence", "nbest")))
    assert heard["note"].to_pylist() == ["007"] * 50


def test_any_kind_of_input(tourist_model):
    sim, texts = mishear.load(tourist_model), ["a cheap bar", "thank you"]
    expected = sim.hear_many({"reference": texts}, id=[1, 2])["hypothesis"]
    for data in (texts, tuple(texts), pl.Series(texts), [{"reference": t} for t in texts]):
        assert sim.hear_many(data, id=[1, 2])["hypothesis"].equals(expected)
    assert sim.hear_many([]).num_rows == 0
    mixed = sim.hear_many([{"reference": "hi"}, {"act": "bye()"}])
    assert (mixed["reference"][0].as_py(), mixed["reference"].null_count) == ("hi", 0)


@pytest.mark.parametrize("rate", [0.0, 0.02, 0.3, 0.6])
def test_the_dial_lands_on_the_rate(tourist_model, tourist, rate):
    sim = mishear.load(tourist_model, wer=rate, decoder="none")
    assert wer(sim.hear_many(tourist[1], samples=12)) == pytest.approx(rate, rel=0.03)


def test_confidence_falls_as_the_dial_rises(tourist_model, tourist):
    sims = (mishear.load(tourist_model, wer=rate) for rate in (0.05, 0.5))
    clean, noisy = (np.mean(sim.hear_many(tourist[1])["confidence"]) for sim in sims)
    assert clean > noisy + 0.05


def test_a_rate_out_of_reach_is_an_error(learn_pairs):
    with pytest.raises(MishearError, match="cannot reach"):
        mishear.load(learn_pairs([("a b", "a b")] * 9, "fragment"), wer=0.5).hear("a b")


def test_lists_are_falling_and_keep_their_top(tourist_model, tourist):
    turns = tourist[1][:200]
    one, many = (mishear.load(tourist_model, nbest=n).hear_many(turns) for n in (1, 8))
    assert one.drop_columns("nbest").equals(many.drop_columns("nbest"))
    assert np.mean([len(entries) for entries in many["nbest"].to_pylist()]) > 7.7
    for entries in many["nbest"].to_pylist():
        scores = [entry["confidence"] for entry in entries]
        assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda sim: sim.hear("a " * 20_001),
        lambda sim: sim.hear(None),
        lambda sim: sim.hear("\ud800"),
        lambda sim: sim.hear_act("inform(food="),
        lambda sim: sim.hear_many("one text"),
        lambda sim: sim.hear_many(["a", None]),
        lambda sim: sim.hear_many({"other": ["a"]}),
        lambda sim: sim.hear_many(["a"], samples=0),
        lambda sim: sim.hear("yes", grammar=["yes", "no"]),
        lambda sim: sim.hear_many(["yes"], grammar=["yes", "no"]),
    ],
)
def test_bad_input_is_refused(tourist_model, call):
    with pytest.raises(MishearError):
        call(mishear.load(tourist_model))


def test_the_longest_utterance_is_heard(tourist_model):
    heard = mishear.load(tourist_model, nbest=2).hear("a cheap bar please " * 5000)
    assert len(heard.hypothesis.split()) == pytest.approx(20_000, rel=0.5)
