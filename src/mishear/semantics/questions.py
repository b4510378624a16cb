"""The question that a turn answers: the type of the system's last act, such as `expl-conf`."""

import re
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mishear.compiled.strings import hash_strings

_first_type = re.compile(r"[^(|]*").match


@lru_cache(maxsize=1 << 14)
def question_of(system_act: str | None) -> str:
    """`offer(name=x)|inform(food=thai)` is `offer`. With no system act it is empty."""
    found = _first_type(system_act or "")
    return found[0].strip() if found else ""


def question_hashes(system_acts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """A hash of each turn's question, or 0 where it has none."""
    acts = system_acts.cast(pa.large_string())
    distinct = pc.unique(acts)
    hashes = hash_strings([question_of(act) for act in distinct.to_pylist()])
    return hashes[np.asarray(pc.index_in(acts, distinct))]
