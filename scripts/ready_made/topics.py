"""Take a corpus's topics out of its counts, so that they do not show in errors on other text."""

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.channels.contextual.counts import HEARD, count_heard_pairs
from mishear.corpus.aligned import align_pairs
from mishear.language.general import log_probabilities
from mishear.text.expressions.spoken import NUMBER_WORDS
from mishear.text.tokens import END, START, tokenise

_NUMBERS = tokenise([*NUMBER_WORDS, "point", "dollars"]).ids
"""They belong to every topic."""
_OFTEN, _TIMES_TOO_OFTEN = 3, 5.0
_PAIR = ["before", "word"]


class Topics:
    """The words and pairs that one source holds far more often than English and the others do."""

    def __init__(self, sources: list[pa.Table]) -> None:
        pairs = [count_heard_pairs(align_pairs(turns, "en")) for turns in sources]
        words = _overused([table.group_by("word").agg(pl.sum("count")) for table in pairs])
        self.words = np.setdiff1d(words["word"].to_numpy(), [START, END, *_NUMBERS])
        numeric = pl.all_horizontal(pl.col(_PAIR).is_in(_NUMBERS.tolist()))
        self.pairs = _overused(pairs).filter(~numeric)

    def removed_from(self, counts: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
        """Only what was heard can come out, so the counts of what was said stay."""
        return counts | {
            "heard_pairs": self._without(counts["heard_pairs"], _PAIR),
            "confusions": self._without(counts["confusions"], ["before", *HEARD]),
        }

    def _without(self, table: pl.DataFrame, run: list[str]) -> pl.DataFrame:
        table = table.filter(~pl.any_horizontal(pl.col(run[1:]).is_in(self.words.tolist())))
        for at in range(len(run) - 1):
            table = table.join(self.pairs, left_on=run[at : at + 2], right_on=_PAIR, how="anti")
        return table


def _overused(sources: list[pl.DataFrame]) -> pl.DataFrame:
    keys = [name for name in _PAIR if name in sources[0].columns]
    rates = pl.concat(
        table.with_columns(rate=pl.col("count") / pl.sum("count")) for table in sources
    )
    ranked = pl.col("rate").sort(descending=True)
    rates = rates.group_by(keys).agg(
        pl.max("count"), highest=ranked.first(), next=ranked.slice(1, 1).sum()
    )
    first, last = (rates[name].to_numpy(writable=True) for name in (keys[0], "word"))
    following, alone = log_probabilities(first, last)
    opening = log_probabilities(first, np.where(first == START, END, first))[1]
    general = pl.Series(np.exp(opening + following if len(keys) == 2 else alone))
    usual = pl.max_horizontal(general, "next")
    often = pl.col("count") >= _OFTEN
    return rates.filter(often, pl.col("highest") > _TIMES_TOO_OFTEN * usual).select(keys)
