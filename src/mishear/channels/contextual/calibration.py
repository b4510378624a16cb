"""Adjust the factors of dialogues, conditions and tasks until simulation matches the logs.

A dialogue's few turns reveal only part of how hard it was, so its fitted factor is too mild.
"""

from collections.abc import Callable

import numpy as np
import polars as pl

from mishear.channels.base import Channel
from mishear.channels.batch import to_references
from mishear.channels.contextual.steps import KIND_NAMES
from mishear.compiled.strings import to_arrow
from mishear.corpus.aligned import Aligned
from mishear.corpus.sample import column_hashes
from mishear.model.folder import Model
from mishear.text.align import word_errors

_MOST_WORDS, _SIMULATED_WORDS = 60_000, 120_000
_ROUNDS = 4
_PRIOR_ERRORS = 30.0
_BURSTS_PER_VARIANCE = 0.25  # The most that a variance in log odds can add, so steps fall short.
_ERROR_KINDS = pl.col(KIND_NAMES[1:])


def calibrate(model: Model, sample: Aligned, build: Callable[[Model], Channel]) -> Model:
    """`build` gives a channel with the model's factors."""
    turns = pl.DataFrame(sample.turns).with_columns(errors=sample.errors())
    turns = turns.filter(sample.said.offsets[:-1] < _MOST_WORDS).drop("nbest", strict=False)
    copies = int(np.clip(_SIMULATED_WORDS // max(sample.said.offsets[turns.height], 1), 1, 20))
    repeated = pl.concat(turns.with_columns(sample=copy) for copy in range(copies))
    batch = to_references(repeated.with_row_index("id").to_arrow(), seed=0)
    for _ in range(_ROUNDS):
        heard = build(model).hear(batch)
        errors, _ = word_errors(batch.texts, to_arrow(heard.texts, repeated.height))
        model |= _corrected(model, repeated.with_columns(simulated=errors), copies)
    return model


def _corrected(model: Model, turns: pl.DataFrame, copies: int) -> Model:
    factors, fitted = model.tables["context_factors"], model.manifest["contextual"]
    prior = _PRIOR_ERRORS * copies
    shortfall = (pl.col("errors").sum() + prior) / (pl.col("simulated").sum() + prior)
    overall = turns.select(shortfall).item()
    turns = turns.with_columns(pl.col("simulated") * overall)
    # Errors that go on multiply those that begin, so the odds move less than the rate.
    rates = [fitted["rates"][0], *(rate * overall**0.8 for rate in fitted["rates"][1:])]
    error_rates = dict(zip(KIND_NAMES[1:], rates[1:], strict=True))
    for field in ("condition", "task"):
        values = turns.group_by(feature=pl.Series(column_hashes(turns.to_arrow(), field))).agg(
            by=shortfall
        )
        change = pl.col("feature").replace_strict(values["feature"], values["by"], default=1.0)
        factors = _change(factors, field, _ERROR_KINDS * change**0.8)
    if "dialogue" in turns.columns:
        gap = _burstiness(turns, "errors") - _burstiness(turns, "simulated")
        weighted = pl.sum_horizontal(rate * pl.col(name) for name, rate in error_rates.items())
        difficulty = (weighted / pl.col("keep")).log()
        variance = difficulty.var(ddof=0) + 1e-9
        wanted = (variance + gap / _BURSTS_PER_VARIANCE).clip(1e-4, 4)
        stretch = (difficulty - difficulty.mean()) * ((wanted / variance).sqrt() - 1)
        factors = _change(factors, "dialogue", _ERROR_KINDS * stretch.exp())
    return Model({"contextual": fitted | {"rates": rates}}, {"context_factors": factors})


def _change(factors: pl.DataFrame, field: str, changed: pl.Expr) -> pl.DataFrame:
    chosen = pl.col("field") == field
    return pl.concat(
        [factors.filter(~chosen), factors.filter(chosen).with_columns(changed.cast(pl.Float32))]
    )


def _burstiness(turns: pl.DataFrame, errors: str) -> float:
    """How much likelier a turn is to be wrong after a wrong turn than after a right one."""
    wrong = turns[errors].to_numpy() > 0
    follows = (turns["dialogue"] == turns["dialogue"].shift()).fill_null(False).to_numpy()
    after = [wrong[follows & (np.roll(wrong, 1) == last)] for last in (True, False)]
    return float(after[0].mean() - after[1].mean()) if min(map(len, after)) >= 30 else 0.0
