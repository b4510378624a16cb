import numpy as np
import polars as pl
import pytest
from scipy import stats

import mishear

PAIRS = [("yes", "yes")] * 1000 + [("yes", "yet")] * 1000
RANDOM = np.random.default_rng(0)
RIGHT, WRONG = RANDOM.beta(6, 2, 1000), RANDOM.beta(2, 4, 1000)


@pytest.mark.parametrize("channel", ["contextual", "fragment"])
@pytest.mark.parametrize("scale", [lambda p: p, lambda p: np.rint(1000 * p), np.log])
def test_scores_follow_the_logs_on_their_own_scale(learn_pairs, channel, scale):
    model = learn_pairs(PAIRS, channel, confidence=scale(np.r_[RIGHT, WRONG]))
    sim = mishear.load(model, channel=channel, nbest=2)
    heard = pl.DataFrame(sim.hear_many(["yes"], samples=4000))
    for right, logged in ((True, RIGHT), (False, WRONG)):
        drawn = heard.filter((pl.col("hypothesis") == "yes") == right)["confidence"]
        assert stats.ks_2samp(drawn, scale(logged)).statistic < 0.05
    assert sim.probability(scale(0.25)) == pytest.approx(0.25)
    scores = heard["nbest"].list.eval(pl.element().struct["confidence"])
    assert (scores.list.first() >= scores.list.last()).all()


def test_logs_without_scores_give_none(learn_pairs):
    sim = mishear.load(learn_pairs(PAIRS), nbest=2)
    assert sim.hear_many(["yes"])["confidence"].to_pylist() == [None]
    assert {entry["confidence"] for entry in sim.hear("yes").nbest} == {None}


@pytest.mark.parametrize(
    ("scores", "ceiling"),
    [
        ([0.9, 0.3, 0.8, -1], 1),
        ([0.9, 0.3, 0.8, 85], 1),
        ([0.9, 0.3, *[-1] * 5], 1),
        ([90, 30, 80, -1], 100),
        ([1, 0, 45, 99, 100], 100),
        ([-0.1, -2.5, 0, -1], 0),
    ],
)
def test_the_scale_is_that_of_the_bulk_and_other_scores_are_left_out(learn_pairs, scores, ceiling):
    model = learn_pairs(PAIRS[: len(scores)], "fixed", confidence=np.array(scores, float))
    sim = mishear.load(model)
    assert sim.probability(ceiling) == 1
    assert sim.probability(ceiling - 0.5) < 1
    drawn = sim.hear_many(["yes"], samples=200)["confidence"].to_numpy()
    assert drawn.max() <= ceiling
    assert drawn.min() >= (0 if ceiling else -2.5)
