"""The scale of a recogniser's scores: shares of 1, 100 or 1000, or logs."""

import math
from dataclasses import dataclass

import numpy as np

from mishear.model.folder import Model

_ROUNDING = 1.01  # Recognisers round some scores to just over their ceiling.
_OUTLYING = 3.0  # Times the 90th percentile.


@dataclass(frozen=True)
class Scale:
    ceiling: float = 1.0
    """The score that means certainty, or 0 for log scores."""
    whole: bool = False
    """Scores are whole numbers."""
    shared: bool = True
    """A list's scores are shares of the ceiling."""

    def probability(self, score: float) -> float:
        return score / self.ceiling if self.ceiling else math.exp(min(score, 0.0))

    def holds(self, scores: np.ndarray) -> np.ndarray:
        """Which scores lie on it, unlike a -1 for "no score" or an 85 among fractions."""
        if not self.ceiling:
            return np.isfinite(scores)
        return (scores >= 0) & (scores <= _ROUNDING * self.ceiling)


def scale_of(model: Model) -> Scale:
    return Scale(**model.manifest.get("confidence", {}))


def find_scale(scores: np.ndarray, list_sums: np.ndarray) -> Scale:
    """The scale of the bulk of some finite scores."""
    distinct = np.unique(scores)  # So that a sentinel counts once, however often it stands.
    negative = np.count_nonzero(distinct < 0)
    if distinct[-1] <= 0 < negative or negative > max(1, 0.1 * len(distinct)):
        return Scale(0.0, _whole(scores), False)
    scores = scores[scores >= 0]
    usual = max(np.quantile(scores, 0.9, method="lower"), 1.0)
    bulk = scores[scores <= _OUTLYING * usual]
    ceiling = 10.0 ** math.ceil(math.log10(max(bulk.max() / _ROUNDING, 1.0)))
    overfull = np.count_nonzero(list_sums > 1.02 * ceiling)
    return Scale(ceiling, _whole(bulk), bool(overfull <= 0.05 * len(list_sums)))


def _whole(scores: np.ndarray) -> bool:
    return bool((scores == np.rint(scores)).all() and np.ptp(scores) > 1)
