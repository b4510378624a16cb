"""Measure the errors that happened only once, and arrange what `invent` draws from."""

import numpy as np
import polars as pl

from mishear.channels.contextual.features import band
from mishear.channels.contextual.invention import (
    PATTERN,
    PATTERN_LEVELS,
    PREDECESSORS,
    SUCCESSORS,
    USUAL,
    Invention,
    error_key,
    pattern_key,
    source_of,
)
from mishear.channels.contextual.likeness import LETTERS, similarity
from mishear.channels.contextual.pairs import PairsElsewhere
from mishear.channels.contextual.steps import SWAP, TARGETS
from mishear.channels.contextual.word_keys import keys_of
from mishear.compiled.alias import build_alias_tables
from mishear.compiled.jit import flat
from mishear.compiled.lookup import build_index, find_many
from mishear.compiled.random import mix
from mishear.corpus.aligned import Aligned
from mishear.text.spelling import Speller

MOST_PATTERNS = 12_000
_FEWEST_PATTERNS = 15
_CUES = {"kind": pl.Int32, "letters": pl.Int32, "wrong": pl.Boolean, "rarity": pl.Int32}


def commonness(errors: pl.DataFrame, vocabulary: pl.DataFrame, own: int = 0) -> np.ndarray:
    """How readily each word is heard in error; 0 if it never was heard, but for `own` times.

    `errors` has rows of the vocabulary.
    """
    rows = errors.select(TARGETS).to_numpy().ravel()
    written = np.bincount(rows[rows >= 0], minlength=vocabulary.height)
    doublings = np.ceil(np.log2(np.maximum(written - own, 0) + 1))
    return np.where(vocabulary["heard"].to_numpy() > own, 1 + doublings, 0).astype(np.float32)


def measure_patterns(
    sample: Aligned, new: pl.DataFrame, words: pl.DataFrame, familiarity: PairsElsewhere
) -> pl.DataFrame:
    """`new` is steps of the sample. `words` has each `id`'s `letters` and `commonness`."""
    spelled = dict(words.select("id", "letters").iter_rows())
    common = dict(words.select("id", "commonness").iter_rows())
    said, offsets = sample.said.ids, sample.said.offsets
    rows = [(SWAP, 0, False, 0, 0.0, 1.0, 0, 3.0)]
    spellings, joined = [(b"plain", b"plane")], [(0, 0, 0, 0)]
    for step in new.head(MOST_PATTERNS).iter_rows(named=True):
        row, kind, before = step["row"], step["kind"], step["before"]
        turn = said[offsets[row] : offsets[row + 1]][slice(*source_of(kind, step["place"]))]
        source = b"".join(spelled.get(word, b"") for word in turn.tolist())[:LETTERS]
        targets = [step[name] for name in TARGETS if step[name]]
        if not all(spelled.get(target) for target in targets):
            continue
        done, total = 0, sum(len(spelled[target]) for target in targets)
        for target in targets:
            letters = spelled[target]
            begins, ends = done / total, (done + len(letters)) / total
            piece = source[int(begins * len(source) + 0.5) : int(ends * len(source) + 0.5)]
            cues = kind, band(len(source)), step["wrong"], step["rarity"]
            rows.append((*cues, begins, ends, len(letters) - len(piece), common[target]))
            spellings.append((piece, letters))
            joined.append((row, before, target, step["after"]))
            done, before = done + len(letters), target
    row, before, target, after = np.array(joined, np.int64).T
    measures = dict.fromkeys(("begins", "ends", "length", "commonness"), pl.Float32)
    return pl.DataFrame(rows, _CUES | measures, orient="row").with_columns(
        likeness=similarity(*zip(*spellings, strict=True)),
        follows=familiarity(row, before, target),
        precedes=familiarity(row, target, after),
    )


def load_invention(
    speller: Speller,
    known: np.ndarray,
    patterns: pl.DataFrame,
    pairs: pl.DataFrame,
    errors: pl.DataFrame,
) -> Invention:
    """`known` is the commonness of the vocabulary. `pairs` and `errors` have word ids."""
    before, word = pairs["before"].to_numpy(), pairs["word"].to_numpy()
    swaps = errors.filter(pl.col("kind") == SWAP)
    made = error_key(swaps["word"].to_numpy(), swaps["first"].to_numpy())
    common = np.zeros(len(speller.ids), np.float32)
    common[: len(known)] = known
    written = np.flatnonzero(known)
    weights = 2.0 ** known[written]
    unseen = np.flatnonzero(common == 0)
    known_keys, owners = keys_of(speller.spellings, written, False)
    unseen_keys, others = keys_of(speller.spellings, unseen, True)
    urns = [
        *_pattern_urns(patterns),
        _beside(SUCCESSORS, before, find_many(speller.rows, word), pairs["count"], known),
        _beside(PREDECESSORS, word, find_many(speller.rows, before), pairs["count"], known),
        (mix(USUAL, common[written].astype(np.int64)), written, weights),
        (known_keys, written[owners], weights[owners]),
        (unseen_keys, unseen[others], np.ones(len(others))),
    ]
    return Invention(
        build_alias_tables(*(np.concatenate(column) for column in zip(*urns, strict=True))),
        flat(patterns.select(PATTERN), np.float32),
        build_index(made),
        speller.spellings,
        common,
    )


def _beside(
    sort: int, neighbours: np.ndarray, rows: np.ndarray, counts: pl.Series, known: np.ndarray
) -> tuple[np.ndarray, ...]:
    words = rows >= 0
    weights = counts.to_numpy() * 1.3 ** known[rows]
    return mix(sort, neighbours[words]), rows[words], weights[words]


def _pattern_urns(patterns: pl.DataFrame) -> list[tuple[np.ndarray, ...]]:
    rows = np.flatnonzero(patterns["begins"].to_numpy() == 0)[1:]
    cues = [patterns[name].to_numpy().astype(np.int64)[rows] for name in _CUES]
    urns: list[tuple[np.ndarray, ...]] = []
    for level in range(PATTERN_LEVELS):
        keys = pattern_key(*cues, level)
        _, urn, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        full = sizes[urn] >= (_FEWEST_PATTERNS if level < PATTERN_LEVELS - 1 else 1)
        urns.append((keys[full], rows[full], np.ones(full.sum())))
    return urns
