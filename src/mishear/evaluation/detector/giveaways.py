"""The features that one side has far more often than the other."""

import numpy as np
import polars as pl
from scipy import sparse

from mishear.evaluation.alignment import AlignedTurns
from mishear.evaluation.detector.features import Features
from mishear.evaluation.examples import readable_examples
from mishear.evaluation.report import Giveaway

GIVEAWAYS, EXAMPLES = 3, 2

_LEAST_Z = 3.5  # Thousands of features are tried, so the usual 2 would pass many by chance.
_MOST_OVERLAP = 0.4


def find_giveaways(features: Features, both: AlignedTurns, buckets: pl.Series) -> list[Giveaway]:
    """The clearest first, leaving out any that mostly picks the turns of an earlier one."""
    count = len(buckets)
    statements = features.all_as_statements()
    present = statements.true_of
    excess = present[count:] - present[:count]
    gaps = excess.sum(axis=0)
    groups = sparse.csr_array((np.ones(count), (buckets.to_numpy(), np.arange(count))))
    # One speaker's habit is no giveaway: the gap must hold from group to group.
    steady = abs(gaps) > _LEAST_Z * np.sqrt(((groups @ excess) ** 2).sum(axis=0))
    clarity = abs(gaps) / np.sqrt(present.sum(axis=0).clip(1))
    found: list[Giveaway] = []
    explained = np.zeros(2 * count, bool)
    for at in sorted(np.flatnonzero(steady), key=lambda at: -clarity[at]):
        has = present[:, [at]].toarray().ravel() > 0
        if explained[has].mean() <= _MOST_OVERLAP and len(found) < GIVEAWAYS:
            explained |= has
            real, simulated = has.reshape(2, -1)
            showing = simulated & ~real if gaps[at] > 0 else real & ~simulated
            examples = readable_examples(both, showing, EXAMPLES)
            shares = float(real.mean()), float(simulated.mean())
            found.append(Giveaway(statements.names[at], *shares, examples))
    return found
