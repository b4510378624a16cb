"""General English: a pruned bigram model, from CMU PocketSphinx's, that ships in the package."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from mishear.compiled.lookup import Index, build_index, find_many
from mishear.compiled.random import mix
from mishear.compiled.strings import Strings, to_strings
from mishear.text import tokens

WORDS = Path(__file__).with_name("english") / "words.parquet"
PAIRS = WORDS.with_name("pairs.parquet")
STEPS_PER_NAT = 8
"""The files hold logarithms as whole numbers of these steps."""
START, END = "<s>", "</s>"
UNKNOWN_LOG = -18.0
"""The log-probability of a word that the model lacks."""


class Bigrams(NamedTuple):
    """A back-off model in natural logarithms. Its rows 0 and 1 are an utterance's start and end."""

    words: list[str]
    """The commonest first."""
    pronunciations: Strings
    ids: np.ndarray
    alone: np.ndarray
    backoff: np.ndarray
    before: np.ndarray
    """With `word` and `following`, the listed pairs of rows and each one's log-probability."""
    word: np.ndarray
    following: np.ndarray


@cache
def general_english() -> Bigrams:
    words, pairs = (pq.ParquetFile(path).read(use_threads=False) for path in (WORDS, PAIRS))
    ids = np.concatenate([[tokens.START, tokens.END], tokens.tokenise(words["word"][2:]).ids])
    alone, backoff, following = (
        column.to_numpy().astype(np.float32) / STEPS_PER_NAT
        for column in (words["log"], words["backoff"], pairs["log"])
    )
    before, word = pairs["before"].to_numpy(), pairs["word"].to_numpy()
    spelled, pronounced = words["word"].to_pylist(), to_strings(words["pronunciation"])
    return Bigrams(spelled, pronounced, ids, alone, backoff, before, word, following)


def log_probabilities(before: np.ndarray, word: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each word id after the one `before` it, and alone. Edges are `tokens.START` and `END`."""
    model, (rows, pairs) = general_english(), _indexes()
    first, second = find_many(rows, before), find_many(rows, word)
    alone = np.where(second < 0, UNKNOWN_LOG, model.alone[second])
    pair = find_many(pairs, mix(first, second))
    unlisted = alone + np.where(first < 0, 0, model.backoff[first])
    return np.where(pair < 0, unlisted, model.following[pair]), alone


@cache
def _indexes() -> tuple[Index, Index]:
    model = general_english()
    return build_index(model.ids), build_index(mix(model.before, model.word))
