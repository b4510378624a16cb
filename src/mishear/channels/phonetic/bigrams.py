"""The language model's words and word pairs, in arrays that a kernel can read."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from mishear.compiled.jit import flat, inline
from mishear.compiled.lookup import Index, build_index, find, find_many
from mishear.compiled.random import mix
from mishear.forking import fork_safe
from mishear.language.arpa import END, START, UNKNOWN
from mishear.language.scoring import ARPA_FILE, LanguageModel
from mishear.text.spelling import LONGEST_WORD
from mishear.text.tokens import tokenise

_RAREST = -25.0
_ENTRY = pl.Schema({"log": pl.Float64, "ngram": pl.String, "backoff": pl.Float64})


class Bigrams(NamedTuple):
    """Natural logs, by row. The last two rows are the unknown word and the start of a sentence."""

    rows: Index
    """From the id of a word that the language model knows."""
    unigrams: np.ndarray
    backoffs: np.ndarray
    pairs: Index
    logs: np.ndarray


@fork_safe
def read_bigrams(files: Mapping[str, bytes], vocabulary: pl.Series) -> tuple[Bigrams, pl.Series]:
    """Also the word of each row: those of `vocabulary`, then the language model's others."""
    singles, pairs = _arpa(files[ARPA_FILE]) if ARPA_FILE in files else _binary(files)
    markers = singles.filter(pl.col("ngram").is_in([UNKNOWN, START]))
    singles = singles.filter(
        ~pl.col("ngram").is_in([UNKNOWN, START, END]),
        pl.col("ngram").str.len_bytes() <= LONGEST_WORD,
    )
    singles = singles.filter(tokenise(singles["ngram"]).sizes() == 1).sort("log", "ngram")
    singles = singles.with_columns(id=tokenise(singles["ngram"]).ids)
    new = find_many(build_index(tokenise(vocabulary).ids), singles["id"]) < 0
    others = singles.filter(new).unique("id", keep="last", maintain_order=True)
    words = pl.concat([vocabulary, others["ngram"]])

    ids = tokenise(words).ids
    marked = {UNKNOWN: len(words), START: len(words) + 1}
    listed = pl.concat([singles.drop("id"), markers])
    rows = np.append(
        find_many(build_index(ids), singles["id"]), [*map(marked.get, markers["ngram"])]
    )
    unigrams, backoffs = np.full(len(words) + 2, _RAREST), np.zeros(len(words) + 2)
    unigrams[rows], backoffs[rows] = _natural(listed["log"]), _natural(listed["backoff"])
    # A word that the model lacks gets an id that no text has.
    known = build_index(np.where(unigrams[:-2] > _RAREST, ids, mix(ids, 1)))

    halves = pairs["ngram"].str.splitn(" ", 2).struct.unnest()
    ends = halves.select(pl.all().replace_strict(listed["ngram"], pl.Series(rows), default=-1))
    keys = mix(*(flat(column) for column in ends))
    return Bigrams(known, unigrams, backoffs, build_index(keys), _natural(pairs["log"])), words


def is_known(model: Bigrams) -> np.ndarray:
    """Whether each word can be heard."""
    return model.unigrams[:-2] > _RAREST


@inline
def row_of(model: Bigrams, word: int) -> int:
    row = find(model.rows, word)
    return row if row >= 0 else len(model.unigrams) - 2


@inline
def sentence_start(model: Bigrams) -> int:
    return len(model.unigrams) - 1


@inline
def log_probability(model: Bigrams, history: int, row: int) -> float:
    pair = find(model.pairs, mix(history, row))
    return model.logs[pair] if pair >= 0 else model.backoffs[history] + model.unigrams[row]


def _natural(logs: pl.Series) -> np.ndarray:
    return np.maximum(logs.fill_null(0).to_numpy() * math.log(10), _RAREST)


def _arpa(content: bytes) -> list[pl.DataFrame]:
    """The first two sections, in the strict layout that a model stores."""
    tables = []
    for heading in (b"\\1-grams:\n", b"\\2-grams:\n"):
        start = content.index(heading) + len(heading)
        section = content[start : content.index(b"\n\n", start - 1) + 1]
        lines = pl.Series(section.decode().split("\n")[:-1], dtype=pl.String)
        fields = lines.str.splitn("\t", 3).struct.rename_fields(list(_ENTRY)).struct.unnest()
        tables.append(fields.cast(_ENTRY))
    return tables


def _binary(files: Mapping[str, bytes]) -> list[pl.DataFrame]:
    """kenlm cannot list a binary file's word pairs, so its words are taken without history."""
    language = LanguageModel.of(files)
    words = [*language.words, UNKNOWN]
    logs = np.log10(np.maximum(language.probabilities(words), 1e-99))
    singles = pl.DataFrame({"log": logs, "ngram": words}).with_columns(backoff=0.0)
    return [singles, singles.clear()]
