"""Mix the user's own language model into the record, as if the recogniser had written its text."""

import numpy as np
import polars as pl

from mishear.language.scoring import LanguageModel

_WORDS = 500
NO_PAIRS = pl.DataFrame(schema={"before": pl.String, "word": pl.String, "count": pl.Int64})


def given_pairs(model: LanguageModel, total: int) -> pl.DataFrame:
    """The pairs of its commonest words, as often as in `total` words. "" is the start."""
    words = model.words[-_WORDS:]
    pairs = pl.DataFrame({"before": ["", *words]}).join(pl.DataFrame({"word": words}), how="cross")
    opening = np.append(0.1, model.probabilities(words))
    following = model.probabilities(pairs["word"].to_list(), pairs["before"].to_list())
    counts = np.rint(total * np.repeat(opening, len(words)) * following).astype(np.int64)
    return pairs.with_columns(count=pl.Series(counts)).filter(pl.col("count") > 0)
