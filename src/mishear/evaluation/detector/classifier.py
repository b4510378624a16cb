"""Try to tell simulated turns from real ones. An AUC of 0.5 is chance.

A logistic regression weighs the statements, boosted trees weigh the measures, and their log-odds
add. Features have the real turns first, and then the same turns as simulated. Each turn is scored
by classifiers that saw neither it nor the rest of its group.
"""

import numpy as np
import polars as pl
from scipy.stats import rankdata
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from mishear.evaluation.detector.features import Features
from mishear.evaluation.intervals import ratio
from mishear.reporting.estimate import Estimate

FOLDS = 5

_NOT_APPLICABLE = -1e6
_SHARED_FOLDS = 2**0.5


def cross_validate(features: Features, buckets: pl.Series) -> Estimate:
    linear = LogisticRegression(C=0.2, solver="newton-cg")
    trees = HistGradientBoostingClassifier(
        learning_rate=0.25,  # Smaller steps take longer, and tell the sides apart no better.
        max_iter=min(4 + len(buckets) // 125, 30),
        max_leaf_nodes=12,
        max_bins=64,
        max_features=0.3,
        early_stopping=False,
        random_state=0,
    )
    measures = features.measures.cast(pl.Float64).fill_null(_NOT_APPLICABLE).to_numpy()
    is_real = np.repeat([True, False], len(buckets))
    folds = np.tile(buckets.rank("dense").to_numpy() % FOLDS, 2)
    log_odds = np.zeros(len(is_real))
    with threadpool_limits(1):  # On so few rows, more threads would only spin.
        for classifier, seen in (linear, features.statements.true_of.tocsr()), (trees, measures):
            for held in (folds == fold for fold in range(FOLDS) if seen.size):
                classifier.fit(seen[~held], is_real[~held])
                log_odds[held] += classifier.decision_function(seen[held])
    return area_under_curve(log_odds[is_real], log_odds[~is_real], buckets)


def area_under_curve(real: np.ndarray, simulated: np.ndarray, buckets: pl.Series) -> Estimate:
    """The chance that a real turn outscores a simulated one. The two arrays are paired by turn.

    The interval resamples each turn's part in that chance (DeLong's placements). It is then
    widened, because every two folds meet twice: each trains the classifier that scores the other.
    """
    real_rank, simulated_rank = rankdata(np.r_[real, simulated]).reshape(2, -1)
    beats = (real_rank - rankdata(real)) / len(real)
    beaten = 1 - (simulated_rank - rankdata(simulated)) / len(real)
    area = float(beats.mean())
    parts = pl.DataFrame({"bucket": buckets, "part": beats + beaten - area})
    narrow = ratio(parts, pl.col("part"))
    low, high = (area + _SHARED_FOLDS * (end - area) for end in (narrow.low, narrow.high))
    return Estimate(area, max(low, 0.0), min(high, 1.0))
