"""The block that learns how the recogniser writes."""

import polars as pl
import pyarrow as pa

from mishear.corpus.counts import merge_bounded, ordered
from mishear.corpus.evidence import Evidence
from mishear.corpus.privacy import WITHHELD, Privacy
from mishear.model.folder import Model
from mishear.text.writing.counting import COLUMNS, count_habits


def _withhold(habits: pl.DataFrame, privacy: Privacy) -> pl.DataFrame:
    """No other column holds a caller's words, but for another spelling of the same word."""
    words = habits["word"].unique()
    stored = pl.col("word").is_in(["", *words.filter(privacy.may_store(words))])
    habits = habits.filter(stored | (pl.col("habit") != "spelling"))
    return habits.with_columns(word=pl.when(stored).then("word").otherwise(pl.lit(WITHHELD)))


def fit_writing(evidence: Evidence) -> Model:
    """Counted on the sample, which bounds the cost, and added to a base model's counts."""
    turns, tables = evidence.sample.turns, [pl.DataFrame(schema=COLUMNS)]
    if evidence.sample.logged().any():
        turns = turns.filter(pa.array(evidence.sample.logged()))
        language = evidence.model.manifest["language"]
        habits = count_habits(turns["reference"], turns["hypothesis"], language)
        tables.append(habits if evidence.privacy.public else _withhold(habits, evidence.privacy))
    if evidence.base:
        tables.append(evidence.base.tables["writing"])
    return Model(tables={"writing": ordered(merge_bounded(tables))})
