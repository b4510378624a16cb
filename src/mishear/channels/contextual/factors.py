"""The fitted factors, packed so that weighing a step takes one addition for each feature.

A factor is the log odds of the five kinds of error against a KEEP, in 12 bits each of one integer.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from mishear.channels.contextual.features import SHAPE_FEATURES, SHAPE_ROWS, combine
from mishear.channels.contextual.steps import KIND_NAMES, KINDS
from mishear.channels.driver import Utterance
from mishear.compiled.alias import AliasTables, build_alias_tables, draw_by_key
from mishear.compiled.jit import inline
from mishear.compiled.lookup import Index, build_index, find
from mishear.compiled.random import mix, uniform
from mishear.corpus.keys import CONTEXT, DIALOGUE
from mishear.model.folder import Model

_BITS, _STEPS_PER_NAT = 12, 32
_STRONGEST = 8.0
_LEVELS = 1 << _BITS
_SHIFTS = _BITS * np.arange(KINDS - 1)
_ZERO = int(((_LEVELS // 2) << _SHIFTS).sum())
"""Added to keep each field of a sum, and so the whole, from being negative."""
_ODDS = np.exp((np.arange(_LEVELS) - _LEVELS // 2) / _STEPS_PER_NAT).astype(np.float32)


class Factors(NamedTuple):
    base: int
    shapes: np.ndarray
    hashed: Index
    """From a hashed feature or a CONTEXT value to its factor plus `_ZERO`."""
    settings: AliasTables
    """For each CONTEXT field, its values, to stand in for one that is not known."""
    by_setting: np.ndarray


def load_factors(model: Model) -> Factors:
    features, settings = model.tables["factors"], model.tables["context_factors"]
    is_shape = pl.col("feature").is_between(1, SHAPE_FEATURES * SHAPE_ROWS)
    shapes, hashed = features.filter(is_shape), features.filter(~is_shape)
    by_shape = np.zeros(SHAPE_FEATURES * SHAPE_ROWS, np.int64)
    by_shape[shapes["feature"].to_numpy() - 1] = _pack(shapes)

    field = np.array([CONTEXT.index(name) for name in settings["field"]], np.int64)
    named = field != DIALOGUE
    keys = np.concatenate(
        [hashed["feature"], combine(field, settings["feature"].to_numpy())[named]]
    )
    values = np.concatenate([_pack(hashed), _pack(settings)[named]]) + _ZERO
    base = _pack(pl.DataFrame([model.manifest["contextual"]["rates"]], KIND_NAMES, orient="row"))
    return Factors(
        int(base[0]) + _ZERO,
        by_shape,
        build_index(keys, values),
        build_alias_tables(field, np.arange(settings.height), settings["turns"]),
        np.append(_pack(settings) + _ZERO, -1),
    )


def _pack(table: pl.DataFrame) -> np.ndarray:
    logs = np.log(np.maximum(table.select(KIND_NAMES).to_numpy().astype(float), 1e-30))
    # A word that is never kept still has to keep the proportions between its errors.
    keep = np.maximum(logs[:, :1], logs.max(axis=1, keepdims=True) - _STRONGEST)
    steps = np.rint(np.maximum(logs[:, 1:] - keep, -2 * _STRONGEST) * _STEPS_PER_NAT)
    return (steps.astype(np.int64) << _SHIFTS).sum(axis=1)


@inline
def weigh(factors: Factors, total: int, feature: int) -> tuple[int, bool]:
    """Add a hashed feature's factor, and tell whether it has one."""
    found = find(factors.hashed, feature)
    return total + (found - _ZERO) * (found >= 0), found >= 0


@inline
def weigh_context(factors: Factors, turn: Utterance) -> tuple[int, int]:
    """What holds for all of a turn, and apart from that, its dialogue's factor."""
    total, burst = factors.base, 0
    if len(factors.settings.rows):
        # What is not known stays the same through a dialogue, as far as one is given.
        call = mix(turn.run, turn.dialogue) if turn.dialogue else turn.key
        values = turn.dialogue, turn.speaker, turn.condition, turn.task
        for field in range(len(values)):
            value, found = values[field], -1
            if value:
                found = find(factors.hashed, combine(field, value))
            if found < 0:
                chance = uniform(mix(turn.run, value) if value else call, field)
                found = factors.by_setting[draw_by_key(factors.settings, field, chance)]
            if found >= 0 and field == DIALOGUE:
                burst = found - _ZERO
            elif found >= 0:
                total += found - _ZERO
    return total, burst


@inline
def odds_of(total: int, kind: int) -> float:
    """Of a kind of error against a KEEP."""
    return _ODDS[np.uint64(total >> (_BITS * (kind - 1)) & (_LEVELS - 1))]
