"""A bounded sample of rows, chosen by hash, so that every runner picks the same ones."""

from collections.abc import Iterable

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.compiled.random import mix
from mishear.compiled.strings import hash_strings, to_strings

SAMPLE_BYTES = 2_400_000
"""Text in the sample: about 350,000 words of long sentences, or 50,000 short turns."""

_BYTES_PER_TURN = 25
FIELDS = (
    *("reference", "hypothesis", "confidence", "nbest", "act", "heard_act", "system_act"),
    *("dialogue", "turn", "speaker", "condition", "task", "success", "sample", "synthetic"),
)


def sample_turns(tables: Iterable[pa.Table]) -> pa.Table:
    """The turns with the lowest hashes. A sample of samples is the sample of the whole."""
    samples = [_lowest(table.select(_known(table))) for table in tables]
    if len(samples) == 1:
        return samples[0]
    frames = [pl.DataFrame(sample) for sample in samples]
    joined = pl.concat(frames, how="diagonal_relaxed").to_arrow() if frames else pa.table({})
    return _lowest(joined.select(_known(joined)))


def column_hashes(turns: pa.Table, name: str) -> np.ndarray:
    """A hash of each value as text; 0 where the value or the column is missing."""
    if name not in turns.column_names:
        return np.zeros(turns.num_rows, np.int64)
    return hash_strings(turns[name])


def costs(turns: pa.Table) -> np.ndarray:
    """How much of SAMPLE_BYTES each turn takes."""
    said, meant = (_bytes(turns, name) for name in ("reference", "act"))
    return _BYTES_PER_TURN + np.where(said > 0, said, meant)


def _known(table: pa.Table) -> list[str]:
    return [name for name in ("id", *FIELDS) if name in table.column_names]


def _lowest(turns: pa.Table) -> pa.Table:
    if not turns.num_rows:
        return turns
    rank = column_hashes(turns, "id")
    for name in ("reference", "hypothesis", "act", "sample"):
        rank = mix(rank, column_hashes(turns, name))
    rows, cost = np.argsort(rank, kind="stable"), costs(turns)
    spent = np.cumsum(cost[rows]) - cost[rows]
    return turns.take(rows[spent < SAMPLE_BYTES])


def _bytes(turns: pa.Table, name: str) -> np.ndarray:
    if name not in turns.column_names:
        return np.zeros(turns.num_rows, np.int64)
    return np.diff(to_strings(turns[name]).offsets)
