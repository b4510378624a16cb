"""Count tables, and the parts of the sample that are held out of them."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mishear.corpus.aligned import align_pairs
from mishear.corpus.counts import merge, subtract, tally
from mishear.corpus.evidence import Evidence
from mishear.corpus.settings import LearnSettings

SCHEMA = {"first": pl.Int64, "second": pl.Int8, "word": pl.String}
small = st.sampled_from([None, 0, 1, 2])
rows = st.lists(st.tuples(small, small, st.sampled_from([None, "", "a"])), max_size=40)


def counted(listed):
    return tally(pl.DataFrame(listed, SCHEMA, orient="row"))


@given(rows, rows)
def test_tables_add_and_subtract_as_multisets_do(first, second):
    both = merge([counted(first), counted(second)])
    assert Counter(both.rows()) == Counter((*row, n) for row, n in Counter(first + second).items())
    left = Counter(first)
    in_order = [(*row, left[row]) for row in both.drop("count").rows() if left[row]]
    assert subtract(both, counted(second)).rows() == in_order


def test_turns_taken_from_a_batch_are_aligned_as_they_would_be_alone():
    said = ["pay $15 now", "", "um i'm here", "no log"]
    heard = ["pay 50 dollars", "uh", "I am hear", None]
    turns, chosen = pl.DataFrame({"reference": said, "hypothesis": heard}), np.array([3, 0, 2])
    taken, alone = align_pairs(turns.to_arrow()).take(chosen), align_pairs(turns[chosen].to_arrow())
    assert taken.spoken().equals(alone.spoken())
    assert np.array_equal(taken.links, alone.links)


@pytest.mark.parametrize(("turns", "folds"), [(100, 5), (300, 4), (999, 2), (50_000, 1)])
def test_a_small_sample_of_a_corpus_is_held_out_in_fewer_folds(turns, folds):
    sample = align_pairs(pl.DataFrame({"reference": [f"w{n}x" for n in range(100)]}).to_arrow())
    model = SimpleNamespace(manifest={"corpus": {"sampled": 100, "turns": turns}})
    evidence = Evidence({}, sample, LearnSettings(), model)
    held = [rows for rows, _ in evidence.folds(evidence.fewest_folds)]
    assert len(held) == folds and sorted(np.concatenate(held)) == list(range(100))
