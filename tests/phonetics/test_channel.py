import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path

import jiwer
import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import chisquare, kstest

import mishear
from mishear.channels.phonetic import choices
from mishear.channels.phonetic.bigrams import log_probability, read_bigrams, sentence_start
from mishear.corpus.settings import LearnSettings, UserFile
from mishear.errors import MishearError
from mishear.language.scoring import LanguageModel
from mishear.learning.fitting import learn
from mishear.model.folder import Model
from mishear.phonetics.constants import Constants
from mishear.phonetics.distance import distances
from mishear.phonetics.grammar import analyse_grammar
from mishear.phonetics.pronounce import Pronouncer

SENTENCES = [
    "i want an expensive hotel",
    "something inexpensive please",
    "a cheap bar in the north",
    "i want thai food",
    "a black tie event",
    "park the car by the bar",
    "fifteen or fifty people",
    "is it far to the pub",
]
MENU = ("fifteen", "fifty", "sixty", "sixteen", "six")


def learned(references, settings=None, **columns):
    table = pa.table({"reference": references, **columns})
    return learn([table], LearnSettings("phonetic", min_callers=1, **settings or {}))


def with_constants(model, **changes):
    constants = asdict(replace(Constants.of(model), **changes))
    return model | Model({"phonetic": model.manifest["phonetic"] | {"constants": constants}})


def hearings(sim, text, count=3000, **options):
    return Counter(sim.hear_many([text] * count, **options)["hypothesis"].to_pylist())


@pytest.fixture(scope="module")
def model():
    return Model.decode(learned(SENTENCES).encode(), "model")


def test_word_boundaries_move_both_ways(model):
    sim = mishear.load(model)
    assert hearings(sim, "i want an expensive hotel")["i want inexpensive hotel"]
    assert hearings(sim, "something inexpensive please")["something an expensive please"]


def test_a_word_that_was_never_seen_becomes_a_sound_alike(model):
    heard = hearings(mishear.load(model), "cheep")
    assert {word for word, _ in heard.most_common(2)} == {"cheep", "cheap"}


def test_substitutions_follow_sound_and_the_language_model(model):
    never = dict.fromkeys(["deletion", "insertion", "merge", "split"], -99.0)
    published = with_constants(model, sharpness=2.0, lm_weight=1.0, substitution=0.0, **never)
    heard = hearings(mishear.load(published), "far", 40_000)
    words, said = ["far", "bar", "car", "park"], Pronouncer().pronounce("far")
    prior = LanguageModel.of(model.files).probabilities(words, after=[""] * len(words))
    weights = prior * [np.exp(-2 * distances(said, Pronouncer().pronounce(w))[0, 0]) for w in words]
    counts = np.array([heard[word] for word in words])
    assert chisquare(counts, weights / weights.sum() * counts.sum()).pvalue > 0.001


def test_the_arrays_give_kenlms_probabilities(model):
    bigrams, words = read_bigrams(model.files, model.tables["vocabulary"]["word"])
    words, language = words.to_list(), LanguageModel.of(model.files)
    for history, row in [("", sentence_start(bigrams)), *zip(words, range(5), strict=False)]:
        found = np.exp([log_probability(bigrams, row, word) for word in range(len(words))])
        assert found == pytest.approx(language.probabilities(words, [history] * len(words)), 1e-4)


def test_only_the_language_models_words_are_heard():
    arpa = b"\\data\\\nngram 1=3\n\\1-grams:\n-1 <s>\n-0.3 SHEEP\n-0.3 CHIP\n\\end\\\n"
    model = learned(["cheap jeep"], {"lm": UserFile("own.arpa", arpa)})
    heard = hearings(mishear.load(model), "cheap")
    assert {word for text in heard for word in text.split()} == {"cheap", "sheep", "chip"}


def test_a_lexicon_travels_with_the_model():
    model = learned(SENTENCES, {"lexicon": UserFile("lexicon", b"xq P AH1 B")})
    heard = hearings(mishear.load(Model.decode(model.encode(), "model")), "xq")
    assert {word for word, _ in heard.most_common(2)} == {"xq", "pub"}


def test_chinese_characters_become_homophones():
    heard = hearings(mishear.load(learned(["中国很大", "十点钟见面", "我要喝水"])), "中国")
    assert {text for text, _ in heard.most_common(2)} == {"中国", "钟国"}


@pytest.mark.parametrize("wer", [0, 0.05, 0.5])
def test_the_dial_lands(model, wer):
    texts = SENTENCES * 2600
    heard = mishear.load(model, wer=wer).hear_many(texts)["hypothesis"].to_pylist()
    assert jiwer.wer(texts, heard) == pytest.approx(wer, rel=0.03)


def test_constants_are_recovered_from_logs():
    words = " ".join(SENTENCES).split()
    texts = [" ".join(random.Random(row).choices(words, k=6)) for row in range(3000)]
    truth = with_constants(learned(texts), sharpness=2.5, substitution=-1.0, insertion=-4.0)
    logs = mishear.load(truth).hear_many(texts)
    fitted = learned(texts, hypothesis=logs["hypothesis"], confidence=logs["confidence"])
    assert Constants.of(fitted).sharpness == pytest.approx(2.5, abs=0.4)
    again = mishear.load(fitted, seed=1).hear_many(texts)
    rates = [jiwer.wer(texts, heard["hypothesis"].to_pylist()) for heard in (logs, again)]
    assert rates[1] == pytest.approx(rates[0], rel=0.1)
    assert kstest(logs["confidence"].to_numpy(), again["confidence"].to_numpy()).statistic < 0.05


@pytest.mark.parametrize(
    ("references", "hypotheses"),
    [
        (["yes"], ["yes"]),
        (["yes"], [""]),
        (["[noise]", ""], ["uh", "a"]),
        (["a b", "c"], [None, "d"]),
    ],
)
def test_the_smallest_logs_give_a_model_without_scores(references, hypotheses):
    heard = mishear.load(learned(references, hypothesis=hypotheses), wer=0).hear("yes please")
    assert (heard.hypothesis, heard.confidence) == ("yes please", None)


@pytest.mark.parametrize("grammar", [None, MENU])
def test_scores_that_were_not_learned_are_labelled_as_predicted(model, caplog, grammar):
    scored = learned(SENTENCES, hypothesis=SENTENCES, confidence=[0.5] * len(SENTENCES))
    assert mishear.load(scored).hear("six", grammar=grammar).confidence
    assert not caplog.text
    assert mishear.load(model).hear("six", grammar=grammar).confidence
    assert "predicted from sound" in caplog.text


def test_scores_keep_the_recognisers_scale():
    scores = [float(600 + row) for row in range(40 * len(SENTENCES))]
    model = learned(SENTENCES * 40, hypothesis=SENTENCES * 40, confidence=scores)
    assert (
        500 < mishear.load(model).hear_many(SENTENCES * 40)["confidence"].to_numpy().mean() < 1000
    )


@pytest.mark.parametrize("grammar", [None, MENU])
def test_calls_batches_and_threads_agree(model, grammar):
    texts = [*SENTENCES, "", "fifty", "six sixteen", "[noise] 😀 zorblat", "six " * 400] * 3
    sim = mishear.load(model, nbest=4)
    batch = sim.hear_many(texts, grammar=grammar)["nbest"].to_pylist()
    with ThreadPoolExecutor(2) as pool:
        calls = pool.map(
            lambda row: sim.hear(texts[row], id=row, grammar=grammar), range(len(texts))
        )
        assert [heard.nbest for heard in calls] == batch


def test_what_was_heard_earlier_changes_nothing():
    model = learned(["the wheel will sell", "tell the bell", "we feel well"])
    fresh, used = mishear.load(model), mishear.load(model)
    used.hear("well", id=0)
    turns = [{"id": row, "reference": "we'll"} for row in range(300)]
    assert used.hear_many(turns) == fresh.hear_many(turns)
    assert "wheel" in fresh.hear_many(turns)["hypothesis"].to_pylist()


def test_forgetting_words_changes_nothing(model, monkeypatch):
    expected = mishear.load(model).hear_many(SENTENCES * 3)
    monkeypatch.setattr(choices, "_CAPACITY", 8)
    assert mishear.load(model).hear_many(SENTENCES * 3) == expected


def test_a_grammar_is_heard_as_predicted(model):
    found, sim = analyse_grammar(MENU), mishear.load(model)
    for pair in found.pairs[:3]:
        share = hearings(sim, pair.said, 20_000, grammar=MENU)[pair.heard] / 20_000
        assert share == pytest.approx(pair.probability, abs=0.01)
    turns = sim.hear_many(list(MENU) * 2000, grammar=MENU).to_pylist()
    right = [turn["confidence"] for turn in turns if turn["reference"] == turn["hypothesis"]]
    assert 1 - len(right) / len(turns) == pytest.approx(found.predicted_wer, abs=0.015)
    assert kstest(right, found.right.cdf).statistic < 0.03


def test_the_grammar_may_change_every_turn(model):
    sim, errors = mishear.load(model), Counter()
    for _ in range(300):
        for grammar in (["fifty", "fifteen"], ["fifty", "operator"]):
            heard = sim.hear("fifty", grammar=grammar).hypothesis
            assert heard in grammar
            errors[grammar[1]] += heard != "fifty"
    assert errors["fifteen"] > 3 * errors["operator"]


def test_any_text_comes_out_as_the_grammars_phrases(model):
    sim, cities = mishear.load(model), ["New York", "Boston", "Denver"]
    assert hearings(sim, "austin", grammar=cities).most_common(1)[0][0] == "Boston"
    assert (
        hearings(sim, "new york denver", grammar=cities).most_common(1)[0][0] == "New York Denver"
    )


def test_a_grammars_list_is_distinct_and_keeps_its_top(model):
    lists = mishear.load(model, nbest=9).hear_many(["fifty"] * 50, grammar=MENU)
    tops = mishear.load(model).hear_many(["fifty"] * 50, grammar=MENU)
    assert lists["hypothesis"] == tops["hypothesis"]
    for entries in lists["nbest"].to_pylist():
        assert sorted(entry["hypothesis"] for entry in entries) == sorted(MENU)


@pytest.mark.parametrize("grammar", ["yes", [], [["yes"]], [1]])
def test_a_bad_grammar_is_refused(model, grammar):
    with pytest.raises(MishearError, match="grammar"):
        mishear.load(model).hear("yes", grammar=grammar)


def test_a_binary_language_model_gives_its_words_without_history():
    binary = (Path(__file__).parents[1] / "language" / "shouting.bin").read_bytes()
    model = learned(["hello"], {"lm": UserFile("own.bin", binary)})
    bigrams, words = read_bigrams(model.files, model.tables["vocabulary"]["word"])
    language = LanguageModel.of(model.files)
    rows = [words.to_list().index(word) for word in language.words]
    found = np.exp([log_probability(bigrams, rows[0], row) for row in rows])
    assert found == pytest.approx(language.probabilities(language.words))
