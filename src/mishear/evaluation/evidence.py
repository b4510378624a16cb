"""What each batch of turns adds to an evaluation: error totals, and a share of one sample.

Both are bounded, and merging them in any order gives the same result.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.compiled.random import mix
from mishear.compiled.strings import hash_strings
from mishear.evaluation.intervals import BUCKETS, FEWEST_GROUPS
from mishear.simulation import stages
from mishear.simulation.blocks import Run
from mishear.simulation.columns import repeat_turns
from mishear.simulation.simulator import Simulator
from mishear.text.align import word_errors

REAL = "real"
SAMPLE_TURNS = 10_000
SAMPLE_BYTES = 4_000_000

_UNITS = ("speaker", "dialogue", "turn")
_SALT = 0x6A09E667  # Learning samples by hash too, and the two samples must be independent.
_FIELDS = {
    **dict.fromkeys(("id", "reference", "hypothesis", "act", "heard_act"), pl.String()),
    **dict.fromkeys(("dialogue", "speaker", "condition", "task"), pl.String()),
    "turn": pl.Int64(),
    "confidence": pl.Float64(),
}
_OUTCOMES = {
    **dict.fromkeys(("true", "yes", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "0", "0.0"), False),
}


@dataclass(frozen=True)
class Evidence:
    totals: pl.DataFrame
    """Errors in all the turns, by `side` (real, or a channel) and by each `unit`'s `bucket`."""
    sample: pl.DataFrame
    """The whole dialogues, or single turns, whose hashes are lowest."""

    def unit(self) -> str:
        """The widest kind of group that most turns name, and that there are enough of."""
        for unit in _UNITS[:-1]:
            named = self.sample[unit].drop_nulls()
            if 2 * len(named) > self.sample.height and named.n_unique() >= FEWEST_GROUPS:
                return unit
        return "turn"

    def totals_of(self, side: str) -> pl.DataFrame:
        return self.totals.filter(unit=self.unit(), side=side)

    def sampled_turns(self) -> pl.DataFrame:
        """The sample in the order of its dialogues, less one that the sample's bound cut short."""
        sample, key = self.sample, pl.col("dialogue_key")
        if sample.height < self.totals_of(REAL)["turns"].sum():
            whole = sample.filter(key < key.max())
            sample = whole if 2 * whole.height > sample.height else sample
        ordered = sample.sort(key, "turn", maintain_order=True)
        return ordered.with_columns(bucket=_bucket(self.unit()))


def gather(simulators: Mapping[str, Simulator], table: pa.Table) -> Evidence:
    """Hear a batch of real turns once through each channel, and count everyone's errors."""
    turns = _keyed(table)
    real_errors, words = word_errors(turns["reference"], turns["hypothesis"])
    errors, unheard = {REAL: real_errors}, repeat_turns(turns.to_arrow())
    for name, simulator in simulators.items():
        heard = stages.mishear_words(Run(simulator, odds=simulator.odds()), unheard)
        errors[name] = word_errors(heard["reference"], heard["hypothesis"])[0]
    counts = pl.concat(
        turns.select(
            *map(_bucket, _UNITS),
            side=pl.lit(side),
            turns=1,
            words=words,
            errors=made,
            wrong_turns=np.minimum(made, 1),
            extra_errors=made - real_errors,
        )
        for side, made in errors.items()
    ).cast({"turns": pl.Int64})
    totals = [
        counts.group_by("side", bucket=unit)
        .agg(pl.exclude(_UNITS).sum())
        .with_columns(unit=pl.lit(unit))
        for unit in _UNITS
    ]
    return Evidence(pl.concat(totals), _lowest(turns))


def merge(parts: Iterable[Evidence]) -> Evidence:
    totals, samples = zip(*((part.totals, part.sample) for part in parts), strict=True)
    added = pl.concat(totals).group_by("unit", "side", "bucket").sum().select(totals[0].columns)
    return Evidence(added, _lowest(pl.concat(samples)))


def _fields(table: pa.Table) -> pl.DataFrame:
    """Every field that an evaluation reads, null where the table lacks it."""
    present = table.column_names
    turns = pl.DataFrame(table.select([name for name in _FIELDS if name in present]))
    outcomes = table["success"].to_pylist() if "success" in present else [None] * len(table)
    return turns.select(
        *(
            (pl.col(n) if n in present else pl.lit(None)).cast(t).alias(n)
            for n, t in _FIELDS.items()
        ),
        success=pl.Series(
            [_OUTCOMES.get(str(o).strip().lower()) for o in outcomes], dtype=pl.Boolean
        ),
    )


def _keyed(table: pa.Table) -> pl.DataFrame:
    """With a hash for each unit. A turn that names no group takes the next narrower one's."""
    turns = _fields(table)
    key: Any = reduce(
        mix, (hash_strings(turns[n]) for n in ("id", "reference", "hypothesis")), _SALT
    )
    keys = {"turn_key": key}
    for unit in ("dialogue", "speaker"):
        named = hash_strings(turns[unit])
        keys[f"{unit}_key"] = key = np.where(named == 0, key, mix(named, _SALT))
    return turns.with_columns(**keys)


def _bucket(unit: str) -> pl.Expr:
    return (pl.col(f"{unit}_key") % BUCKETS).alias(unit)


def _lowest(turns: pl.DataFrame) -> pl.DataFrame:
    size = pl.sum_horizontal(pl.col("reference", "hypothesis").str.len_bytes()).cast(pl.Int64)
    first = turns.sort("dialogue_key", "turn_key").head(SAMPLE_TURNS)
    return first.filter(size.cum_sum() - size < SAMPLE_BYTES)
