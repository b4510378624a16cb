"""What goes into a channel and what comes out, as flat arrays."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mishear.compiled.strings import Strings, to_strings
from mishear.corpus.keys import CONTEXT, QUESTION, turn_keys
from mishear.corpus.sample import column_hashes
from mishear.semantics.questions import question_hashes


class References(NamedTuple):
    """What was said in some turns."""

    texts: Strings
    keys: np.ndarray
    """The source of all of a turn's random numbers."""
    runs: np.ndarray
    """A key that the turns of one seed and sample share."""
    context: np.ndarray
    """For each turn, a hash of each CONTEXT field, or 0."""

    def longest(self) -> int:
        """In bytes."""
        return int(np.diff(self.texts.offsets).max(initial=0))


class Hypotheses(NamedTuple):
    texts: Strings
    offsets: np.ndarray
    """Turn `i` has the texts `offsets[i]` to `offsets[i + 1]`, best first, and at least one."""
    error_features: np.ndarray
    """What confidence depends on: the SIGNATURE, LENGTH and EDITS of each turn's best."""


def to_references(turns: pa.Table, seed: int) -> References:
    return References(
        to_strings(turns["reference"]), *turn_keys(turns, seed), context_hashes(turns)
    )


def context_hashes(turns: pa.Table) -> np.ndarray:
    """For each turn, a hash of each CONTEXT field, or 0."""
    context = np.zeros((turns.num_rows, len(CONTEXT)), np.int64)
    for at, name in enumerate(CONTEXT[:QUESTION]):
        if name in turns.column_names:
            context[:, at] = column_hashes(turns, name)
    if "system_act" in turns.column_names:
        context[:, QUESTION] = question_hashes(turns["system_act"])
    return context


def room_for_hypotheses(references: References, nbest: int) -> Hypotheses:
    count = len(references.keys)
    data = np.empty(nbest * (len(references.texts.data) * 5 // 4 + 4 * count) + 4096, np.uint8)
    texts = Strings(data, np.zeros(count * nbest + 1, np.int64))
    return Hypotheses(texts, np.zeros(count + 1, np.int64), np.empty((count, 3), np.int64))
