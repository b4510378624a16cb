"""The block that learns how the recogniser writes."""

import polars as pl
import pyarrow as pa

from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import Counter
from mishear.corpus.evidence import Evidence
from mishear.corpus.privacy import WITHHELD, Privacy
from mishear.model.folder import Model
from mishear.text.writing.counting import COLUMNS, count_habits


def _count(batch: Aligned) -> pl.DataFrame:
    if not batch.logged().any():
        return pl.DataFrame(schema=COLUMNS)
    logged = batch.turns.filter(pa.array(batch.logged()))
    return count_habits(logged["reference"], logged["hypothesis"])


def _withhold(habits: pl.DataFrame, privacy: Privacy) -> pl.DataFrame:
    """No other column holds a caller's words, but for another spelling of the same word."""
    words = habits["word"].unique()
    stored = pl.col("word").is_in(["", *words.filter(privacy.may_store(words))])
    habits = habits.filter(stored | (pl.col("habit") != "spelling"))
    return habits.with_columns(word=pl.when(stored).then("word").otherwise(pl.lit(WITHHELD)))


WRITING = Counter(_count, withhold=_withhold, stored=True)


def fit_writing(evidence: Evidence) -> Model:
    return Model(tables={"writing": evidence.counts["writing"]})
