"""Choose weights under which resampled hypotheses are as long and as wrong as real ones."""

from typing import NamedTuple

import numpy as np

from mishear.channels.fragment.resampling import Weights, log_weight

LANGUAGE_WEIGHT = 0.1
"""Small, since the confusion counts already reflect the recogniser's own language model."""

_PRIOR = 4.0  # The precision of a prior at no correction, which steadies a tiny corpus.
_STEPS = 30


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
    """Newton's method for the weights of length and edits, in steps of at most a half."""
    real, sizes, drawn, draws, scores, edits = map(np.concatenate, zip(*folds, strict=True))
    firsts, turn = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    free, features = np.zeros(2), np.column_stack([drawn[:, 0], edits])
    for _ in range(_STEPS):
        logs = log_weight(Weights(LANGUAGE_WEIGHT, *free), draws, scores, *features.T)
        chances = np.exp(logs - np.logaddexp.reduceat(logs, firsts)[turn])[:, None]
        means = np.add.reduceat(chances * drawn, firsts)
        gap = real.sum(axis=0) - means.sum(axis=0) - _PRIOR * free
        slopes = (chances * (drawn - means[turn])).T @ features + _PRIOR * np.eye(2)
        step = np.linalg.lstsq(slopes, gap)[0]
        free += step / max(1.0, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-4:
            break
    return Weights(LANGUAGE_WEIGHT, *free.round(3).tolist())
