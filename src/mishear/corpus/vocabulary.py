"""The words of a corpus: how often each was said and heard, and how the recogniser spells it."""

import numpy as np
import polars as pl

from mishear.compiled.strings import hash_ranges
from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import count_keys
from mishear.corpus.digits import LONGEST_NUMBER
from mishear.corpus.privacy import WITHHELD, WITHHELD_ID
from mishear.text.spelling import LONGEST_WORD
from mishear.text.tokens import START, Tokens, tokenise


def count_spellings(batch: Aligned) -> pl.DataFrame:
    return pl.concat([_spellings(batch.said, False), _spellings(batch.heard, True)])


def _spellings(tokens: Tokens, heard: bool) -> pl.DataFrame:
    initial = tokens.before() == START
    at, counts = count_keys(hash_ranges(tokens.texts.data, tokens.starts, tokens.stops) + initial)
    spellings = pl.Series(tokens.spellings(at))
    too_long = spellings.str.len_bytes() > LONGEST_WORD
    spellings = spellings.set(too_long, WITHHELD)
    return pl.select(
        id=pl.when(spellings == WITHHELD).then(WITHHELD_ID).otherwise(pl.Series(tokens.ids[at])),
        spelling=spellings,
        heard=heard,
        initial=pl.Series(initial[at]),
        count=pl.Series(counts),
    )


def fit_vocabulary(spellings: pl.DataFrame) -> pl.DataFrame:
    """One row a word, the commonest first."""
    spelling, count = pl.col("spelling"), pl.col("count")
    # A capital that only opens an utterance says nothing of how the word is spelled.
    opening = pl.col("initial") & (spelling == spelling.str.to_titlecase())
    forms = (
        spellings.with_columns(
            spelling=pl.when(opening).then(spelling.str.to_lowercase()).otherwise(spelling),
            evidence=pl.when(opening).then(1).otherwise(1000) * count,
        )
        .group_by("id", "spelling")
        .agg(
            said=count.filter(~pl.col("heard")).sum(),
            heard=count.filter("heard").sum(),
            transcribes=pl.col("evidence").filter(~pl.col("heard")).sum(),
            writes=pl.col("evidence").filter("heard").sum(),
        )
        .sort("writes", "transcribes", "spelling", descending=True)
    )
    return (
        forms.group_by("id")
        .agg(
            word=spelling.first(),
            said=pl.col("said").sum(),
            heard=pl.col("heard").sum(),
        )
        .sort(-pl.col("said") - pl.col("heard"), "word")
        .drop("id")
    )


def classify(
    vocabulary: pl.DataFrame, common_runs: np.ndarray | None, ordinary: np.ndarray
) -> pl.DataFrame:
    """Say which words are `common` and which `ordinary`. With no `common_runs`, all are common."""
    ids = tokenise(vocabulary["word"]).ids
    common = np.ones(len(ids), bool) if common_runs is None else np.isin(ids, common_runs)
    return vocabulary.with_columns(
        common=common & (ids != WITHHELD_ID), ordinary=np.isin(ids, ordinary)
    )


def is_storable(vocabulary: pl.DataFrame) -> np.ndarray:
    short = vocabulary["word"].str.count_matches(r"\d").to_numpy() <= LONGEST_NUMBER
    return (vocabulary["common"] | vocabulary["ordinary"]).to_numpy() & short


def withhold_words(vocabulary: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The placeholder takes the counts of the words that may not be stored. Also how many."""
    kept = is_storable(vocabulary) & (vocabulary["word"] != WITHHELD).to_numpy()
    withheld = vocabulary.filter(~kept)
    placeholder = withheld.select(
        word=pl.lit(WITHHELD),
        said=pl.sum("said"),
        heard=pl.sum("heard"),
        common=False,
        ordinary=False,
    )
    count = int((withheld["word"] != WITHHELD).sum())
    return pl.concat([vocabulary.filter(kept), placeholder]), count
