"""Hearing as a walk along what was said: at each step, one move is made.

A link is what a move does to the words, coded as 4 times the words said plus the words heard. Most
moves are one link. The last four repeat a link, as when a recogniser loses its place.
"""

from typing import NamedTuple

import numpy as np

from mishear.compiled.jit import inline, kernel
from mishear.corpus.aligned import Aligned
from mishear.text.align import Links
from mishear.text.tokens import Tokens

KEEP, DELETE, SWAP, INSERT, MERGE, MERGE_THREE, SPLIT, SPLIT_THREE = range(8)
CUT_OFF, DROP_PHRASE, INVENT_PHRASE, LOOP = range(8, 12)
MOVES = 12
INSIDE = -1
"""A link that belongs to the move before it."""

KEPT_LINK, DELETED, INSERTED, REPEATED = 0, 4, 1, 16
"""REPEATED plus a period is a link that copies the word heard that many places back."""
LINKS = np.array(
    [KEPT_LINK, DELETED, 5, INSERTED, 9, 13, 6, 7, DELETED, DELETED, INSERTED, REPEATED]
)
KINDS = 6
KIND_OF = np.array([0, 1, 2, 3, 4, 4, 5, 5, 1, 1, 3, 3])
"""A word's record tells apart only keep, delete, swap, insert, merge and split."""

SHORTEST_CUT, SHORTEST_DROP, SHORTEST_INVENTION = 3, 4, 3
LONGEST_SLIP = 60
_LONGEST_PERIOD, _REPEATED_SHARE = 8, 0.7


class Walk(NamedTuple):
    """The links of many turns. Each turn ends with a KEPT_LINK at the end of its words."""

    row: np.ndarray
    said_at: np.ndarray
    heard_at: np.ndarray
    link: np.ndarray
    move: np.ndarray
    length: np.ndarray
    """The links in the move."""
    period: np.ndarray


def to_walk(batch: Aligned) -> Walk:
    steps = len(batch.links.row) + batch.turns.num_rows
    walk = Walk(*(np.zeros(steps, np.int64) for _ in Walk._fields))
    _lay_links(batch.links, batch.said, batch.heard, walk)
    _name_moves(walk, batch.said.offsets, batch.heard.offsets, batch.heard.ids)
    return walk


@inline
def words_said(link: int) -> int:
    return 1 if link == KEPT_LINK else link >> 2 & 3


@inline
def words_heard(link: int) -> int:
    return 1 if link == KEPT_LINK or link >= REPEATED else link & 3


@inline
def is_possible(move: int, words_left: int) -> bool:
    needed = SHORTEST_CUT if move == CUT_OFF else words_said(LINKS[move])
    return words_left >= (SHORTEST_DROP + 1 if move == DROP_PHRASE else needed)


@inline
def state_after(move: int) -> int:
    """What a word's record is kept apart by: all is well, a word was lost, or one was written."""
    return (
        0 if move == KEEP else 1 if KIND_OF[move] == DELETE else 3 if KIND_OF[move] == INSERT else 2
    )


@kernel
def _lay_links(links: Links, said: Tokens, heard: Tokens, walk: Walk) -> None:
    link = 0
    for row in range(len(said.offsets) - 1):
        while link < len(links.row) and links.row[link] == row:
            at, i, j = link + row, links.said_at[link], links.heard_at[link]
            code = 4 * links.said_size[link] + links.heard_size[link]
            walk.row[at], walk.said_at[at], walk.heard_at[at] = row, i, j
            walk.link[at] = (
                KEPT_LINK if code == LINKS[SWAP] and said.ids[i] == heard.ids[j] else code
            )
            link += 1
        end = link + row
        walk.row[end], walk.link[end] = row, KEPT_LINK
        walk.said_at[end], walk.heard_at[end] = said.offsets[row + 1], heard.offsets[row + 1]


@kernel
def _name_moves(walk: Walk, said: np.ndarray, heard: np.ndarray, heard_ids: np.ndarray) -> None:
    at = 0
    while at < len(walk.link):
        link, row, move, run = walk.link[at], walk.row[at], 0, 1
        while LINKS[move] != link:
            move += 1
        while (link == DELETED or link == INSERTED) and walk.link[at + run] == link:  # noqa: SIM109
            run += 1
        if link == DELETED and walk.said_at[at] + run == said[row + 1]:
            move = CUT_OFF if run >= SHORTEST_CUT else move
        elif link == DELETED and run >= SHORTEST_DROP:
            move = DROP_PHRASE
        elif link == INSERTED and run >= SHORTEST_INVENTION:
            walk.period[at] = _period(heard_ids, heard[row], walk.heard_at[at], run)
            move = LOOP if walk.period[at] else INVENT_PHRASE
        run = run if move >= CUT_OFF else 1
        walk.move[at], walk.length[at] = move, run
        for inside in range(at + 1, at + run):
            walk.move[inside] = INSIDE
        at += run


@inline
def _period(ids: np.ndarray, first: int, start: int, size: int) -> int:
    """The distance at which most of these words repeat earlier ones, or 0."""
    for period in range(1, min(size, _LONGEST_PERIOD) + 1):
        repeats = 0
        for at in range(max(start, first + period), start + size):
            repeats += ids[at] == ids[at - period]
        if repeats >= _REPEATED_SHARE * size:
            return period
    return 0
