"""Count the callers of each word, short run and whole turn, as far as the privacy rule needs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from mishear.compiled.jit import flat, kernel
from mishear.compiled.lookup import prefetch
from mishear.compiled.random import mix
from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import Counter, commonest, tally
from mishear.corpus.privacy import LONGEST_RARE_RUN
from mishear.corpus.runs import RunHasher
from mishear.text.tokens import Tokens, tokenise

COMMON_RUNS_PER_BUCKET = 250_000
"""Any beyond these count as rare."""

_AHEAD = 16


def caller_counter(min_callers: int) -> Counter:
    return _CallerCounter(partial(_count_callers, enough=min_callers), enough=min_callers)


@dataclass(frozen=True)
class _CallerCounter(Counter):
    """Keeps just `enough` callers of each run, and in the end only the runs that have them."""

    enough: int = 1

    def merge(self, tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
        rows = pl.concat(tables)
        return rows.filter(_first_callers(flat(rows["run"]), flat(rows["caller"]), self.enough))

    def keys(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.select("run")

    def prune(self, bucket: pl.DataFrame) -> pl.DataFrame:
        common = tally(bucket.select("run")).filter(count=self.enough)
        return commonest(common, COMMON_RUNS_PER_BUCKET)


def common_without(sample: Aligned, held: np.ndarray, min_callers: int) -> np.ndarray:
    """Hashes of the runs that are common in a sample without the rows `held`."""
    rest = np.ones(sample.turns.num_rows, bool)
    rest[held] = False
    callers = _count_callers(sample, min_callers, rest)
    return caller_counter(min_callers).prune(callers)["run"].to_numpy()


def _count_callers(batch: Aligned, enough: int, wanted: np.ndarray | None = None) -> pl.DataFrame:
    """A row for each `run` and `caller`. Caller 0 is a turn that names none, and is never equal."""
    wanted = np.ones(batch.turns.num_rows, bool) if wanted is None else wanted
    found = [*_runs(batch.said, wanted), *_runs(batch.heard, wanted & (batch.errors() > 0))]
    if "act" in batch.turns.column_names:  # Acts are said as the logs write them: "at 7".
        written = tokenise(batch.turns["reference"])
        found += _runs(written, wanted & (written.signatures() != batch.said.signatures()))
    runs, turns = map(np.concatenate, zip(*found, strict=True))
    kept = _first_callers(runs, batch.callers()[turns], enough)
    return pl.DataFrame({"run": runs[kept], "caller": batch.named_callers()[turns[kept]]})


def _runs(words: Tokens, wanted: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Hashes of runs of the wanted turns, and the turn of each."""
    hasher, rows = RunHasher(words.ids), words.rows()
    starts = np.flatnonzero(wanted[rows])
    turns = rows[starts]
    for size in range(1, LONGEST_RARE_RUN + 1):
        fits = starts + size <= words.offsets[1:][turns]
        starts, turns = starts[fits], turns[fits]
        yield hasher(starts, starts + size), turns
    whole = np.flatnonzero(wanted & (words.sizes() > LONGEST_RARE_RUN))
    yield hasher(words.offsets[whole], words.offsets[whole + 1]), whole


def _first_callers(runs: np.ndarray, callers: np.ndarray, enough: int) -> np.ndarray:
    """Which rows add a caller to a run that has not yet got `enough`."""
    latest = np.full(1 << (len(runs) * 5 // 4).bit_length(), -1, np.int32)
    earlier, kept = np.empty(len(runs), np.int32), np.zeros(len(runs), np.bool_)
    _keep(runs, callers, enough, latest, earlier, kept)
    return kept


@kernel
def _keep(
    runs: np.ndarray,
    callers: np.ndarray,
    enough: int,
    latest: np.ndarray,
    earlier: np.ndarray,
    kept: np.ndarray,
) -> None:
    """`latest` is a hash table of each run's last kept row, which `earlier` links to the others."""
    mask = len(latest) - 1
    for row in range(len(runs)):
        prefetch(latest, mix(runs[min(row + _AHEAD, len(runs) - 1)], 0) & mask)
        slot = mix(runs[row], 0) & mask
        while latest[slot] >= 0 and runs[latest[slot]] != runs[row]:
            slot = (slot + 1) & mask
        other, others = latest[slot], 0
        while other >= 0 and (callers[row] == 0 or callers[other] != callers[row]):
            other, others = earlier[other], others + 1
        if other < 0 and others < enough:
            kept[row], earlier[row], latest[slot] = True, latest[slot], row
