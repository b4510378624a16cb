from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mishear.phonetics import costs
from mishear.phonetics.distance import distances
from mishear.phonetics.english import cmudict
from mishear.phonetics.neighbours import SoundAlikes
from mishear.phonetics.phones import PHONES


def cost(said, heard):
    return distances([said], [heard])[0, 0]


@pytest.mark.parametrize(("said", "heard"), [("p", "t"), ("b", "s"), ("i", "æ"), ("æ", "i")])
def test_a_substitution_costs_tverskys_ratio(said, heard):
    a, b = costs.features(PHONES[said]), costs.features(PHONES[heard])
    shared = sum(weight for name, weight in a.items() if b.get(name))
    lost, gained = sum(a.values()) - shared, sum(b.values()) - shared
    ratio = shared / (shared + costs.LOST * lost + costs.GAINED * gained)
    assert cost(said, heard) == pytest.approx(1 - ratio, abs=0.005)


def test_only_the_same_phone_is_free():
    same = [[a == b for b in PHONES.values()] for a in PHONES.values()]
    assert (costs.costs().substitution == 0).tolist() == same


HEURISTICS = {
    "vowels are far from consonants": (("t ɑ t", "t i t"), ("t ɑ t", "t n t")),
    "the point matters least": (("ɑ p ɑ", "ɑ k ɑ"), ("ɑ p ɑ", "ɑ f ɑ")),
    "aperture matters least": (("t i t", "t e t"), ("t i t", "t ɯ t")),
    "opening is likelier than closing": (("t i t", "t æ t"), ("t æ t", "t i t")),
    "devoicing beside an unvoiced consonant": (("ɑ b s ɑ", "ɑ p s ɑ"), ("ɑ b z ɑ", "ɑ p z ɑ")),
    "vowel harmony": (("t e t ɛ", "t ɛ t ɛ"), ("t e t u", "t ɛ t u")),
    "more so under stress": (("t e t ˈɛ", "t ɛ t ˈɛ"), ("t e t ɛ", "t ɛ t ɛ")),
    "liquids drop": (("ɑ l i", "ɑ i"), ("ɑ n i", "ɑ i")),
    "liquids appear": (("ɑ i", "ɑ ɹ i"), ("ɑ i", "ɑ n i")),
    "schwa drops": (("t ə n", "t n"), ("t ɛ n", "t n")),
    "schwa appears": (("t n", "t ə n"), ("t n", "t ɛ n")),
    "clusters lose consonants": (("ɑ s t i", "ɑ s i"), ("ɑ t i", "ɑ i")),
    "clusters gain consonants": (("ɑ s i", "ɑ s t i"), ("ɑ i", "ɑ t i")),
    "starts drop": (("t ɑ i", "ɑ i"), ("ɑ t i", "ɑ i")),
    "ends drop": (("ɑ i t", "ɑ i"), ("ɑ t i", "ɑ i")),
    "edges within a phrase too": (("ɑ t | i", "ɑ | i"), ("ɑ t i", "ɑ i")),
}


@pytest.mark.parametrize(("likelier", "rarer"), HEURISTICS.values(), ids=HEURISTICS)
def test_the_papers_heuristics(likelier, rarer):
    assert 0 < cost(*likelier) < cost(*rarer)


# No two of these vowels harmonise, so only the ends of a word are special.
vowels = st.lists(st.sampled_from(["i", "u", "ə", "ʌ"]), max_size=7)


@given(vowels, vowels)
def test_alignment_finds_the_cheapest_edits(said, heard):
    table, numbers = costs.costs(), list(PHONES)
    a, b = [numbers.index(p) for p in said], [numbers.index(p) for p in heard]

    @cache
    def cheapest(i, j):
        ways = []
        if i < len(a):
            share = costs.AT_EDGE if i in (0, len(a) - 1) else 1
            ways.append(int(table.gap[a[i]] * share) + cheapest(i + 1, j))
        if j < len(b):
            ways.append(table.gap[b[j]] + cheapest(i, j + 1))
        if i < len(a) and j < len(b):
            ways.append(table.substitution[a[i], b[j]] + cheapest(i + 1, j + 1))
        return min(ways, default=0)

    assert cost(" ".join(said), " ".join(heard)) == cheapest(0, 0) / costs.UNIT


@pytest.fixture(scope="module")
def dictionary():
    return cmudict()["pronunciation"]


def test_pronunciations_aligned_side_by_side_cost_what_each_does_alone(dictionary):
    said, heard = dictionary[777], ["", *dictionary[::1500]]
    assert distances([said], heard)[0].tolist() == [cost(said, one) for one in heard]


@pytest.mark.parametrize("widest_handicap", [0, 2])
def test_search_finds_brute_forces_top_ten(dictionary, widest_handicap):
    handicaps = np.random.default_rng(0).uniform(0, widest_handicap, len(dictionary)).round(2)
    index, queries, found = SoundAlikes(dictionary, handicaps), dictionary[::5000].to_list(), []
    for said, exact in zip(queries, distances(queries, dictionary), strict=True):
        rows, apart = index.nearest(said, 10)
        assert apart.tolist() == exact[rows].tolist()
        scores = (exact + handicaps).round(2)
        assert scores[rows].tolist() == sorted(scores[rows])
        found.append(scores[rows] <= np.sort(scores)[9])
    assert np.mean(found) >= 0.95


@pytest.mark.parametrize("said", ["", "ʁ", " ".join(["t ɑ"] * 200)])
def test_any_query_gets_its_k_answers(dictionary, said):
    assert len(set(SoundAlikes(dictionary[::20]).nearest(said, 24)[0])) == 24


def test_short_lists_give_what_they_have():
    assert SoundAlikes([]).nearest("t u", 3)[0].tolist() == []
    assert SoundAlikes(["", "t ˈu"]).nearest("t u", 3)[0].tolist() == [1, 0]
