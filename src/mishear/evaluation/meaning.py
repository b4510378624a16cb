"""How much of each act survives recognition: Schatzmann's semantic accuracy (Eq. 11)."""

from collections import Counter
from functools import lru_cache

import polars as pl

from mishear.text.acts import canonical_act, parse_act, semantic_units


def act_type(act: str) -> str:
    return " + ".join(sorted({part.type for part in parse_act(act)}))


def unit_count(act: str) -> int:
    return len(semantic_units(canonical_act(act)))


@lru_cache(maxsize=1 << 14)
def semantic_accuracy(act: str, heard_act: str) -> float:
    """One less the share of units that were replaced, added or lost, and no less than 0.

    Units have no order, so each lost one pairs with an added one as a replacement.
    """
    said, heard = (Counter(semantic_units(canonical_act(text))) for text in (act, heard_act))
    errors = max((said - heard).total(), (heard - said).total())
    return max(1 - errors / said.total(), 0.0)


def understood(turns: pl.DataFrame) -> pl.DataFrame:
    """The turns that have both acts, with their semantic `accuracy`."""
    turns = turns.drop_nulls(["act", "heard_act"])
    accuracies = map(semantic_accuracy, turns["act"], turns["heard_act"])
    return turns.with_columns(accuracy=pl.Series(list(accuracies), dtype=pl.Float64))
