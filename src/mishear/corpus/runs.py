"""Runs of words, and the hashes by which they are counted and looked up."""

from typing import NamedTuple

import numpy as np
import polars as pl

from mishear.text.tokens import END, START, Tokens, tokenise

_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 1 << 64)


class Runs(NamedTuple):
    """Run `i` has the word ids `ids[offsets[i]:offsets[i + 1]]`."""

    ids: np.ndarray
    offsets: np.ndarray
    tokens: Tokens | None = None
    """Where the words came from, if from texts."""

    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    def rows(self) -> np.ndarray:
        """The run that each word belongs to."""
        return np.repeat(np.arange(len(self.offsets) - 1), self.sizes())

    def hashes(self) -> np.ndarray:
        return RunHasher(self.ids)(self.offsets[:-1], self.offsets[1:])

    def windows(self, size: int) -> np.ndarray:
        """Where `size` words in a row of one run start."""
        return np.flatnonzero(np.arange(len(self.ids)) + size <= self.offsets[1:][self.rows()])


Wording = Runs | Tokens | pl.Series | pl.DataFrame
"""Texts, or a frame in which each row's columns are the ids of a run."""


def runs_of(wording: Wording) -> Runs:
    if isinstance(wording, pl.DataFrame):
        ids = wording.to_numpy().astype(np.int64)
        words = is_word(ids)
        return Runs(ids[words], np.concatenate([[0], np.cumsum(words.sum(axis=1))]))
    if isinstance(wording, Runs):
        return wording
    tokens = wording if isinstance(wording, Tokens) else tokenise(wording)
    return Runs(tokens.ids, tokens.offsets, tokens)


def is_word(ids: np.ndarray) -> np.ndarray:
    """False for the edges of an utterance, and for 0, which stands for no word."""
    return (ids != 0) & (ids != START) & (ids != END)


class RunHasher:
    """Polynomial hashes of ranges of `ids`, each in constant time. One word's hash is its id."""

    def __init__(self, ids: np.ndarray) -> None:
        terms = ids.view(np.uint64) * _powers(_BASE, len(ids))
        self._sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(terms)])
        self._inverses = _powers(_INVERSE, len(ids) + 1)

    def __call__(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        return ((self._sums[stops] - self._sums[starts]) * self._inverses[starts]).view(np.int64)


def _powers(base: int, count: int) -> np.ndarray:
    factors = np.full(count, base, np.uint64)
    factors[:1] = 1
    return np.cumprod(factors)
