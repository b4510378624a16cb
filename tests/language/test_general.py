import numpy as np
import pytest
from pocketsphinx import Config, LogMath, NGramModel, get_model_path

from mishear.language.general import UNKNOWN_LOG, general_english, log_probabilities
from mishear.text.tokens import tokenise


def score(before, word):
    return [float(p[0]) for p in log_probabilities(*(tokenise([w]).ids for w in (before, word)))]


def test_common_pairs_have_the_source_models_probabilities():
    base = LogMath()
    source = NGramModel(Config(), base, get_model_path("en-us/en-us.lm.bin"))
    for before, word in [("thank", "you"), ("new", "york"), ("of", "the"), ("i", "don't")]:
        expected = [base.log_to_ln(source.prob(words)) for words in ([word, before], [word])]
        assert score(before, word) == pytest.approx(expected, abs=0.07)


def test_what_follows_a_word_sums_to_one():
    ids = np.unique(general_english().ids[1:])
    for before in tokenise(["the", "cheap", "zebra"]).ids:
        following, _ = log_probabilities(np.full(len(ids), before), ids)
        assert np.exp(following).sum() == pytest.approx(1, abs=0.08)


def test_an_unknown_word_is_unlikely():
    assert score("zxqv", "qqzx") == [UNKNOWN_LOG, UNKNOWN_LOG]
