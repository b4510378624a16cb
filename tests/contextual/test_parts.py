"""The channel's compiled pieces, against independent answers."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq
from scipy.special import expit, logit

from mishear.channels.contextual import moves, network, shortlists
from mishear.channels.contextual.filing import LONGEST_LIST, Listed, Weighed, build_shortlists
from mishear.channels.contextual.move_odds import move_keys, move_odds
from mishear.channels.contextual.sound_keys import MOST_KEYS, outlines_of, sound_keys
from mishear.channels.contextual.sounds import compare, mark, pack_sounds, room_for_marks, unmark
from mishear.compiled.jit import kernel
from mishear.compiled.lookup import find_many
from mishear.compiled.random import mix
from mishear.compiled.strings import to_strings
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
    exact = LCSseq.normalized_similarity(first, second)
    rough = LCSseq.normalized_similarity(first.replace("b", "p"), second.replace("b", "p"))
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


@kernel
def all_keys(phones, keys):
    return sound_keys(phones, 0, len(phones), 1, keys)


def keys_of(phones):
    keys = np.zeros(MOST_KEYS, np.int64)
    return keys[: all_keys(np.array(phones, np.uint8), keys)].tolist()


@given(st.lists(st.integers(1, 100), min_size=2, max_size=15))
def test_a_word_has_the_key_of_each_sound_that_lacks_one_of_its_phones(phones):
    shorter = [phones[:at] + phones[at + 1 :] for at in reversed(range(len(phones)))]
    assert keys_of(phones)[6:] == [keys_of(sound)[0] for sound in shorter]


def sounds_of(*words):
    spoken = [Pronouncer().pronounce(word)[0] for word in words]
    return pack_sounds(to_strings(["", *words]), to_strings(["", *spoken]))


def test_words_share_a_sound_key_only_if_they_are_alike():
    sounds = sounds_of("cheap", "cheep", "chip", "sheep", "tomorrow")
    own, *others = (keys_of(row[1 : 1 + row[0]]) for row in sounds[1:])
    shared = [len(set(own) & set(keys)) for keys in others]
    assert shared[0] > max(shared[1:3]) and min(shared[1:3]) > shared[3] == 0


@kernel
def draw_pairs(lists, sound, nearness, said, drawn):
    for row in range(len(drawn)):
        search = shortlists.Search(sound, nearness, said, mix(0, row))
        place = shortlists.find_list(lists, 7)
        best = shortlists.weigh_list(lists, place, search, shortlists.no_scores())
        for turn in range(2):
            drawn[row, turn], best = shortlists.take_best(lists, best, 1)


def drawn_from(sounds, weights, like, nearness):
    words, nothing = np.arange(1, len(weights) + 1), Weighed(np.zeros(0, int), np.zeros(0))
    listed = Listed(np.array([7]), np.zeros_like(words), Weighed(words, np.array(weights)))
    lists, drawn = build_shortlists(sounds, [nothing] * 2, [listed]), np.zeros((20_000, 2), int)
    draw_pairs(lists, outlines_of(sounds, np.array([like]))[0], nearness, like, drawn)
    return drawn


@pytest.mark.parametrize("nearness", [0, 3])
def test_a_list_is_drawn_by_weight_and_sound_without_the_word_said(nearness):
    sounds = sounds_of(
        *["the", "cheap", "chip", "sheep", "tomorrow", "jeep", "keep", "cheek", "each", "a"]
    )
    weights = np.array([20.0, 9, 5, 4, 8, 1, 3, 2, 2, 6])
    drawn = drawn_from(sounds, weights, 2, nearness)
    outlines = outlines_of(sounds, np.arange(1, 11)).view(np.uint32)
    expected = weights * np.exp(-nearness / 8 * np.bitwise_count(outlines ^ outlines[1]))
    expected[1] = 0
    shares = np.bincount(drawn[:, 0], minlength=11)[1:] / len(drawn)
    # The noise has only 1,024 patterns, however many the draws.
    assert shares == pytest.approx(expected / expected.sum(), abs=0.04)
    assert 2 not in drawn and (drawn[:, 0] != drawn[:, 1]).all()


def test_a_list_keeps_its_first_phrases():
    drawn = drawn_from(np.zeros((100, 32), np.uint8), [1.0] * 90, 99, 0)
    assert set(drawn.ravel()) == set(range(1, LONGEST_LIST + 1))


def test_a_contexts_odds_are_smoothed_towards_the_words():
    table = {
        "state": [0, 0, 0, 0],
        "before": [5, 5, 6, 6],
        "word": [9, 9, 9, 8],
        "after": [1, 1, 1, 1],
        "kind": [moves.KEEP, moves.SWAP, moves.KEEP, moves.KEEP],
        "count": [2, 8, 30, 60],
    }
    usual, index = move_odds({name: np.array(column) for name, column in table.items()})
    added = find_many(index, move_keys(0, 5, 9, 1)).view(np.int8).reshape(5, 8)[:, 0]
    overall = 8.5 / 100.6
    word = (8 + 4 * overall) / (40 + 4)
    state = (8 + 6 * word) / (40 + 6)
    left = (8 + 5 * state) / (10 + 5)
    found = (usual[0] + np.cumsum([0, *added[:3]])) / 8
    assert found == pytest.approx(logit([overall, word, state, left]), abs=0.063)


@kernel
def run_network(trained, features):
    return network.output_of(trained, network.sums_of(trained, features, len(features)), 0)


def test_a_network_learns_an_interaction_and_runs_as_it_was_trained():
    rng = np.random.default_rng(0)
    features = np.column_stack([np.ones(6000), rng.choice([-1, 1], (6000, 3))]).astype(np.float32)
    truth = 1.5 * features[:, 1] * features[:, 2] + 0.5 * features[:, 3]
    seen = (rng.random(6000) < expit(truth))[:, None].astype(np.float32)
    features[:, 1] = 100 + 40 * features[:, 1]  # A feature's scale and centre must not matter.
    trained = network.train(
        network.untrained(4, [], 1, linear=2),
        1.0,
        features,
        np.arange(6001),
        lambda at, s: expit(s) - seen[at],
    )
    found = network.outputs(trained, features)[:, 0]
    assert found == pytest.approx(truth, abs=0.3)
    assert run_network(trained, features[0]) == pytest.approx(found[0], abs=1e-4)


@given(st.integers(0, 10**12))
def test_the_rough_logarithm_is_close(count):
    assert network.rough_log(count) / 8 == pytest.approx(np.log2(1 + count) - 0.1, abs=0.12)


@given(st.floats(-200, 200))
def test_the_quick_exponential_is_close(value):
    assert network.exp(value) == pytest.approx(np.exp(value), rel=0.004)
