import math

import numpy as np
import pytest
from scipy.integrate import quad

from mishear.errors import MishearError
from mishear.phonetics.constants import Constants
from mishear.phonetics.curves import Curve
from mishear.phonetics.distance import distances
from mishear.phonetics.grammar import analyse_grammar
from mishear.phonetics.pronounce import Pronouncer

PUBLISHED = Constants(grammar_sharpness=2.0, grammar_bias=0.0)


def test_predictions_follow_the_equations():
    phrases = ["either", "ether", "neither", "tomato"]
    variants = [Pronouncer().pronounce(phrase) for phrase in phrases]
    likeness = np.array([[np.exp(-2 * distances(a, b)).sum() for b in variants] for a in variants])
    posterior = likeness / likeness.sum(axis=1, keepdims=True)
    found = analyse_grammar(phrases, constants=PUBLISHED)
    assert found.acoustic_perplexity == pytest.approx(posterior.diagonal().prod() ** -0.25)
    assert found.predicted_wer == pytest.approx(1 - posterior.diagonal().mean())
    assert len(found.pairs) == 6
    for pair in found.pairs:
        said, heard = phrases.index(pair.said), phrases.index(pair.heard)
        assert pair.probability == pytest.approx(
            max(posterior[said, heard], posterior[heard, said])
        )


def test_whole_sentences_follow_them_too():
    phrases = [f"read the data {way} either of the stations" for way in ("to", "for", "from")]
    variants = [Pronouncer().pronounce_phrase(phrase) for phrase in phrases]
    likeness = np.array([[np.exp(-2 * distances(a, b)).sum() for b in variants] for a in variants])
    expected = (likeness.diagonal() / likeness.sum(axis=1)).prod() ** (-1 / 3)
    assert expected > 1.01
    assert analyse_grammar(phrases, constants=PUBLISHED).acoustic_perplexity == pytest.approx(
        expected
    )


def test_homophones_are_flagged_and_left_out_of_perplexity():
    found = analyse_grammar(["right", "write"])
    assert (found.acoustic_perplexity, found.predicted_wer) == (1, 0.5)
    assert [pair.homophones for pair in found.pairs] == [True]


def test_every_pair_of_homophones_is_listed():
    found = analyse_grammar(["two", "too", "ice cream", "I scream", "2", "tea"], most_pairs=1)
    assert len(found.pairs) == 4
    assert all(pair.homophones for pair in found.pairs)


def test_rhymes_are_harder_than_the_radio_alphabet():
    rhymes = analyse_grammar(["b", "d", "p", "t"])
    radio = analyse_grammar(["bravo", "delta", "papa", "tango"])
    assert rhymes.acoustic_perplexity > radio.acoustic_perplexity
    assert rhymes.predicted_wer > radio.predicted_wer
    assert radio.right.mean > rhymes.right.mean > rhymes.wrong.mean


def test_repeats_count_once_and_symbols_are_reported():
    found = analyse_grammar(["Sales", "sales!", "#", "*"])
    assert (found.phrases, found.unpronounced, found.predicted_wer) == (3, ["#", "*"], 0)


@pytest.mark.parametrize("phrases", [[], ["#"], "yes", [1], ["la " * 51], ["a"] * 20_001])
def test_what_is_no_grammar_is_refused(phrases):
    with pytest.raises(MishearError):
        analyse_grammar(phrases)


def test_a_curve_is_a_density():
    curve = Curve(high=0.7, falling=3.0, rising=9.0)
    assert curve.cdf(1.0) == pytest.approx(1)
    assert curve.cdf(0.6) == pytest.approx(quad(curve.density, 0, 0.6)[0])
    assert curve.mean == pytest.approx(quad(lambda x: x * curve.density(x), 0, 1)[0])


def test_fitting_recovers_a_curve():
    curve = Curve(high=0.7, falling=5.0, rising=12.0)
    scores = curve.quantiles(np.linspace(0, 1, 4000))
    fitted = Constants().right.fitted(scores, math.e).at(math.e)
    assert fitted == pytest.approx(curve, rel=0.05)
