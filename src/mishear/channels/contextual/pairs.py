"""How familiar two words in a row are to the recogniser: a stand-in for its language model.

Familiarity compares a pair's count with what chance would give, so "the the" ranks below two rare
words that have merely never met.
"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from mishear.compiled.jit import inline
from mishear.compiled.lookup import Index, build_index, expect, find, find_many
from mishear.compiled.random import mix
from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import tally
from mishear.text.spelling import Said
from mishear.text.tokens import END, START, Tokens


class Pairs(NamedTuple):
    counts: Index
    ids: np.ndarray
    weights: np.ndarray
    """Of each word that can be written, and last of any other."""
    edge: float
    """The weight of START and END."""


class Word(NamedTuple):
    id: int
    weight: float
    """Two words' weights multiply to the count that chance would give their pair."""


def count_heard_pairs(batch: Aligned) -> pl.DataFrame:
    return tally(_pairs(batch.heard).drop("row"))


def load_pairs(pairs: pl.DataFrame, ids: np.ndarray) -> Pairs:
    """`pairs` has word ids, and `ids` is the id of each word that can be written."""
    weights = _weights(pairs, np.append(ids, [0, END]))
    return Pairs(build_index(_keys(pairs), pairs["count"]), ids, weights[:-1], float(weights[-1]))


def _weights(pairs: pl.DataFrame, ids: Any) -> np.ndarray:
    words = pairs.group_by("word").agg(pl.col("count").sum())
    counts = find_many(build_index(words["word"], words["count"]), np.where(ids == START, END, ids))
    return np.maximum(counts, 0) / max(int(pairs["count"].sum()), 1) ** 0.5


@inline
def said_word(pairs: Pairs, said: Said, place: int) -> Word:
    if 0 <= place < said.size:
        return Word(said.words.ids[place], pairs.weights[said.rows[place]])
    return Word(START if place < 0 else END, pairs.edge)


@inline
def written_word(pairs: Pairs, row: int) -> Word:
    return Word(pairs.ids[np.uint64(row)], pairs.weights[np.uint64(row)])


@inline
def expect_pair(pairs: Pairs, before: Word, word: Word) -> None:
    expect(pairs.counts, mix(before.id, word.id))


@inline
def familiarity(pairs: Pairs, before: Word, word: Word) -> int:
    chance = before.weight * word.weight
    return _band(max(find(pairs.counts, mix(before.id, word.id)), 0) if chance else 0, chance)


@inline
def _band(count: Any, chance: Any) -> Any:
    """From 0, far rarer than chance, through 3, unknown, to 7."""
    ratio = (count + 0.5) / (chance + 0.5)
    low = 1 * (ratio > 0.05) + (ratio > 0.15) + (ratio > 0.45) + (ratio > 1.1)
    return low + (ratio > 2.8) + (ratio > 7) + (ratio > 20)


class PairsElsewhere:
    """`familiarity` for turns of the sample, each without its own hypothesis."""

    def __init__(self, pairs: pl.DataFrame, sample: Aligned) -> None:
        own = tally(_pairs(sample.heard))
        self._pairs, self._all = pairs, build_index(_keys(pairs), pairs["count"])
        self._own = build_index(mix(_keys(own), own["row"].to_numpy()), own["count"])

    def __call__(self, row: Any, before: Any, word: Any) -> np.ndarray:
        keys = mix(np.asarray(before), np.asarray(word))
        own = np.maximum(find_many(self._own, mix(keys, np.asarray(row))), 0)
        counts = np.maximum(find_many(self._all, keys) - own, 0)
        weights = _weights(self._pairs, np.concatenate([before, word]))
        return _band(counts, weights[: len(keys)] * weights[len(keys) :])


def _pairs(heard: Tokens) -> pl.DataFrame:
    every = np.arange(len(heard.offsets) - 1)
    last = np.where(heard.sizes() > 0, np.append(heard.ids, 0)[heard.offsets[1:] - 1], START)
    return pl.DataFrame(
        {
            "row": np.concatenate([heard.rows(), every]),
            "before": np.concatenate([heard.before(), last]),
            "word": np.concatenate([heard.ids, np.full(len(last), END)]),
        }
    )


def _keys(pairs: pl.DataFrame) -> np.ndarray:
    return mix(pairs["before"].to_numpy(), pairs["word"].to_numpy())
