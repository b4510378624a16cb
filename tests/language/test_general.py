import numpy as np
import pytest
from pocketsphinx import Config, LogMath, NGramModel, get_model_path

from mishear.language.general import UNKNOWN_LOG, general_english, log_probabilities
from mishear.text.tokens import tokenise


def score(text):
    *context, word = tokenise([text]).ids[:, None]
    return [float(log[0]) for log in log_probabilities(context[-1], word, *context[:-1])]


def test_common_phrases_have_the_source_models_probabilities():
    base = LogMath()
    source = NGramModel(Config(), base, get_model_path("en-us/en-us.lm.bin"))
    for text in ["thank you", "of the", "i don't", "i don't know", "in new york", "a cup of"]:
        backwards = text.split()[::-1]
        expected = [base.log_to_ln(source.prob(words)) for words in (backwards, backwards[:1])]
        assert score(text) == pytest.approx(expected, abs=0.07)


@pytest.mark.parametrize("context", ["zxqv the", "zxqv zebra", "one of", "a cheap"])
def test_what_follows_a_context_sums_to_one(context):
    ids = general_english().ngrams.ids[1:]
    first, before = (np.full(len(ids), word) for word in tokenise([context]).ids)
    assert np.exp(log_probabilities(before, ids, first)[0]).sum() == pytest.approx(1, abs=0.08)


def test_an_unknown_word_is_unlikely():
    assert score("zxqv qqzx") == [UNKNOWN_LOG, UNKNOWN_LOG]
