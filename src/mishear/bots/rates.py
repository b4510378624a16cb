"""Rates with 95% intervals. The unit is the sentence, since its samples succeed or fail alike."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from scipy.special import stdtrit

from mishear.reporting.estimate import Estimate, wilson


def pass_rate(outcomes: Iterable[tuple[str, bool]]) -> Estimate | None:
    """The share of (sentence, passed) that passed, with Wilson's interval.

    Its sample size is Kish's effective one: the number of sentences if each always passes or always
    fails, and up to the number of samples as sentences grow alike.
    """
    hits, tries = _totals(outcomes)
    if not len(tries):
        return None
    rate, size = hits.sum() / tries.sum(), tries.sum() ** 2 / (tries**2).sum()
    if 0 < rate < 1:
        spread = ((hits - rate * tries) ** 2).sum() / (tries**2).sum() / (rate * (1 - rate))
        # A few sentences can look alike by chance, so one more counts at the widest spread.
        size = np.clip(size / (spread + 1 / size), size, tries.sum())
    return wilson(float(rate), float(size))


def mean_change(changes: Iterable[tuple[str, float]]) -> Estimate | None:
    """The mean of (sentence, change in its rate), with Student's interval."""
    sums, counts = _totals(changes)
    if not len(counts):
        return None
    mean, size, reach = float(sums.sum() / counts.sum()), len(counts), 2.0
    if size > 1:
        variance = ((sums - mean * counts) ** 2).sum() / counts.sum() ** 2 * size / (size - 1)
        reach = float(stdtrit(size - 1, 0.975) * np.sqrt(variance))
    return Estimate(mean, max(mean - reach, -1.0), min(mean + reach, 1.0))


def _totals(values: Iterable[tuple[str, float]]) -> tuple[np.ndarray, np.ndarray]:
    groups = defaultdict(list)
    for sentence, value in values:
        groups[sentence].append(value)
    ordered = [groups[sentence] for sentence in sorted(groups)]
    return np.array([sum(g) for g in ordered], float), np.array([len(g) for g in ordered], float)
