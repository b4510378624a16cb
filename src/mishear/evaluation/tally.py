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
from mishear.evaluation.entities import reference_spans
from mishear.evaluation.intervals import BUCKETS, FEWEST_GROUPS
from mishear.simulation.blocks import Run
from mishear.simulation.simulator import Simulator
from mishear.simulation.stages import STAGES, decode_acts, run_stages
from mishear.text.align import word_errors
from mishear.text.pairs import spoken_pairs
from mishear.text.tokens import tokenise

REAL = "real"
SAMPLE_TURNS = 10_000
SAMPLE_BYTES = 4_000_000
LONGEST_LIST = 10

_UNITS = ("speaker", "dialogue", "sentence")
_UNDECODED = [stage for stage in STAGES if stage is not decode_acts]
_SENTENCE_WORDS = 4
_SALT = 0x6A09E667  # Learning samples by hash too, and the two samples must be independent.
_FIELDS = {
    **dict.fromkeys(("id", "reference", "hypothesis", "act", "heard_act"), pl.String()),
    **dict.fromkeys(("dialogue", "speaker", "condition", "task", "system_act"), pl.String()),
    "turn": pl.Int64(),
    "confidence": pl.Float64(),
}
_OUTCOMES = {
    **dict.fromkeys(("true", "yes", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "0", "0.0"), False),
}


@dataclass(frozen=True)
class Tally:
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
        return _UNITS[-1]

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


def tally(simulators: Mapping[str, Simulator], table: pa.Table) -> Tally:
    """Hear a batch of real turns once through each channel, and count everyone's errors."""
    turns = _keyed(table)
    said = turns.select(*_FIELDS).to_arrow()
    heard = {REAL: said} | {
        name: run_stages(Run(simulator, odds=simulator.odds()), said, _UNDECODED)
        for name, simulator in simulators.items()
    }
    language = next((it.model.manifest["language"] for it in simulators.values()), None)
    counts = {side: _count_errors(found, language) for side, found in heard.items()}
    units = pl.concat(
        turns.select(*map(_bucket, _UNITS), side=pl.lit(side), **counted).with_columns(
            extra_errors=pl.col("errors") - counts[REAL]["errors"]
        )
        for side, counted in counts.items()
    )
    totals = [
        units.group_by("side", bucket=unit)
        .agg(pl.exclude(_UNITS).sum())
        .with_columns(unit=pl.lit(unit))
        for unit in _UNITS
    ]
    sample = _lowest(turns.with_row_index())
    spans = reference_spans(table.take(sample["index"].to_arrow()))
    return Tally(pl.concat(totals), sample.drop("index").with_columns(entities=spans))


def merge(parts: Iterable[Tally]) -> Tally:
    totals, samples = zip(*((part.totals, part.sample) for part in parts), strict=True)
    added = pl.concat(totals).group_by("unit", "side", "bucket").sum().select(totals[0].columns)
    return Tally(added, _lowest(pl.concat(samples)))


def alternatives_of(table: pa.Table) -> pl.Series:
    """The entries below the top one of each n-best list, or null where there is no list."""
    if "nbest" not in table.column_names:
        return pl.repeat(None, len(table), dtype=pl.List(pl.String), eager=True)
    texts = pl.Series(table["nbest"]).list.eval(pl.element().struct["hypothesis"])
    return texts.list.slice(1, LONGEST_LIST - 1)


def _count_errors(turns: pa.Table, language: str | None) -> dict[str, np.ndarray]:
    texts = turns["reference"], turns["hypothesis"]
    errors, words = word_errors(*texts)
    spoken_errors, spoken_words = word_errors(*spoken_pairs(*texts, language))
    return {
        "turns": np.ones_like(words),
        "wrong_turns": errors.clip(max=1),
        "words": words,
        "errors": errors,
        "spoken_words": spoken_words,
        "spoken_errors": spoken_errors,
    }


def _fields(table: pa.Table) -> pl.DataFrame:
    """Every field that an evaluation reads, null where the table lacks it."""
    present = [name for name in _FIELDS if name in table.column_names]
    absent = {name: pl.lit(None) for name in _FIELDS if name not in present}
    turns = pl.DataFrame(table.select(present)).with_columns(**absent)
    logged = table["success"] if "success" in table.column_names else pa.nulls(len(table))
    outcomes = [_OUTCOMES.get(str(it).strip().lower()) for it in logged.to_pylist()]
    success = pl.Series(outcomes, dtype=pl.Boolean)
    typed = (pl.col(name).cast(kind) for name, kind in _FIELDS.items())
    return turns.select(*typed, success=success, alternatives=alternatives_of(table))


def _keyed(table: pa.Table) -> pl.DataFrame:
    """With a hash for each unit. A turn that names no group takes the next narrower one's."""
    turns = _fields(table)
    key: Any = reduce(
        mix, (hash_strings(turns[n]) for n in ("id", "reference", "hypothesis")), _SALT
    )
    # A sentence that is read several times has the same errors, which a detector would memorise.
    # Short answers recur by chance.
    said = tokenise(turns["reference"])
    sentence = np.where(said.sizes() < _SENTENCE_WORDS, key, mix(said.signatures(), _SALT))
    keys = {"turn_key": key, "sentence_key": sentence}
    for unit in ("dialogue", "speaker"):
        named = hash_strings(turns[unit])
        keys[f"{unit}_key"] = key = np.where(named == 0, key, mix(named, _SALT))
    return turns.with_columns(**keys)


def _bucket(unit: str) -> pl.Expr:
    return (pl.col(f"{unit}_key") % BUCKETS).alias(unit)


def _lowest(turns: pl.DataFrame) -> pl.DataFrame:
    texts = pl.col("reference", "hypothesis"), pl.col("alternatives").list.join("")
    size = pl.sum_horizontal(text.str.len_bytes() for text in texts).cast(pl.Int64)
    first = turns.sort("dialogue_key", "turn_key").head(SAMPLE_TURNS)
    return first.filter(size.cum_sum() - size < SAMPLE_BYTES)
