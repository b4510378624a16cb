"""What each choice in a list depends on: the keys of its contexts, the most particular first.

Each function takes one case in a kernel, or arrays of cases when the tables are built.
"""

from typing import Any

import numpy as np

from mishear.compiled.jit import inline
from mishear.compiled.random import mix

DEEPEST = 9
"""The last rank that is learned from. The top entry has rank 0."""
EDIT_RANKS = 3
"""Edits are told apart at ranks 1 and 2, and pooled from there on."""

ALL_RIGHT, RIGHT, WRONG = range(3)
"""The states of a word of the top entry: right in a right turn, right in a wrong one, or wrong."""

_EDIT, _RESCUE, _SHAPE = range(3)


@inline
def edit_contexts(rank: Any, gap: Any, state: Any, before: Any, word: Any, after: Any) -> Any:
    """For a word, or the gap after it."""
    anywhere = mix(_EDIT, gap + 2 * (state + 3 * np.minimum(rank, EDIT_RANKS)))
    alone = mix(anywhere, word)
    pair = mix(alone, after)
    return mix(pair, before), pair, alone, anywhere


@inline
def rescue_contexts(
    errors: Any, said_size: Any, heard_size: Any, commonness: Any, said: Any, heard: Any
) -> Any:
    """For one of a turn's `errors`, given the first word of each side."""
    kind = mix(mix(_RESCUE, band(errors)), 4 * said_size + np.minimum(heard_size, 1))
    word = mix(mix(kind, heard_size), said)
    return mix(word, heard), word, mix(kind, commonness), kind


@inline
def shape_contexts(rank: Any, rescues: Any, errors: Any, words: Any) -> Any:
    """For an entry that makes `rescues` new rescues, under a top entry of `words` words."""
    ranked = mix(_SHAPE, 2 * np.minimum(rank, DEEPEST) + np.minimum(rescues, 1))
    return mix(mix(ranked, band(errors)), band(words)), ranked


@inline
def band(count: Any) -> Any:
    return np.minimum(count, 3) + (count > 4) + (count > 8)
