"""A bounded sample of turns, chosen by hash, so that every runner picks the same ones."""

from collections.abc import Iterable

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.compiled.random import mix, uniform
from mishear.compiled.strings import hash_strings, to_strings

SAMPLE_BYTES = 2_400_000
"""Text in the sample: about 350,000 words of long sentences, or 50,000 short turns."""

_BYTES_PER_TURN = 25
_ALONE = 8  # How many times less likely a turn is to be chosen alone than with its dialogue.
_FIELDS = (
    *("id", "reference", "hypothesis", "confidence", "nbest", "act", "heard_act", "system_act"),
    *("dialogue", "turn", "speaker", "condition", "task", "success", "sample", "synthetic"),
)


def sample_turns(tables: Iterable[pa.Table], whole_dialogues: bool = True) -> pa.Table:
    """The turns with the lowest hashes. A sample of samples is the sample of the whole."""
    samples = [_lowest(table.select(_known(table)), whole_dialogues) for table in tables]
    if len(samples) == 1:
        return samples[0]
    frames = [pl.DataFrame(sample) for sample in samples]
    joined = pl.concat(frames, how="diagonal_relaxed").to_arrow() if frames else pa.table({})
    return _lowest(joined.select(_known(joined)), whole_dialogues)


def column_hashes(turns: pa.Table, name: str) -> np.ndarray:
    """A hash of each value as text; 0 where the value or the column is missing."""
    if name not in turns.column_names:
        return np.zeros(turns.num_rows, np.int64)
    return hash_strings(turns[name])


def in_content_order(sample: pa.Table) -> pa.Table:
    """Without ids and shuffled by content, so that file names and row order leave no trace.

    A dialogue's turns stay together and in order, where they have a `turn`.
    """
    turns = pl.DataFrame(sample)
    content = turns.drop("id", "synthetic", strict=False).hash_rows()
    keys = [pl.lit(content)]
    if "dialogue" in turns.columns:
        keys.insert(
            0,
            pl.when(pl.col("dialogue").is_null())
            .then(content)
            .otherwise(pl.col("dialogue").hash()),
        )
        keys[1:1] = [pl.col(name) for name in ("turn",) if name in turns.columns]
    return turns.sort(keys).drop("id", strict=False).to_arrow()


def _known(table: pa.Table) -> list[str]:
    return [name for name in _FIELDS if name in table.column_names]


def _lowest(turns: pa.Table, whole_dialogues: bool) -> pa.Table:
    if not turns.num_rows:
        return turns
    rank = column_hashes(turns, "id")
    for name in ("reference", "hypothesis", "act", "sample"):
        rank = mix(rank, column_hashes(turns, name))
    dialogue = column_hashes(turns, "dialogue") * whole_dialogues
    # Some turns get in without their dialogues, or a few long ones would fill the sample.
    alone = uniform(rank, 0)
    place = np.where(dialogue != 0, np.minimum(uniform(dialogue, 0), _ALONE * alone), alone)
    rows = np.lexsort([rank, place])
    said, meant = (_bytes(turns, name) for name in ("reference", "act"))
    cost = _BYTES_PER_TURN + np.where(said > 0, said, meant)
    spent = np.cumsum(cost[rows]) - cost[rows]
    return turns.take(rows[spent < SAMPLE_BYTES])


def _bytes(turns: pa.Table, name: str) -> np.ndarray:
    if name not in turns.column_names:
        return np.zeros(turns.num_rows, np.int64)
    return np.diff(to_strings(turns[name]).offsets)
