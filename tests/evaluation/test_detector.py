import itertools
import random

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from mishear.compiled.strings import to_arrow
from mishear.evaluation.detector.classifier import area_under_curve
from mishear.evaluation.detector.detection import Detection
from mishear.language.general import general_english
from mishear.language.learn import parse_language
from mishear.model.folder import Model

ENGLISH = to_arrow(general_english().spellings).to_pylist()[2:]  # The commonest first.
WORDS = ENGLISH[300:340]
SCHEMA = {
    **{"bucket": int, "turn_key": int, "confidence": float, "alternatives": pl.List(pl.String)},
    **dict.fromkeys(("reference", "hypothesis", "act", "heard_act"), str),
}


def turns(rows):
    keyed = [row | {"bucket": at // 5, "turn_key": at} for at, row in enumerate(rows)]
    return pl.DataFrame(keyed, SCHEMA)


def side(seed, slip="oops", bursty=False, score=lambda rng, wrong: None, count=400):
    """The same sentences each time, with a fifth of their words replaced."""
    script, rng, rows = random.Random(0), random.Random(seed), []
    for _ in range(count):
        said = script.sample(WORDS, 8)
        rate = rng.choice([0, 0, 0.6]) if bursty else 0.2
        heard = [slip if rng.random() < rate else word for word in said]
        texts = {"reference": " ".join(said), "hypothesis": " ".join(heard)}
        rows.append(texts | {"confidence": score(rng, said != heard)})
    return turns(rows)


def detect(real, simulated):
    return Detection(real, simulated, Model({"language": "en"}))


def test_auc_agrees_with_scikit_learn_when_scores_tie():
    rng = np.random.default_rng(0)
    real, simulated = rng.integers(1, 6, 200), rng.integers(0, 5, 200)
    expected = roc_auc_score([1] * 200 + [0] * 200, np.r_[real, simulated])
    assert area_under_curve(real, simulated, pl.Series(range(200))).value == pytest.approx(expected)


def test_two_draws_from_one_source_cannot_be_told_apart():
    found = [detect(side(seed), side(seed + 100)) for seed in range(3)]
    aucs = [auc for detection in found for auc in detection.aucs.values()]
    assert np.mean([auc.value for auc in aucs]) == pytest.approx(0.5, abs=0.03)
    assert sum(auc.low <= 0.5 <= auc.high for auc in aucs) >= len(aucs) - 2
    assert not any(any(detection.giveaways().values()) for detection in found)


def test_it_finds_other_confusions_at_the_same_rate_and_names_them():
    found = detect(side(1), side(2, slip="eeps"))
    assert found.aucs["auc_words"].low > 0.9
    giveaway = next(it for it in found.giveaways()["auc_words"] if "eeps" in it.feature)
    share = side(2, slip="eeps")["hypothesis"].str.contains("eeps").mean()
    assert (giveaway.real, giveaway.simulated) == (0, share)
    for example in giveaway.examples:
        assert "eeps" in [phrase.heard for phrase in example.simulated.phrases]


def test_it_finds_the_same_errors_spread_differently():
    assert detect(side(1, bursty=True), side(2)).aucs["auc_words"].low > 0.75


def test_it_hears_errors_that_are_spelled_alike_but_do_not_sound_alike():
    """A doubled last letter leaves a word's sound alone. Another letter there does not."""
    words = [w for w in ENGLISH[:9000] if len(w) > 4 and w[-1] in "lnt"][:300]
    real, simulated = (
        turns([{"reference": word, "hypothesis": word + (end or word[-1])} for word in words])
        for end in ("", "z")
    )
    found = detect(real, simulated)
    assert found.aucs["auc_words"].value < 0.6 and found.aucs["auc_listener"].value > 0.8
    assert "sound" in found.giveaways()["auc_listener"][0].feature


def test_it_knows_which_errors_read_as_english():
    """Both sides add a word that each turn alone has, but only one adds a common word."""
    words = [word for word in ENGLISH if word.isalpha() and len(word) == 7]
    real, simulated = (
        turns([{"reference": "it is", "hypothesis": f"it is {word}"} for word in added])
        for added in (words[:300], words[-300:])
    )
    found = detect(real, simulated).aucs
    assert found["auc_words"].value < 0.6 and found["auc_listener"].value > 0.95


def test_other_languages_use_the_models_language_model_if_it_has_one():
    words = ["".join(letters) for letters in itertools.product("bdlmn", "aeiou", repeat=2)][:400]
    unigrams = [f"-1 {word}" for word in ("<s>", "</s>", "es", *words[::2])] + ["-9 <unk>"]
    arpa = ["\\data\\", f"ngram 1={len(unigrams)}", "ngram 2=1", "\\1-grams:", *unigrams]
    language = parse_language("\n".join([*arpa, "\\2-grams:", "-1 <s> es", "\\end\\"]).encode(), "")
    sides = [
        turns([{"reference": "es", "hypothesis": f"es {word}"} for word in words[first::2]])
        for first in (0, 1)
    ]
    deaf, fluent = (Model({"language": "es"}, files=files) for files in ({}, language.files))
    assert Detection(*sides, deaf).aucs["auc_listener"].value < 0.6
    assert Detection(*sides, fluent).aucs["auc_listener"].value > 0.95


def test_it_sees_written_form_where_the_words_are_the_same():
    plain = side(1)
    found = detect(plain.with_columns(pl.col("hypothesis") + "."), plain)
    assert found.aucs["auc_words"].value == 0.5 and found.aucs["auc_written"].value > 0.99
    assert next(iter(found.giveaways())) == "auc_written"


def test_it_sees_lists_that_hold_the_truth_too_often():
    def listing(turns, second):
        return turns.with_columns(alternatives=pl.concat_list(second))

    real = listing(side(1), pl.col("hypothesis") + " uh")
    found = detect(real, listing(side(2), pl.col("reference"))).aucs
    assert found["auc_words"].value < 0.6 and found["auc_lists"].low > 0.9


def test_it_finds_scores_that_do_not_suit_the_errors():
    telling = side(1, bursty=True, score=lambda rng, wrong: rng.random() + (not wrong))
    blind = side(2, bursty=True, score=lambda rng, _: rng.random() + (rng.random() < 2 / 3))
    found = detect(telling, blind).aucs
    assert found["auc_words"].value < 0.6 and found["auc_with_confidence"].low > 0.6


def test_scores_missing_from_the_logs_do_not_give_them_away():
    patchy = side(1, score=lambda rng, _: rng.choice([None, rng.random()]))
    whole = side(2, score=lambda rng, _: rng.random())
    assert detect(patchy, whole).aucs["auc_with_confidence"].low < 0.5


def test_it_declines_too_few_turns():
    assert detect(side(1, count=99), side(2, count=99)).aucs == {}


def test_two_faultless_sides_are_at_chance():
    faultless = side(1, count=100).with_columns(hypothesis="reference")
    assert {auc.value for auc in detect(faultless, faultless).aucs.values()} == {0.5}
