"""The channel's compiled pieces, against independent answers."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from scipy.special import expit

from mishear.channels.contextual import moves, network
from mishear.channels.contextual.shortlists import (
    Listed,
    build_shortlists,
    by_sound,
    gather,
    room_for_pool,
)
from mishear.channels.contextual.sounds import compare, mark, pack_sounds, room_for_marks, unmark
from mishear.compiled.jit import kernel
from mishear.compiled.strings import to_strings
from mishear.compiled.vectors import add_rows
from mishear.corpus.aligned import align_pairs
from mishear.phonetics.pronounce import Pronouncer

WORDS = st.lists(st.text("ptkbmi", min_size=1, max_size=12), min_size=1, max_size=4)


@kernel
def likeness(sounds, words, said, marks):
    marked = mark(sounds, words, 0, said, marks)
    alike = compare(sounds, marks, marked, words, said, len(words))
    unmark(sounds, words, 0, said, marks)
    return alike.exact, alike.rough, alike.spelled


@given(WORDS, WORDS)
def test_likeness_agrees_with_rapidfuzz(said, heard):
    words, marks = said + heard, room_for_marks()
    sounds = pack_sounds(to_strings(words), to_strings(map(" ".join, words)))
    first, second = "".join(said), "".join(heard)
    exact = Levenshtein.normalized_similarity(first, second)
    rough = Levenshtein.normalized_similarity(first.replace("b", "p"), second.replace("b", "p"))
    found = likeness(sounds, np.arange(len(words)), len(said), marks)
    assert found == pytest.approx((exact, rough, exact))
    assert not marks.any()


@pytest.mark.parametrize(
    ("said", "heard", "move", "length", "period"),
    [
        ("we will meet at the old mill", "we will meet", moves.CUT_OFF, 4, 0),
        ("we will meet at the old mill", "we old mill", moves.DROP_PHRASE, 4, 0),
        ("we will meet", "we will meet thanks for watching", moves.INVENT_PHRASE, 3, 0),
        ("we will go home", "we will go home" + " go home" * 5, moves.LOOP, 10, 2),
        ("an expensive bar", "inexpensive bar", moves.MERGE, 1, 0),
    ],
)
def test_a_slip_is_one_move(said, heard, move, length, period):
    walk = moves.to_walk(align_pairs(pa.table({"reference": [said], "hypothesis": [heard]})))
    (at,) = np.flatnonzero(walk.move > moves.KEEP)
    assert (walk.move[at], walk.length[at], walk.period[at]) == (move, length, period)


def test_phrases_share_a_sound_key_only_if_they_are_alike():
    words = ["", "cheap", "cheep", "chip", "sheep", "tomorrow"]
    spoken = [Pronouncer().pronounce(word)[0] if word else "" for word in words]
    sounds = pack_sounds(to_strings(words), to_strings(spoken))
    listed = by_sound(sounds, np.arange(1, 6), np.ones(5))
    own = listed.keys[listed.phrases == 1]
    shared = [np.isin(listed.keys[listed.phrases == row], own).sum() for row in range(2, 6)]
    assert shared[0] > max(shared[1:3]) and min(shared[1:3]) > shared[3] == 0


def test_a_list_weighs_its_first_phrases_by_their_sound():
    keys, phrases = np.array([7, 9, 7, 7, 7]), np.arange(1, 6)
    outlines, weights = np.array([0b00, 0b11, 0b11, 0b01, 0b00]), np.array([5.0, 1, 4, 2, 1])
    lists, pool = build_shortlists([Listed(keys, phrases, outlines, weights)]), room_for_pool()
    size = gather(lists, 7, 3, 4, 0, 0.5 ** np.arange(65), pool, 0)
    assert lists.phrases[pool.rows[:size]].tolist() == [1, 3]
    assert pool.sums[:size].tolist() == [5, 6]


@kernel
def run_network(trained, features, sums):
    add_rows(trained.hidden, features, 0, len(features), sums, sums)
    return network.output_of(trained, sums, 0)


def test_a_network_learns_an_interaction_and_runs_as_it_was_trained():
    rng = np.random.default_rng(0)
    features = np.column_stack([np.ones(6000), rng.choice([-1, 1], (6000, 3))]).astype(np.float32)
    truth = 1.5 * features[:, 1] * features[:, 2] + 0.5 * features[:, 3]
    seen = (rng.random(6000) < expit(truth))[:, None].astype(np.float32)
    trained = network.train(
        network.untrained(4, 1), 1.0, features, np.arange(6001), lambda at, s: expit(s) - seen[at]
    )
    found = network.outputs(trained, features)[:, 0]
    assert found == pytest.approx(truth, abs=0.3)
    assert run_network(trained, features[0], np.zeros(32, np.float32)) == pytest.approx(
        found[0], abs=1e-4
    )


@given(st.floats(1e-20, 1e20))
def test_the_quick_logarithm_is_close(value):
    assert network.log2(value) == pytest.approx(np.log2(value), abs=0.01)
