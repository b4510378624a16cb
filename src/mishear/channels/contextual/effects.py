"""How a turn's dialogue, speaker, condition, task and question change its log-odds of error."""

from typing import NamedTuple

import numpy as np
import polars as pl

from mishear.channels.driver import Utterance
from mishear.compiled.jit import flat, inline
from mishear.compiled.lookup import Index, build_index, find
from mishear.compiled.random import mix, pick, uniform
from mishear.corpus.keys import CONTEXT, DIALOGUE
from mishear.model.folder import Model

_KINDS_OF_DIALOGUE = 32
_SCHEMA = {"field": pl.String, "value": pl.Int64, "turns": pl.Int64, "effect": pl.Float64}


class Effects(NamedTuple):
    rows: Index
    """From a field's number, mixed with a value's hash."""
    bounds: np.ndarray
    """Each field's range of rows."""
    turns: np.ndarray
    """A running sum within each field, by which one value stands in for an unknown one."""
    effect: np.ndarray
    """What the network is told."""
    shift: np.ndarray
    """What calibration adds to its answer."""
    overall: float


def load_effects(table: pl.DataFrame, overall: float) -> Effects:
    field = np.array([CONTEXT.index(name) for name in table["field"].to_list()], np.int64)
    order = np.argsort(field, kind="stable")
    value, turns, effect, shift = (
        table[name].to_numpy()[order] for name in ("value", "turns", "effect", "shift")
    )
    bounds = np.searchsorted(field[order], np.arange(len(CONTEXT) + 1))
    sums = np.concatenate([np.cumsum(part) for part in np.split(turns, bounds[1:-1])])
    rows = build_index(mix(field[order], value))
    return Effects(
        rows, flat(bounds), flat(sums), flat(effect, float), flat(shift, float), float(overall)
    )


@inline
def effects_of(effects: Effects, turn: Utterance) -> tuple[float, float, float]:
    """The effect of the turn's setting, that of its dialogue, and their shifts."""
    setting, burst, shift = 0.0, 0.0, effects.overall
    # What is not known stays the same through a dialogue, as far as one is given.
    call = mix(turn.run, turn.dialogue) if turn.dialogue else turn.key
    values = turn.dialogue, turn.speaker, turn.condition, turn.task, turn.question
    for field, value in enumerate(values):
        start, stop = effects.bounds[field], effects.bounds[field + 1]
        if start < stop:
            row = find(effects.rows, mix(field, value)) if value else -1
            if row < 0 and effects.turns[stop - 1] > 0:
                chance = uniform(mix(turn.run, value) if value else call, field)
                row = pick(effects.turns, start, stop, chance)
            if row >= 0:
                burst += effects.effect[row] * (field == DIALOGUE)
                setting += effects.effect[row] * (field != DIALOGUE)
                shift += effects.shift[row]
    return setting, burst, shift


def fit_effects(
    context: np.ndarray, surplus: np.ndarray, variance: np.ndarray
) -> tuple[pl.DataFrame, np.ndarray, np.ndarray]:
    """Random effects, the widest field first, from each turn's errors beyond those expected.

    Also gives each turn's setting and burst as the other turns show them, for the network to learn.
    """
    tables, known = [pl.DataFrame(schema=_SCHEMA)], np.zeros(context.shape)
    for field in sorted(range(len(CONTEXT)), key=lambda f: len(np.unique(context[:, f]))):
        values, group, turns = np.unique(context[:, field], return_inverse=True, return_counts=True)
        if not values.any():
            continue
        excess, information = np.bincount(group, surplus), np.bincount(group, variance)
        # Two turns' surpluses covary by the effect that they share.
        shared = (excess**2).sum() - (surplus**2).sum()
        spread = shared / max((information**2).sum() - (variance**2).sum(), 1e-9)
        precision = 1 / np.clip(spread, 0.01, 2.0)
        others = (excess[group] - surplus) / (information[group] - variance + precision)
        effect = excess / (information + precision)
        known[:, field], surplus = others, surplus - variance * others
        if field == DIALOGUE:
            effect = np.quantile(others, (np.arange(_KINDS_OF_DIALOGUE) + 0.5) / _KINDS_OF_DIALOGUE)
            values, turns = np.zeros(len(effect), np.int64), np.ones(len(effect), np.int64)
        columns = [CONTEXT[field]] * len(values), values, turns, effect
        tables.append(pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True)), _SCHEMA))
    burst = known[:, DIALOGUE]
    return pl.concat(tables).with_columns(shift=0.0), known.sum(axis=1) - burst, burst


def keep_base_effects(part: Model, base: Model) -> Model:
    """A value that only the base's logs held can still be asked for.

    It stands in for an unknown one only if the new logs hold its field too.
    """
    own, change = (
        part.tables["effects"],
        base.manifest["contextual"]["shift"] - part.manifest["contextual"]["shift"],
    )
    earlier = base.tables["effects"].join(own, ["field", "value"], "anti", maintain_order="left")
    earlier = earlier.with_columns(
        pl.col("turns") * pl.col("field").is_in(own["field"].to_list()), pl.col("shift") + change
    )
    return Model(tables={"effects": pl.concat([own, earlier])})
