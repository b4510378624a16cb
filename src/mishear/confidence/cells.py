"""The cells: which one a turn falls in, and the distribution of scores that each holds."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from mishear.compiled.jit import flat, inline
from mishear.compiled.lookup import Index, build_index
from mishear.compiled.random import mix
from mishear.confidence.scale import scale_of
from mishear.model.folder import Model

ALL, BY_WORDS, BY_ACT, BY_TASK, BY_SHAPE, BY_CONDITION, BY_SENTENCE, GAP = range(8)
"""The levels. GAP cells hold the steps between the scores of a list."""

SIGNATURE, LENGTH, EDITS = range(3)
"""The error features of a hypothesis: a hash of its words, their number, and its word errors."""

QUANTILES = np.linspace(0, 1, 65)
"""The shares at which each cell stores its distribution."""

BAND_STEP = 8
"""Quantiles in each band of top scores."""


class Cells(NamedTuple):
    rows: Index
    quantiles: np.ndarray
    levels: np.ndarray
    ceiling: float
    whole: bool
    shared: bool


def load_cells(
    model: Model, levels: Sequence[int], extra: Mapping[int, np.ndarray] | None = None
) -> Cells | None:
    """The learned cells, overlaid with `extra` QUANTILES by `cell_key`. None if there are none."""
    cells = {}
    if "confidence" in model.tables:
        table = model.tables["confidence"]
        stored = table["quantiles"].to_arrow().flatten().to_numpy().reshape(-1, len(QUANTILES))
        cells = dict(zip(table["cell"], stored, strict=True))
    cells |= extra or {}
    if not cells:
        return None
    scale = scale_of(model)
    quantiles = np.array(list(cells.values()), np.float64)
    chain = flat([*levels, BY_WORDS, ALL])
    return Cells(build_index(list(cells)), quantiles, chain, *asdict(scale).values())


@inline
def cell_key(level: int, first: Any, second: Any) -> Any:
    return mix(mix(second, level), first)


@inline
def cell_of(
    level: int, signature: Any, length: Any, edits: Any, condition: Any, task: Any, understood: Any
) -> Any:
    """Works on one turn in a kernel, and on arrays of turns when learning."""
    right = (edits == 0) * 1
    if level == BY_SENTENCE:
        return cell_key(level, signature, right)
    if level == BY_SHAPE or level == BY_CONDITION:  # noqa: SIM109
        shape = 16 * _band(length) + _band(edits)
        return cell_key(level, condition * (level == BY_CONDITION), shape)
    if level == BY_ACT:
        return cell_key(level, 0 * right, understood)
    return cell_key(level, task * (level == BY_TASK), right * (level != ALL))


@inline
def _band(count: Any) -> Any:
    return np.minimum(count, 4) + (count > 5) + (count > 8) + (count > 13) + (count > 21)
