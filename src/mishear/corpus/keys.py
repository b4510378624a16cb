"""What identifies a turn to a random draw: its keys, and the context that it was said in."""

from typing import Any

import numpy as np
import pyarrow as pa

from mishear.compiled.jit import inline, kernel
from mishear.compiled.random import mix
from mishear.corpus.sample import column_hashes

CONTEXT = ("dialogue", "speaker", "condition", "task", "question")
"""What a turn's errors may depend on. Its question is the type of its `system_act`."""
DIALOGUE, SPEAKER, CONDITION, TASK, QUESTION = range(5)

SAYING, HEARING, LISTING, SCORING = range(4)
"""Each use of a turn's key draws from its own stream."""


def turn_keys(turns: pa.Table, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each turn's own key, and the key that it shares with its run: one seed and `sample`."""
    keys, runs = column_hashes(turns, "id"), np.zeros(turns.num_rows, np.int64)
    if "sample" in turns.column_names:
        runs[:] = turns["sample"].to_numpy()
    _key_all(seed, keys, runs)
    return keys, runs


@inline
def turn_key(seed: int, sample: Any, id_hash: Any) -> tuple[Any, Any]:
    run = mix(seed, sample)
    return mix(run, id_hash), run


@kernel
def _key_all(seed: int, ids: np.ndarray, samples: np.ndarray) -> None:
    for row in range(len(ids)):
        ids[row], samples[row] = turn_key(seed, samples[row], ids[row])
