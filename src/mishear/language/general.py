"""General English: a trigram model, pruned from CMU PocketSphinx's, that ships in the package.

Logarithms are natural. A word's gain is how much likelier a context makes it, as a logarithm.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from mishear.compiled.jit import flat, inline, kernel
from mishear.compiled.lookup import Index, build_index, find, find_many
from mishear.compiled.random import mix
from mishear.compiled.strings import Strings, to_strings
from mishear.text.tokens import END, START, tokenise

FOLDER, TABLES = Path(__file__).with_name("english"), ("words", "pairs", "triples")
OFFENSIVE = FOLDER / "offensive.txt"
"""Words that recognisers filter out, so that no error invents one."""
STEPS_PER_NAT = 8
"""The files hold logarithms as whole numbers of these steps."""
UNKNOWN_LOG = -19.0
"""The log-probability of a word that the model lacks."""
START_ROW, END_ROW = 0, 1

_ZERO, _BITS = 1 << 11, 12


class Ngrams(NamedTuple):
    """A back-off model. Words are rows, and any row past the last is an unknown word."""

    ids: np.ndarray
    rows: Index
    alone: np.ndarray
    backoff: np.ndarray
    pairs: Index
    """To a pair's back-off weight and its gain, packed."""
    triples: Index
    """To a word's log-probability after two others."""


class General(NamedTuple):
    spellings: Strings
    """The commonest first."""
    pronunciations: Strings
    ngrams: Ngrams
    before: np.ndarray
    word: np.ndarray
    joint: np.ndarray
    """With `before` and `word`, each listed pair of rows and its log-probability."""


@cache
def general_english() -> General:
    words, pairs, triples = (
        pq.ParquetFile(FOLDER / f"{name}.parquet").read(use_threads=False) for name in TABLES
    )
    ids = np.concatenate([[START, END], tokenise(words["word"][2:]).ids])
    alone, backoff = flat(words["log"]), flat(words["backoff"])
    before, word, log, weight = map(flat, pairs.columns)
    first, second, third, following = map(flat, triples.columns)
    ngrams = Ngrams(
        ids,
        build_index(ids),
        flat(np.append(alone / STEPS_PER_NAT, UNKNOWN_LOG), np.float32),
        flat(np.append(backoff / STEPS_PER_NAT, 0), np.float32),
        build_index(mix(before, word), (weight + _ZERO) << _BITS | log - alone[word] + _ZERO),
        build_index(mix(mix(first, second), third), following + _ZERO),
    )
    spellings, pronunciations = to_strings(words["word"]), to_strings(words["pronunciation"])
    joint = (alone[before] + log) / STEPS_PER_NAT
    return General(spellings, pronunciations, ngrams, before, word, joint)


@cache
def no_general_language() -> General:
    """Only an utterance's edges."""
    ids, logs = np.array([START, END]), np.zeros(3, np.float32)
    ngrams = Ngrams(ids, build_index(ids), logs, logs, build_index([]), build_index([]))
    edges, none = to_strings(["<s>", "</s>"]), np.zeros(0, np.int64)
    return General(edges, to_strings(["", ""]), ngrams, none, none, np.zeros(0))


@inline
def log_alone(model: Ngrams, word: int) -> np.float32:
    return model.alone[np.uint64(min(word, len(model.alone) - 1))]


@inline
def gain_after(model: Ngrams, before: int, word: int) -> np.float32:
    packed = find(model.pairs, mix(before, word))
    unlisted = model.backoff[np.uint64(min(before, len(model.backoff) - 1))]
    return _nats(packed & (2 * _ZERO - 1)) if packed >= 0 else unlisted


@inline
def gain_after_two(model: Ngrams, first: int, before: int, word: int) -> np.float32:
    context = mix(first, before)
    packed = find(model.pairs, context)
    if packed < 0:
        return gain_after(model, before, word)
    listed = find(model.triples, mix(context, word))
    if listed < 0:
        return _nats(packed >> _BITS) + gain_after(model, before, word)
    return _nats(listed) - log_alone(model, word)


@inline
def _nats(steps: int) -> np.float32:
    return np.float32(steps - _ZERO) * np.float32(1 / STEPS_PER_NAT)


def log_probabilities(
    before: np.ndarray, word: np.ndarray, first: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Of each word id after the one `before` it and any `first` before that; and alone."""
    model = general_english().ngrams
    ids = np.zeros_like(word) if first is None else first, before, word
    rows = np.stack([find_many(model.rows, column) for column in ids]) % len(model.alone)
    gains = np.empty(len(word))
    _gain_all(model, rows, gains)
    return model.alone[rows[2]] + gains, model.alone[rows[2]]


@kernel
def _gain_all(model: Ngrams, rows: np.ndarray, gains: np.ndarray) -> None:
    for at in range(len(gains)):
        gains[at] = gain_after_two(model, rows[0, at], rows[1, at], rows[2, at])
