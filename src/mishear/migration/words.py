"""The privacy rule for a model of format 1, which counted rows but not their callers."""

import numpy as np
import polars as pl

from mishear.corpus.privacy import WITHHELD, Privacy
from mishear.corpus.runs import runs_of
from mishear.corpus.settings import MIN_CALLERS
from mishear.corpus.vocabulary import classify, is_storable
from mishear.language.scoring import ARPA_FILE, BINARY_FILE, LanguageModel
from mishear.model.folder import Model
from mishear.phonetics.pronounce import listed_words
from mishear.semantics.withholding import stretches_of
from mishear.text.tokens import tokenise


def upgrade_words(stored: Model) -> tuple[Model, Privacy]:
    """Each row of the vocabulary keeps its place, as other tables refer to it."""
    vocabulary = stored.tables["vocabulary"].drop("transcribed")
    ordinary = np.append(listed_words(stored, vocabulary), own_language_model(stored))
    if stored.manifest.get("public"):
        words = classify(vocabulary, None, ordinary)
        return Model({"privacy": {"min_callers": 1}}, {"vocabulary": words}), Privacy()
    common_runs = runs_of(_frequent(stored)).hashes()
    words = classify(vocabulary, common_runs, ordinary)
    kept = pl.Series(is_storable(words))
    words = words.with_columns(
        word=pl.when(kept).then("word").otherwise(pl.lit(WITHHELD)),
        common=pl.col("common") & kept,
    )
    facts = {"min_callers": MIN_CALLERS, "withheld": int((~kept).sum()), "by_rows": True}
    privacy = Privacy.of(words, MIN_CALLERS, stored.manifest["language"], common_runs)
    return Model({"privacy": facts}, {"vocabulary": words}), privacy


def own_language_model(stored: Model) -> np.ndarray:
    """The word ids of a language model that the user gave: a learned one has no other words."""
    if not {ARPA_FILE, BINARY_FILE} & set(stored.files):
        return np.zeros(0, np.int64)
    listed = tokenise(LanguageModel.of(stored.files).words).ids
    others = ~np.isin(listed, tokenise(stored.tables["vocabulary"]["word"]).ids)
    return listed if BINARY_FILE in stored.files or others.any() else listed[:0]


def _frequent(stored: Model) -> pl.Series:
    """The words and runs that some table shows in enough rows."""
    tables = stored.tables

    def frequent(table: str, column: str, total: pl.Expr) -> pl.Series:
        if table not in tables:
            return pl.Series(dtype=pl.String)
        rows = tables[table].group_by(column).agg(rows=total)
        return rows.filter(pl.col("rows") >= MIN_CALLERS)[column].drop_nulls()

    return pl.concat(
        [
            frequent("vocabulary", "word", pl.max_horizontal("said", "heard").sum()),
            frequent("fragments", "said", pl.sum("count")),
            # Fragments overlap, so one turn can give the same heard words to several.
            frequent("fragments", "heard", pl.max("count")),
            frequent("utterances", "reference", pl.sum("count")),
            frequent("value_wordings", "wording", pl.sum("count")),
            stretches_of(frequent("templates", "template", pl.sum("count")))[0],
        ]
    )
