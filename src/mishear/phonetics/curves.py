"""Confidence as a falling plus a rising exponential, shaped by inter-word distance (Eq. 9)."""

import math
from typing import Any, NamedTuple

import numpy as np

_USUAL_DISTANCE = 3.0
_DISTANCES = (1.2, 6.0)
"""Beyond these the curves stay as they are: the recordings behind the slopes end about here."""
_BOUNDS = [(1e-4, 1e4), (0.05, 500), (0.05, 500)]
"""Of a fitted curve's odds and rates."""
_GRID = np.unique(np.concatenate([np.linspace(0, 1, 257), 1 - np.geomspace(1e-4, 0.1, 64)]))


class Curve(NamedTuple):
    """A density on 0 to 1."""

    high: float
    """The weight of the rising exponential. The falling one has the rest."""
    falling: float
    rising: float

    def density(self, score: Any) -> Any:
        low, high = _exponential(self.falling, score), _exponential(self.rising, 1 - score)
        return (1 - self.high) * low + self.high * high

    def cdf(self, score: Any) -> Any:
        low = np.expm1(-self.falling * np.asarray(score)) / math.expm1(-self.falling)
        high = 1 - np.expm1(-self.rising * (1 - np.asarray(score))) / math.expm1(-self.rising)
        return (1 - self.high) * low + self.high * high

    def histogram(self, bins: int) -> list[float]:
        return np.diff(self.cdf(np.linspace(0, 1, bins + 1))).tolist()

    def quantiles(self, shares: np.ndarray) -> np.ndarray:
        return np.interp(shares, self.cdf(_GRID), _GRID)

    @property
    def mean(self) -> float:
        return float((1 - self.high) * _mean(self.falling) + self.high * (1 - _mean(self.rising)))


class Family(NamedTuple):
    """Curves whose log odds and log rates are linear in the log of the mean inter-word distance."""

    levels: tuple[float, ...]
    slopes: tuple[float, ...]

    def at(self, distance: float) -> Curve:
        return _curve(np.add(self.levels, self._shifts(distance)))

    def fitted(self, scores: np.ndarray, distance: float) -> "Family":
        """Moved to fit scores seen at one distance, by maximum likelihood."""
        from scipy.optimize import minimize  # Here, so that hearing does not wait for SciPy.

        def surprise(logs: np.ndarray) -> float:
            return -np.log(_curve(logs).density(scores) + 1e-300).mean()

        logs = minimize(surprise, np.log([1.0, 2.0, 2.0]), bounds=np.log(_BOUNDS), tol=1e-12).x
        return Family(tuple((logs - self._shifts(distance)).round(3).tolist()), self.slopes)

    def _shifts(self, distance: float) -> np.ndarray:
        return np.multiply(self.slopes, math.log(np.clip(distance, *_DISTANCES) / _USUAL_DISTANCE))


def _curve(logs: np.ndarray) -> Curve:
    odds, falling, rising = np.exp(logs).tolist()
    return Curve(odds / (1 + odds), falling, rising)


def _exponential(rate: float, score: np.ndarray) -> np.ndarray:
    return rate * np.exp(-rate * score) / -math.expm1(-rate)


def _mean(rate: Any) -> Any:
    return 1 / rate + np.exp(-rate) / np.expm1(-rate)
