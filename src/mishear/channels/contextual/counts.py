"""The channel's count tables. Words are ids while they are counted, and then vocabulary rows."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from mishear.channels.contextual.moves import (
    DROP_PHRASE,
    INSIDE,
    KEPT_LINK,
    KIND_OF,
    LONGEST_SLIP,
    LOOP,
    MOVES,
    Walk,
    state_after,
    to_walk,
)
from mishear.compiled.lookup import build_index, find_many
from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import (
    Counter,
    merge,
    merge_bounded,
    ordered,
    tally,
)
from mishear.corpus.privacy import WITHHELD_ID, Privacy
from mishear.model.folder import Model
from mishear.text.tokens import END, START, Tokens, tokenise

SAID = ("said_1", "said_2", "said_3")
HEARD = ("heard_1", "heard_2", "heard_3")
WORD_COLUMNS = ("before", "word", "after", *SAID, *HEARD)
NOT_WORDS = np.array([1, END, START, 0])
"""The ids of the stored rows -4 to -1: any other word, the end, the start, and no word."""


def _ids_around(
    tokens: Tokens, row: np.ndarray, at: np.ndarray, distances: Iterable[int]
) -> list[np.ndarray]:
    """The ids at each distance from some positions. START and END lie just outside each turn."""
    edges = np.repeat(tokens.offsets, 2)[1:-1]
    padded = np.insert(tokens.ids, edges, np.tile([START, END], len(edges) // 2))
    places = at + 2 * row + 1
    return [padded.take(places + distance, mode="clip") for distance in distances]


def count_moves(batch: Aligned) -> pl.DataFrame:
    """Each move's kind, with the words said around it."""
    walk = to_walk(batch)
    made = walk.move != INSIDE
    move = walk.move[made]
    before, word, after = _ids_around(batch.said, walk.row[made], walk.said_at[made], (-1, 0, 1))
    after[word == END] = END
    states = np.array([state_after(move) for move in range(MOVES)], np.int8)
    state, kind = states[np.roll(move, 1)], KIND_OF.astype(np.int8)[move]
    moves = {"state": state, "before": before, "word": word, "after": after, "kind": kind}
    return tally(pl.DataFrame(moves))


def _outside_loops(walk: Walk) -> np.ndarray:
    outside = np.ones(len(walk.move), bool)
    for start in np.flatnonzero(walk.move == LOOP):
        outside[start : start + walk.length[start]] = False
    return outside


def count_confusions(batch: Aligned) -> pl.DataFrame:
    """What each error wrote. An insertion has no words said, but is known by the word after it."""
    walk = to_walk(batch)
    wrote = np.flatnonzero((walk.link & 3 > 0) & _outside_loops(walk))
    row, said_at, heard_at, link = (column[wrote] for column in walk[:4])
    said_size, heard_size = link >> 2, link & 3
    short = np.maximum(said_size, heard_size) < 3  # So that no row holds a run of four words.
    said = _ids_around(batch.said, row, said_at, range(3))
    before, *heard = _ids_around(batch.heard, row, heard_at, range(-1, 3))
    confusions = {
        "inserted": said_size == 0,
        "before": before * short,
        **{name: said[n] * (n < np.maximum(said_size, 1)) for n, name in enumerate(SAID)},
        **{name: heard[n] * (n < heard_size) for n, name in enumerate(HEARD)},
    }
    return tally(pl.DataFrame(confusions))


def count_heard_pairs(batch: Aligned) -> pl.DataFrame:
    """Each word heard, and each end of a turn, with the word before it."""
    walk = to_walk(batch)
    sizes = np.where(walk.link == KEPT_LINK, 1, walk.link & 3)
    outside = np.repeat(_outside_loops(walk), sizes)
    words = np.insert(batch.heard.ids, batch.heard.offsets[1:], END)
    before = np.insert(batch.heard.ids, batch.heard.offsets[:-1], START)
    return tally(pl.DataFrame({"before": before[outside], "word": words[outside]}))


def withhold_neighbours(moves: pl.DataFrame, privacy: Privacy) -> pl.DataFrame:
    """Where a rare run of digits or characters may not be stored, the word keeps its own record."""
    names = ("before", "word", "after")
    alone = pl.DataFrame([privacy.mask_ids(moves.select(name))[name] for name in names])
    together = privacy.mask_ids(moves.select(names))
    spells = (together["word"] != alone["word"]) | (together["after"] != alone["after"])
    return moves.with_columns(
        before=pl.when(spells).then(WITHHELD_ID).otherwise(alone["before"]),
        word=alone["word"],
        after=privacy.mask_ids(moves.select(names[1:]))["after"],
    )


COUNTERS = {
    "moves": Counter(count_moves, withhold=withhold_neighbours),
    "confusions": Counter(count_confusions, {"common_said": SAID, "common": HEARD}),
    "heard_pairs": Counter(count_heard_pairs, {"common": ("before", "word")}),
}


def count_slips(batch: Aligned) -> pl.DataFrame:
    """The length and period of each move that has them."""
    walk = to_walk(batch)
    length = np.minimum(walk.length, LONGEST_SLIP)
    slips = pl.DataFrame({"move": walk.move, "length": length, "period": walk.period})
    return ordered(tally(slips.filter(pl.col("move") >= DROP_PHRASE)))


def add_base_counts(counts: pl.DataFrame, base: Model, name: str) -> pl.DataFrame:
    ids = np.concatenate([tokenise(base.tables["vocabulary"]["word"]).ids, NOT_WORDS])
    earlier = pl.DataFrame(with_words(base.tables[name], ids))
    return merge_bounded([counts.select(earlier.columns), earlier])


def to_stored(counts: pl.DataFrame, vocabulary_ids: np.ndarray) -> pl.DataFrame:
    index = build_index(np.concatenate([NOT_WORDS, vocabulary_ids]))
    rows = [
        pl.Series(name, np.maximum(find_many(index, counts[name]), 0) - len(NOT_WORDS))
        for name in WORD_COLUMNS
        if name in counts.columns
    ]
    return ordered(merge([counts.with_columns(rows).drop("common_said", strict=False)]))


def with_words(stored: pl.DataFrame, words: np.ndarray) -> dict[str, np.ndarray]:
    """The columns of a stored table, given a value for each word and each of NOT_WORDS."""
    columns = {name: stored[name].to_numpy() for name in stored.columns}
    return columns | {name: words[columns[name]] for name in WORD_COLUMNS if name in columns}
