"""Hearing as a walk along the reference: at each step, one kind of thing happens."""

from typing import NamedTuple

import numpy as np
import polars as pl

from mishear.channels.contextual.pairs import Word
from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import tally
from mishear.text.align import LONGEST_LINK
from mishear.text.tokens import END, START

KEEP, DELETE, SWAP, INSERT, MERGE, SPLIT = range(6)
"""An insertion stays where it is, a merge takes two words, and a KEEP at the end stops."""
KINDS = 6
KIND_NAMES = ("keep", "delete", "swap", "insert", "merge", "split")

TARGETS = ("first", "second", "third")
"""The ids of the words that a step wrote, padded with 0."""
LAST_TARGET = pl.coalesce(pl.col(name).replace(0, None) for name in reversed(TARGETS))


class Step(NamedTuple):
    """An error about to be written."""

    kind: int
    place: int
    wrong: int
    """The step before was an error too."""
    rarity: int
    word: int
    right: int
    before: Word
    """The word heard last."""
    after: Word
    """The first word that this step leaves to be heard."""


def to_steps(batch: Aligned, errors_only: bool = False) -> pl.DataFrame:
    """Each step's turn, `place` and `kind`, the words around it, and the word heard `before` it."""
    row, said_at, said_size, heard_at, heard_size = batch.links
    said, heard = batch.said, batch.heard
    kind = np.select(
        [batch.right(), heard_size == 0, said_size == 0, said_size > 1, heard_size > 1],
        [KEEP, DELETE, INSERT, MERGE, SPLIT],
        SWAP,
    )
    links = np.stack([row, kind, said_at, heard_at, heard_size])
    if errors_only:
        links = links[:, kind > DELETE]
    else:
        # The third word of a merge is a deletion, and every turn ends with a KEEP.
        third = links[:, said_size == LONGEST_LINK]
        third[1], third[2], third[3], third[4] = DELETE, third[2] + 2, third[3] + 1, 0
        turns = np.arange(batch.turns.num_rows)
        ends = np.stack([turns, 0 * turns, said.offsets[1:], heard.offsets[1:], 0 * turns])
        links = np.hstack([links, third, ends])
        links = links[:, np.argsort(links[0] + links[2] + links[3], kind="stable")]
    row, kind, said_at, heard_at, heard_size = links

    said_ids, heard_ids = np.append(said.ids, [0] * 4), np.append(heard.ids, [0] * 4)
    place, size = said_at - said.offsets[row], said.sizes()[row]
    taken = 1 + (kind == MERGE) - (kind == INSERT)
    return pl.DataFrame(
        {
            "row": row,
            "place": place,
            "kind": kind,
            "before": np.where(heard_at > heard.offsets[row], heard_ids[heard_at - 1], START),
            "word": np.where(place < size, said_ids[said_at], END),
            "right": np.where(place + 1 < size, said_ids[said_at + 1], END),
            "after": np.where(place + taken < size, said_ids[said_at + taken], END),
            **{
                name: np.where(at < heard_size, heard_ids[heard_at + at], 0)
                for at, name in enumerate(TARGETS)
            },
        }
    )


def count_errors(batch: Aligned) -> pl.DataFrame:
    """What each error wrote, in its context."""
    return tally(to_steps(batch, errors_only=True).drop("row", "place", "after"))


def count_misheard_words(batch: Aligned) -> pl.DataFrame:
    wrong = np.repeat(~batch.right(), batch.links.said_size)
    return tally(pl.DataFrame({"word": batch.said.ids[wrong]}))
