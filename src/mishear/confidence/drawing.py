"""Draw a score for each hypothesis."""

import math
from typing import NamedTuple

import numpy as np

from mishear.compiled.jit import inline, kernel
from mishear.compiled.lookup import find
from mishear.compiled.random import mix, uniform
from mishear.confidence.cells import (
    ALL,
    BAND_STEP,
    EDITS,
    GAP,
    LENGTH,
    QUANTILES,
    SIGNATURE,
    Cells,
    cell_key,
    cell_of,
)
from mishear.corpus.keys import CONDITION, SCORING, TASK

_SMALLEST_GAP = 1e-3


class Scoring(NamedTuple):
    cells: Cells
    keys: np.ndarray
    context: np.ndarray
    offsets: np.ndarray
    """Turn `i` has the hypotheses `offsets[i]` to `offsets[i + 1]`."""
    error_features: np.ndarray
    understood: np.ndarray
    """For each turn: 1 if its act was decoded right, 0 if not, and -1 if it has none."""
    scores: np.ndarray
    """Filled with one for each hypothesis."""


@kernel
def draw_scores(job: Scoring) -> None:
    cells, features, context = job.cells, job.error_features, job.context
    for row in range(len(job.keys)):
        key, found = mix(mix(job.keys[row], SCORING), features[row, SIGNATURE]), -1
        for level in cells.levels:
            if found < 0:
                cell = cell_of(
                    level,
                    features[row, SIGNATURE],
                    features[row, LENGTH],
                    features[row, EDITS],
                    context[row, CONDITION],
                    context[row, TASK],
                    job.understood[row],
                )
                found = find(cells.rows, cell)
        first = job.offsets[row]
        top = score = _quantile(cells.quantiles, found, uniform(key, 0)) if found >= 0 else np.nan
        left = cells.ceiling - score
        for rank in range(job.offsets[row + 1] - first):
            if rank:
                gap = _gap(cells, top, rank, uniform(key, rank))
                lower = score * math.exp(-gap) if cells.ceiling else score - gap
                score = min(lower, 0.9 * max(left, 1e-6 * score)) if cells.shared else lower
                left -= score
            job.scores[first + rank] = np.rint(score) if cells.whole else score


@inline
def _quantile(quantiles: np.ndarray, cell: int, share: float) -> float:
    place = share * (quantiles.shape[1] - 1)
    below = int(place)
    low = quantiles[cell, below]
    return low + (place - below) * (quantiles[cell, below + 1] - low)


@inline
def _gap(cells: Cells, top: float, rank: int, share: float) -> float:
    """The log ratio between neighbours on a list, which is wider under a confident top entry."""
    everything, band = find(cells.rows, cell_key(ALL, 0, 0)), 0
    if everything >= 0:
        for edge in range(BAND_STEP, len(QUANTILES) - 1, BAND_STEP):
            band += top > cells.quantiles[everything, edge]
    found = find(cells.rows, cell_key(GAP, band, min(rank, 3)))
    gap = _quantile(cells.quantiles, found, share) if found >= 0 else -math.log(1 - share)
    return max(gap, _SMALLEST_GAP)
