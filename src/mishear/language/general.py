"""General English: a trigram model, pruned from CMU PocketSphinx's, that ships in the package.

A word's gain is how much likelier a context makes it, as a logarithm.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mishear.compiled.compact import Compact, build_compact, value_of
from mishear.compiled.jit import flat, inline, kernel
from mishear.compiled.lanes import item
from mishear.compiled.lookup import Index, build_index, find_many
from mishear.compiled.random import fold
from mishear.compiled.strings import Strings, to_strings
from mishear.text.tokens import END, START, tokenise

FOLDER, TABLES = Path(__file__).with_name("english"), ("words", "pairs", "triples")
OFFENSIVE = FOLDER / "offensive.txt"
"""Words that recognisers filter out, so that no error invents one."""
STEPS_PER_NAT = 8
"""Tables hold logarithms as whole numbers of these steps."""
UNKNOWN_LOG = -19.0
"""The log-probability of a word that the model lacks."""
START_ROW, END_ROW = 0, 1

_LEAST_GAIN = -90


class Ngrams(NamedTuple):
    """A back-off model. Words are rows, and any row past the last is an unknown word."""

    ids: np.ndarray
    rows: Index
    alone: np.ndarray
    backoff: np.ndarray
    pairs: Compact
    """Each one's gain, and beside it its back-off weight."""
    triples: Compact


class General(NamedTuple):
    spellings: Strings
    """The commonest first."""
    pronunciations: Strings
    ngrams: Ngrams
    before: np.ndarray
    word: np.ndarray
    joint: np.ndarray
    """With `before` and `word`, each listed pair of rows and its log-probability, in steps."""


@cache
def general_english() -> General:
    words, pairs, triples = (
        pq.ParquetFile(FOLDER / f"{name}.parquet").read(use_threads=False) for name in TABLES
    )
    ids = np.concatenate([[START, END], tokenise(words["word"][2:]).ids])
    alone, backoff = _numbers(words["log"]), _numbers(words["backoff"])
    before, word, log, weight = map(_numbers, pairs.columns)
    first, second, third, following = map(_numbers, triples.columns)
    ngrams = Ngrams(
        ids,
        build_index(ids),
        flat(np.append(alone, UNKNOWN_LOG * STEPS_PER_NAT), np.int16),
        flat(np.append(backoff, 0), np.int16),
        index_gains(pair_key(before, word), log - alone[word], weight),
        index_gains(fold(pair_key(first, second), third), following - alone[third], 0),
    )
    spellings, pronunciations = to_strings(words["word"]), to_strings(words["pronunciation"])
    return General(spellings, pronunciations, ngrams, before, word, alone[before] + log)


def _numbers(column: pa.ChunkedArray) -> np.ndarray:
    return np.from_dlpack(column.combine_chunks())  # `to_numpy` would import pandas.


@cache
def no_general_language() -> General:
    """Only an utterance's edges."""
    ids, logs, none = np.array([START, END]), np.zeros(3, np.int16), np.zeros(0, np.int16)
    gains = index_gains(none, none, none)
    ngrams = Ngrams(ids, build_index(ids), logs, logs, gains, gains)
    return General(to_strings(["<s>", "</s>"]), to_strings(["", ""]), ngrams, none, none, none)


def index_gains(keys: np.ndarray, gains: np.ndarray, beside: Any) -> Compact:
    """Each key's gain and one more logarithm, both in steps."""
    return build_compact(keys, beside << 8 | np.clip(gains - _LEAST_GAIN, 1, 255))


@inline
def pair_key(before: Any, word: Any) -> Any:
    return fold(fold(1, before), word)


@inline
def find_gain(gains: Compact, key: int, unlisted: int) -> tuple[int, int]:
    """With the logarithm beside it, or else `unlisted` and 0."""
    packed = value_of(gains, key)
    return (packed & 255) + _LEAST_GAIN if packed else unlisted, packed >> 8


@inline
def gain_after_two(model: Ngrams, first: int, before: int, word: int) -> int:
    context = pair_key(first, before)
    backoff = np.int64(item(model.backoff, min(before, len(model.backoff) - 1)))
    shorter, _ = find_gain(model.pairs, pair_key(before, word), backoff)
    _, weight = find_gain(model.pairs, context, backoff)
    return find_gain(model.triples, fold(context, word), weight + shorter)[0]


def log_probabilities(
    before: np.ndarray, word: np.ndarray, first: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """In nats, of each word id after the one `before` it and any `first` before that; and alone."""
    model = general_english().ngrams
    ids = np.zeros_like(word) if first is None else first, before, word
    rows = np.stack([find_many(model.rows, column) for column in ids]) % len(model.alone)
    gains = np.empty(len(word))
    _gain_all(model, rows, gains)
    alone = model.alone[rows[2]]
    return (alone + gains) / STEPS_PER_NAT, alone / STEPS_PER_NAT


@kernel
def _gain_all(model: Ngrams, rows: np.ndarray, gains: np.ndarray) -> None:
    for at in range(len(gains)):
        gains[at] = gain_after_two(model, rows[0, at], rows[1, at], rows[2, at])
