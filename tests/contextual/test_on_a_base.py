"""What the channel takes from a base, and what from the new logs."""

import random

import numpy as np
import polars as pl
import pytest

import mishear
from mishear.channels.contextual.calibration import pooled_with_base
from mishear.channels.contextual.storing import NETWORKS, load_network
from mishear.corpus.settings import LearnSettings
from mishear.learning.fitting import learn

PLACES = ["north", "south", "centre", "station", "river", "market", "museum", "park"]


def logs(size, word, mistaken, chance, seed=0):
    rng = random.Random(seed)
    said = [f"a {word} by the {rng.choice(PLACES)} or {rng.choice(PLACES)}" for _ in range(size)]
    heard = [text.replace(word, mistaken) if rng.random() < chance else text for text in said]
    return pl.DataFrame({"reference": said, "hypothesis": heard})


def learned(turns, base=None):
    return learn([turns.to_arrow()], LearnSettings("contextual", min_callers=1, base=base))


def share(model, word, mistaken):
    heard = mishear.load(model).hear_many(logs(2000, word, word, 0, seed=9)["reference"])
    return pl.Series(heard["hypothesis"]).str.contains(f"a {mistaken} by").mean()


@pytest.fixture(scope="module")
def base():
    return learned(logs(2000, "bar", "car", 0.4))


def test_a_few_lucky_turns_leave_the_bases_errors_and_networks(base):
    lucky = logs(6, "bar", "car", 0.25, seed=1)
    update, alone = learned(lucky, base), learned(lucky)
    assert share(update, "bar", "car") == pytest.approx(0.4, abs=0.06)
    for name in NETWORKS:
        first, second, third = (
            load_network(it.tables, name).hidden for it in (base, update, alone)
        )
        assert np.linalg.norm(second - first) < np.linalg.norm(third - first) / 2, name


def test_many_turns_add_their_own_errors_and_the_bases_stay(base):
    update = learned(logs(2000, "hotel", "motel", 0.2), base)
    assert share(update, "hotel", "motel") == pytest.approx(0.2, abs=0.04)
    assert share(update, "bar", "car") > 0.2


@pytest.mark.parametrize(
    ("turns", "rate", "expected"),
    [(10, 0.3, 0.5), (5000, 0.3, 0.3), (5000, 0.51, 0.507)],
    ids=["chance explains the gap", "the recogniser has changed", "both agree"],
)
def test_the_rate_is_the_bases_as_far_as_chance_explains_the_gap(turns, rate, expected):
    real = 1.0 * (np.arange(turns) < round(rate * turns))
    pooled = pooled_with_base(real, np.full(turns, 0.5), base_errors=1000)
    assert pooled.mean() == pytest.approx(expected, abs=0.004)
