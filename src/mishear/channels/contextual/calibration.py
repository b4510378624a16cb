"""Shift the odds of errors until held-out turns of the logs get their real rates and bursts.

A dialogue's few turns reveal only part of how hard it was, so its fitted effect is too mild.
"""

from collections.abc import Callable

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.channels.batch import context_hashes
from mishear.compiled.random import mix
from mishear.corpus.keys import CONDITION, CONTEXT, DIALOGUE, TASK
from mishear.corpus.sample import column_hashes
from mishear.model.folder import Model

Trial = Callable[[Model], np.ndarray]
"""From the channel's part of a model, a row of each turn's word errors for each of some draws."""

_MOST_ROUNDS, _FEWEST_DIALOGUES = 5, 20
_NEAR_ENOUGH = 0.015  # Of every gap. The round that finds them so small still closes most of each.
_USUAL_SLOPE = 0.65  # Of the log of the error rate, against the log-odds.
_PRIOR_ERRORS = 30.0
_BURSTS_PER_VARIANCE = 0.25  # The most that a variance in log-odds can add, so steps fall short.


def calibrate(part: Model, turns: pa.Table, real: np.ndarray, trial: Trial) -> Model:
    """`real` has each turn's word errors."""
    context, neighbours = context_hashes(turns), _neighbouring_turns(turns)
    step, earlier, slope = 0.0, 0.0, _USUAL_SLOPE
    for _ in range(_MOST_ROUNDS):
        simulated, effects = trial(part), part.tables["effects"]
        usual = simulated.mean(axis=0)
        overall = np.log((real.sum() + 1) / (usual.sum() + 1))
        gaps = [overall / 3 if step else overall]  # With a measured slope, a step misses by less.
        for field in (CONDITION, TASK):
            values, group = np.unique(context[:, field], return_inverse=True)
            errors, drawn = (
                np.bincount(group, e) + _PRIOR_ERRORS for e in (real, usual * np.exp(overall))
            )
            gaps.extend(np.log(errors / drawn))
            change = pl.col("value").replace_strict(values, np.log(errors / drawn), default=0.0)
            effects = _shifted(effects, field, change)
        dialogues = effects.filter(field=CONTEXT[DIALOGUE])
        if dialogues.height and len(np.unique(context[:, DIALOGUE])) >= _FEWEST_DIALOGUES:
            gap = _burstiness(real[None], neighbours) - _burstiness(simulated, neighbours)
            gaps.append(gap)
            total = dialogues["effect"].to_numpy() + dialogues["shift"].to_numpy()
            variance = total.var() + 1e-9
            stretch = np.sqrt(np.clip(variance + gap / _BURSTS_PER_VARIANCE, 1e-4, 4) / variance)
            effects = _shifted(
                effects,
                DIALOGUE,
                (pl.sum_horizontal("effect", "shift") - total.mean()) * (stretch - 1),
            )
        # The secant method: where most runs are rejected, the rate follows the odds only slowly.
        slope = np.clip((earlier - overall) / step, 0.2, 1) if abs(step) > 0.05 else slope
        step, earlier = float(overall / slope), overall
        shift = round(part.manifest["contextual"]["shift"] + step, 4)
        part |= Model(
            {"contextual": part.manifest["contextual"] | {"shift": shift}}, {"effects": effects}
        )
        if np.abs(gaps).max() < _NEAR_ENOUGH:
            break
    return part


def pooled_with_base(real: np.ndarray, expected: np.ndarray, base_errors: int) -> np.ndarray:
    """The turns' errors, scaled to the rate that they and a base together suggest.

    The base counts for its own errors, as far as chance can explain its gap from the new logs.
    """
    gap, total = (real - expected).sum(), real.sum()
    by_chance = 2 * ((real - expected) ** 2).sum() + 4 * expected.sum() ** 0.5
    trust = min(base_errors / (base_errors + total + 1), by_chance / max(gap**2, 1e-9))
    return real * (1 - trust * gap / total) if total else trust * expected


def _shifted(effects: pl.DataFrame, field: int, change: pl.Expr) -> pl.DataFrame:
    return effects.with_columns(pl.col("shift") + change * (pl.col("field") == CONTEXT[field]))


def _neighbouring_turns(turns: pa.Table) -> np.ndarray:
    """Two rows: some turns, and the next of their dialogue, or any other if they have no order."""
    dialogue, place = column_hashes(turns, "dialogue"), np.arange(turns.num_rows)
    order = np.lexsort((place if "turn" in turns.column_names else mix(place, 0), dialogue))
    pairs = np.stack([order[:-1], order[1:]])
    return pairs[:, (dialogue[pairs[0]] == dialogue[pairs[1]]) & (dialogue[pairs[0]] != 0)]


def _burstiness(errors: np.ndarray, neighbours: np.ndarray) -> float:
    """How much likelier a turn is to be wrong after a wrong turn than after a right one."""
    first, second = (errors[:, turns] > 0 for turns in neighbours)
    after = second[first], second[~first]
    return float(after[0].mean() - after[1].mean()) if min(map(len, after)) >= 30 else 0.0
