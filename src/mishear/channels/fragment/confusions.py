"""The first two steps of section 4: cut a turn into fragments by phi, and confuse them."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from mishear.channels.driver import emit, most_words
from mishear.channels.fragment.withholding import stand_ins
from mishear.compiled.jit import flat, inline, kernel, subroutine
from mishear.compiled.lookup import Index, build_index, find, find_many
from mishear.compiled.pinned import pin
from mishear.compiled.random import mix, pick, uniform
from mishear.corpus.keys import HEARING
from mishear.corpus.privacy import WITHHELD_ID
from mishear.forking import fork_safe
from mishear.text.spelling import KEPT, Hearing
from mishear.text.tokens import Tokens, tokenise

DRAWS = 10
"""How many times each utterance is confused."""

_NEVER_RIGHT = 1e-3  # As a count: it lets low odds reach a fragment that was always misheard.


class Confusions(NamedTuple):
    """Fragments by row, each with the ways in which it was misheard."""

    rows: Index
    """From a chain of `mix` over a fragment's words, starting at 0."""
    frequency: np.ndarray
    right: np.ndarray
    errors: np.ndarray
    """Fragment `i` has the errors `errors[i]` to `errors[i + 1]`."""
    cumulative: np.ndarray
    edits: np.ndarray
    bounds: np.ndarray
    """Error `j` is `words[bounds[j]:bounds[j + 1]]`."""
    words: np.ndarray
    """Rows of the vocabulary."""
    ids: np.ndarray
    """Of each row of the vocabulary."""
    stand_ins: np.ndarray
    """The rows from which one is drawn in place of a withheld word."""


class Candidates(NamedTuple):
    """The distinct hypotheses of some turns, in the order in which they were first drawn."""

    offsets: np.ndarray
    """Turn `i` has the candidates `offsets[i]` to `offsets[i + 1]`."""
    bounds: np.ndarray
    """Candidate `j` has the words `bounds[j]` to `bounds[j + 1]`."""
    draws: np.ndarray
    edits: np.ndarray
    signatures: np.ndarray
    ids: np.ndarray
    hearing: Hearing


@fork_safe
def build_confusions(table: pl.DataFrame, vocabulary: pl.DataFrame) -> Confusions:
    """From a table like those of `count_fragments`, sorted by `said`."""
    count, erred = pl.col("count"), pl.col("edits") > 0
    fragments = table.group_by("said", maintain_order=True).agg(
        frequency=count.sum(), right=(count * ~erred).sum(), errors=erred.sum()
    )
    errors = table.filter(erred).with_columns(cumulative=count.cum_sum().over("said"))
    said, heard = tokenise(fragments["said"]), tokenise(errors["heard"])
    keys, sizes = np.zeros(fragments.height, np.int64), said.sizes()
    for place in range(sizes.max(initial=0)):
        longer = np.flatnonzero(sizes > place)
        keys[longer] = mix(keys[longer], said.ids[said.offsets[longer] + place])
    ids = np.append(tokenise(vocabulary["word"]).ids, WITHHELD_ID)  # Row -1 is withheld too.
    frequency, right = (flat(fragments[name], np.float64) for name in ("frequency", "right"))
    # Withheld words are mostly names, and misheard far more often than the new words for which they
    # stand. So their odds are pooled with those of the words that were said once.
    withheld = keys == mix(0, WITHHELD_ID)
    new = withheld | ((sizes == 1) & (frequency == 1))
    wrong = frequency - right
    right[withheld] = wrong[withheld] * right[new].sum() / max(wrong[new].sum(), 1)
    return Confusions(
        build_index(keys),
        frequency,
        np.maximum(right, _NEVER_RIGHT),
        np.concatenate([[0], np.cumsum(flat(fragments["errors"]))]),
        flat(errors["cumulative"], np.float64),
        flat(errors["edits"]),
        heard.offsets,
        find_many(build_index(ids), heard.ids),
        ids,
        stand_ins(vocabulary),
    )


def room_for_candidates(turns: int, words: int) -> Candidates:
    bounds, draws, edits, signatures = np.zeros((4, DRAWS * turns + 1), np.int64)
    hearing = Hearing(*np.empty((2, words), np.int32))
    offsets, ids = np.zeros(turns + 1, np.int64), np.empty(words, np.int64)
    return Candidates(offsets, bounds, draws, edits, signatures, ids, hearing)


def split(table: Confusions, said: Tokens, keys: np.ndarray) -> np.ndarray:
    """Whether each word opens a fragment."""
    opens = np.empty(len(said.ids), np.bool_)
    _split_all(pin(table), said.ids, said.offsets, keys, opens)
    return opens


def confuse(
    table: Confusions, said: Tokens, opens: np.ndarray, keys: np.ndarray, odds: float
) -> Candidates:
    out = room_for_candidates(len(keys), 2 * DRAWS * len(said.ids) + 1024)
    while not _confuse_all(pin(table), said.ids, said.offsets, opens, keys, odds, pin(out)):
        out = room_for_candidates(len(keys), 2 * len(out.ids))
    size = out.offsets[-1]
    return out._replace(
        bounds=out.bounds[: size + 1],
        draws=out.draws[:size],
        edits=out.edits[:size],
        ids=out.ids[: out.bounds[size]],
    )


@kernel
def _split_all(
    table: Confusions, ids: np.ndarray, offsets: np.ndarray, keys: np.ndarray, opens: np.ndarray
) -> None:
    for turn in range(len(keys)):
        split_turn(
            table, ids[offsets[turn] : offsets[turn + 1]], keys[turn], opens[offsets[turn] :]
        )


@kernel
def _confuse_all(
    table: Confusions,
    ids: np.ndarray,
    offsets: np.ndarray,
    opens: np.ndarray,
    keys: np.ndarray,
    odds: float,
    out: Candidates,
) -> bool:
    for turn in range(len(keys)):
        first, last = offsets[turn], offsets[turn + 1]
        if not confuse_turn(table, ids[first:last], opens[first:], keys[turn], odds, out, turn):
            return False
    return True


@subroutine
def split_turn(table: Confusions, ids: np.ndarray, key: int, opens: np.ndarray) -> None:
    """Eqs. 5 to 7."""
    key, chain, row = mix(key, HEARING), 0, -1
    for word in range(len(ids)):
        longer = find(table.rows, mix(chain, ids[word])) if row >= 0 else -1
        phi = table.frequency[longer] / table.frequency[row] if longer >= 0 else 0.0
        opens[word] = uniform(key, -word) >= phi
        chain = mix(0 if opens[word] else chain, ids[word])
        row = find(table.rows, chain) if opens[word] else longer


@subroutine
def confuse_turn(
    table: Confusions,
    ids: np.ndarray,
    opens: np.ndarray,
    key: int,
    odds: float,
    out: Candidates,
    turn: int,
) -> bool:
    """Draw what each fragment becomes, DRAWS times over. False if `out` may lack the room."""
    key, new, longest = mix(key, HEARING), out.offsets[turn], most_words(len(ids) + 1)
    if out.bounds[new] + DRAWS * longest > len(out.ids):
        return False
    start: Any
    for draw in range(DRAWS):
        start, size, edits = np.int64(0), out.bounds[new], 0
        while True:  # At least once: an empty reference is the empty fragment.
            stop = min(start + 1, len(ids))
            while stop < len(ids) and not opens[stop]:
                stop += 1
            chance = uniform(key, 1 + DRAWS * start + draw)
            room = out.bounds[new] + longest - size - (len(ids) - stop)
            size, made = confuse_fragment(
                table, ids, start, stop, chance, odds, room, out.hearing, size
            )
            start, edits = stop, edits + made
            if start == len(ids):
                break
        for word in range(out.bounds[new], size):
            row = out.hearing.words[word]
            out.ids[word] = ids[out.hearing.origins[word]] if row == KEPT else table.ids[row]
        new += _file(out, out.offsets[turn], new, size, edits)
    out.offsets[turn + 1] = new
    return True


@inline
def confuse_fragment(
    table: Confusions,
    ids: np.ndarray,
    start: int,
    stop: int,
    chance: float,
    odds: float,
    room: int,
    hearing: Hearing,
    size: int,
) -> tuple[int, int]:
    """Append what `ids[start:stop]` become (Eq. 9), in `room` words. Returns the size and edits."""
    chain = 0
    for place in range(start, stop):
        chain = mix(chain, ids[place])
    row = find(table.rows, chain)
    if row < 0 and chain:
        row = find(table.rows, mix(0, WITHHELD_ID))
    error = _draw_error(table, row, odds, chance)
    if error < 0 or table.bounds[error + 1] - table.bounds[error] > room:
        for place in range(start, stop):
            size = emit(hearing, size, KEPT, place)
        return size, 0
    for at in range(table.bounds[error], table.bounds[error + 1]):
        word, origin = table.words[at], start
        if table.ids[word] == WITHHELD_ID:
            if not len(table.stand_ins):
                continue
            word = _stand_in(table, mix(int(chance * 2**53), at), ids[start] if start < stop else 0)
        # A word that the fragment still holds is that word, heard right.
        while origin < stop and ids[origin] != table.ids[word]:
            origin += 1
        size = emit(
            hearing, size, KEPT if origin < stop else word, origin if origin < stop else start
        )
        start = origin + 1 if origin < stop else start
    return size, table.edits[error]


@inline
def _draw_error(table: Confusions, row: int, odds: float, chance: float) -> int:
    """One of the fragment's errors, or -1 if it is heard right or is unknown."""
    if row < 0 or table.errors[row] == table.errors[row + 1]:
        return -1
    first, last = table.errors[row], table.errors[row + 1]
    wrong = odds * table.cumulative[last - 1]
    drawn = chance * (wrong + table.right[row])
    return pick(table.cumulative, first, last, drawn / wrong) if drawn < wrong else -1


@inline
def _stand_in(table: Confusions, choice: int, said: int) -> int:
    """Not the word that was said, if there is another."""
    words, at = table.stand_ins, choice % len(table.stand_ins)
    return words[(at + (table.ids[words[at]] == said)) % len(words)]


@inline
def _file(out: Candidates, first: int, new: int, size: int, edits: int) -> int:
    """Count the words that end at `size` as one more draw. Returns 1 if they are new."""
    signature = np.uint64(0)
    for word in range(out.bounds[new], size):
        signature += np.uint64(mix(out.ids[word], word - out.bounds[new]))
    for known in range(first, new):
        if out.signatures[known] == np.int64(signature):
            out.draws[known] += 1
            return 0
    out.bounds[new + 1], out.signatures[new] = size, np.int64(signature)
    out.draws[new], out.edits[new] = 1, edits
    return 1
