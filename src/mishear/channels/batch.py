"""What goes into a channel and what comes out, as flat arrays."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mishear.compiled.jit import inline, kernel
from mishear.compiled.random import mix
from mishear.compiled.strings import Strings, to_strings
from mishear.corpus.sample import column_hashes
from mishear.semantics.questions import question_hashes

CONTEXT = ("dialogue", "speaker", "condition", "task", "question")
"""What a turn's errors may depend on. Its question is the type of its `system_act`."""
DIALOGUE, SPEAKER, CONDITION, TASK, QUESTION = range(5)

SIGNATURE, LENGTH, EDITS = range(3)

# Each use of a turn's key draws from its own stream.
SAYING, HEARING, LISTING, SCORING = range(4)


class Batch(NamedTuple):
    texts: Strings
    keys: np.ndarray
    """The source of all of a turn's random numbers."""
    runs: np.ndarray
    """A key that the turns of one seed and sample share."""
    context: np.ndarray
    """For each turn, a hash of each CONTEXT field, or 0."""


class Hypotheses(NamedTuple):
    texts: Strings
    offsets: np.ndarray
    """Turn `i` has the texts `offsets[i]` to `offsets[i + 1]`, best first, and at least one."""
    cues: np.ndarray
    """What confidence depends on: the SIGNATURE, LENGTH and EDITS of each turn's best."""


def to_batch(turns: pa.Table, seed: int, column: str | None = "reference") -> Batch:
    """With the texts of `column`, or with none."""
    context = context_hashes(turns)
    return Batch(to_strings(turns[column] if column else []), *turn_keys(turns, seed), context)


def context_hashes(turns: pa.Table) -> np.ndarray:
    """For each turn, a hash of each CONTEXT field, or 0."""
    context = np.zeros((turns.num_rows, len(CONTEXT)), np.int64)
    for at, name in enumerate(CONTEXT[:QUESTION]):
        if name in turns.column_names:
            context[:, at] = column_hashes(turns, name)
    if "system_act" in turns.column_names:
        context[:, QUESTION] = question_hashes(turns["system_act"])
    return context


def turn_keys(turns: pa.Table, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """`Batch.keys` and `Batch.runs`, from the `id` and `sample` columns."""
    keys, runs = column_hashes(turns, "id"), np.zeros(turns.num_rows, np.int64)
    if "sample" in turns.column_names:
        runs[:] = turns["sample"].to_numpy()
    _key_all(seed, keys, runs)
    return keys, runs


def room_for_hypotheses(batch: Batch, nbest: int) -> Hypotheses:
    count = len(batch.keys)
    data = np.empty(nbest * (len(batch.texts.data) * 5 // 4 + 4 * count) + 4096, np.uint8)
    texts = Strings(data, np.zeros(count * nbest + 1, np.int64))
    return Hypotheses(texts, np.zeros(count + 1, np.int64), np.empty((count, 3), np.int64))


@inline
def turn_key(seed: int, sample: Any, id_hash: Any) -> tuple[Any, Any]:
    run = mix(seed, sample)
    return mix(run, id_hash), run


@kernel
def _key_all(seed: int, ids: np.ndarray, samples: np.ndarray) -> None:
    for row in range(len(ids)):
        ids[row], samples[row] = turn_key(seed, samples[row], ids[row])
