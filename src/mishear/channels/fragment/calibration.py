"""Choose weights under which resampled hypotheses are as long and as wrong as real ones."""

from typing import NamedTuple

import numpy as np

from mishear.channels.fragment.resampling import Weights, log_weight

LANGUAGE_WEIGHT = 0.1
"""Small, since the confusion counts already reflect the recogniser's own language model."""

_PRIOR = 4.0  # The precision of a prior at no correction, which steadies a tiny corpus.


class Fold(NamedTuple):
    """Held-out turns and their candidates."""

    real: np.ndarray
    """For each turn, the words and the word errors in its real hypothesis."""
    sizes: np.ndarray
    """For each turn, how many candidates it has."""
    drawn: np.ndarray
    """As `real`, for each candidate."""
    draws: np.ndarray
    scores: np.ndarray
    edits: np.ndarray


def match_moments(folds: list[Fold]) -> Weights:
    """Solve for the weights of length and edits."""
    from scipy.optimize import least_squares  # Here, so that hearing does not wait for SciPy.

    real, sizes, drawn, draws, scores, edits = map(np.concatenate, zip(*folds, strict=True))
    firsts, turn = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)

    def gap(free: np.ndarray) -> np.ndarray:
        logs = log_weight(Weights(LANGUAGE_WEIGHT, *free), draws, scores, drawn[:, 0], edits)
        chances = np.exp(logs - np.logaddexp.reduceat(logs, firsts)[turn])
        return real.sum(axis=0) - chances @ drawn - _PRIOR * free

    return Weights(LANGUAGE_WEIGHT, *least_squares(gap, np.zeros(2)).x.round(3).tolist())
