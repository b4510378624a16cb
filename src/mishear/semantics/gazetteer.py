"""A gazetteer: the wordings of slot values, to be found in a sentence, longest first."""

from typing import NamedTuple

import numpy as np
import polars as pl

from mishear.compiled.jit import flat, inline, kernel
from mishear.compiled.lookup import Index, build_index, find, find_many
from mishear.compiled.random import mix
from mishear.compiled.strings import hash_strings
from mishear.text.tokens import Tokens, tokenise

NODE, FIRST, STOP = range(3)
"""The columns of an array of mentions: the wording, and its range of words."""

KEY, SLOTS = range(2)


class Gazetteer(NamedTuple):
    """A node for each wording, and for each beginning of one."""

    nodes_by_key: Index
    nodes: np.ndarray
    """KEY is a hash of the words. SLOTS is a hash of the slots that they can fill, or 0."""


def build_gazetteer(wordings: pl.DataFrame) -> tuple[Gazetteer, np.ndarray]:
    """From the columns `wording` and `slot`. Also gives each row's node."""
    tokens = tokenise(wordings["wording"])
    firsts, sizes = tokens.offsets[:-1], tokens.sizes()
    keys = tokens.ids.copy()
    for depth in range(1, sizes.max(initial=0)):
        places = firsts[sizes > depth] + depth
        keys[places] = mix(keys[places - 1], keys[places])
    distinct = np.unique(keys)
    index = build_index(distinct)
    row_nodes = find_many(index, keys[firsts + sizes - 1])
    pairs = pl.DataFrame({"node": row_nodes, "slot": hash_strings(wordings["slot"])}).unique()
    slots = np.zeros(len(distinct), np.int64)
    np.add.at(slots, pairs["node"].to_numpy(), pairs["slot"].to_numpy())
    return Gazetteer(index, flat(np.column_stack([distinct, slots]))), row_nodes


def find_all_mentions(gazetteer: Gazetteer, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """The mentions in a batch, and where each text's begin."""
    mentions = np.empty((len(tokens.ids), 3), np.int64)
    offsets = np.zeros_like(tokens.offsets)
    _find_all(gazetteer, tokens.ids, tokens.offsets, mentions, offsets)
    return mentions[: offsets[-1]], offsets


@inline
def find_mentions(
    gazetteer: Gazetteer, ids: np.ndarray, at: int, stop: int, mentions: np.ndarray, count: int
) -> int:
    """Append the mentions in `ids[at:stop]` to the `count` in `mentions`; return the new count."""
    while at < stop:
        key, end, longest, following = ids[at], at + 1, -1, at + 1
        while True:
            node = find(gazetteer.nodes_by_key, key)
            if node >= 0 and gazetteer.nodes[node, SLOTS] != 0:
                longest, following = node, end
            if node < 0 or end == stop:
                break
            key = mix(key, ids[end])
            end += 1
        if longest >= 0:
            mentions[count, NODE] = longest
            mentions[count, FIRST] = at
            mentions[count, STOP] = following
            count += 1
        at = following
    return count


@kernel
def _find_all(
    gazetteer: Gazetteer,
    ids: np.ndarray,
    bounds: np.ndarray,
    mentions: np.ndarray,
    offsets: np.ndarray,
) -> None:
    for row in range(len(bounds) - 1):
        start, stop = bounds[row], bounds[row + 1]
        offsets[row + 1] = find_mentions(gazetteer, ids, start, stop, mentions, offsets[row])
