"""Ratios with 95% intervals, from resampling whole groups of turns.

One speaker's turns are alike, so resampling single turns would give intervals that are too narrow.
"""

from functools import cache

import numpy as np
import polars as pl
from scipy.special import stdtrit

from mishear.reporting.estimate import Estimate, Z, wilson

BUCKETS = 512
"""Groups are hashed to this many buckets, so that totals by group stay bounded."""

FEWEST_GROUPS = 20
RESAMPLES = 1000


def ratio(frame: pl.DataFrame, top: pl.Expr, bottom: pl.Expr | None = None) -> Estimate:
    """The sum of `top` over the sum of `bottom`, or without `bottom` the mean of `top`.

    Rows with the same `bucket` are resampled together.
    """
    buckets, *parts = frame.select("bucket", top=top, bottom=1 if bottom is None else bottom)
    tops, bottoms = (np.bincount(buckets.to_numpy(), part.to_numpy(), BUCKETS) for part in parts)
    value, groups = tops.sum() / bottoms.sum(), bottoms > 0
    ends = np.quantile((_weights() @ tops) / (_weights() @ bottoms), [0.025, 0.975])
    ends = value + (ends - value) * _allowance(max(groups.sum(), 2))
    each = np.append(tops[groups] / bottoms[groups], value)
    return Estimate(float(value), *np.clip(ends, each.min(), each.max()).tolist())


def share(frame: pl.DataFrame, hits: pl.Expr, tries: pl.Expr | None = None) -> Estimate:
    """A ratio of hits to tries, with an interval at least as wide as Wilson's.

    Resampling alone would claim certainty wherever every try is a hit.
    """
    resampled = ratio(frame, hits, tries)
    size = frame.height if tries is None else frame.select(tries.sum()).item()
    least = wilson(resampled.value, size)
    return Estimate(least.value, min(resampled.low, least.low), max(resampled.high, least.high))


def _allowance(groups: int) -> float:
    """Resampling few groups understates the spread. This widens it to Student's."""
    return stdtrit(groups - 1, 0.975) / Z * ((groups + 1) / (groups - 1)) ** 0.5


@cache
def _weights() -> np.ndarray:
    """Rubin's Bayesian bootstrap: a random weight a group, so that no resample is ever empty."""
    return np.random.default_rng(0).exponential(size=(RESAMPLES, BUCKETS))
