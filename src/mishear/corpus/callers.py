"""Count the callers of each word, short run and whole turn, as far as the privacy rule needs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import Counter, commonest, merge, tally
from mishear.corpus.privacy import LONGEST_RARE_RUN
from mishear.corpus.runs import RunHasher, runs_of
from mishear.text.tokens import tokenise

COMMON_RUNS_PER_BUCKET = 250_000
"""Any beyond these count as rare."""


def count_callers(batch: Aligned) -> pl.DataFrame:
    """The turns of each `caller` that hold each `run`. Caller 0 is every turn that names none."""
    runs, turns = [], []
    misheard = batch.errors() > 0
    sides = [(batch.said, np.ones_like(misheard)), (batch.heard, misheard)]
    if "act" in batch.turns.column_names:  # Acts are said as the logs write them: "at 7".
        written = tokenise(batch.turns["reference"])
        sides.append((written, written.signatures() != batch.said.signatures()))
    for side, wanted in sides:
        words = runs_of(side)
        hasher, rows = RunHasher(words.ids), words.rows()
        for size in range(1, LONGEST_RARE_RUN + 1):
            starts = words.windows(size)
            starts = starts[wanted[rows[starts]]]
            runs.append(hasher(starts, starts + size))
            turns.append(rows[starts])
        whole = np.flatnonzero(wanted & (words.sizes() > LONGEST_RARE_RUN))
        runs.append(hasher(words.offsets[whole], words.offsets[whole + 1]))
        turns.append(whole)
    held = pl.DataFrame({"run": np.concatenate(runs), "turn": np.concatenate(turns)}).unique()
    return tally(held.select("run", caller=pl.Series(batch.named_callers()).gather(held["turn"])))


@dataclass(frozen=True)
class CallerCounter(Counter):
    """Keeps only enough callers of each run to tell that it is common, and then only such runs."""

    min_callers: int = 1

    def merge(self, tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
        run = pl.col("run")
        return merge(tables).sort("run").filter(run.ne_missing(run.shift(self.min_callers)))

    def keys(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.select("run")

    def prune(self, bucket: pl.DataFrame) -> pl.DataFrame:
        callers = pl.when(caller=0).then("count").otherwise(1).sum()
        runs = bucket.group_by("run").agg(count=callers.clip(upper_bound=self.min_callers))
        return commonest(runs.filter(count=self.min_callers), COMMON_RUNS_PER_BUCKET)
