"""The three steps of section 4: draw fragments by phi, confuse them many times, and resample."""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from mishear.compiled.jit import flat, inline, kernel
from mishear.compiled.lookup import Index, build_index, find
from mishear.compiled.pinned import pin
from mishear.compiled.random import mix, pick, uniform
from mishear.corpus.keys import HEARING, LISTING
from mishear.corpus.privacy import WITHHELD_ID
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
    """Error `j` is the words `ids[bounds[j]:bounds[j + 1]]`."""
    ids: np.ndarray
    stand_ins: np.ndarray
    """The words from which one is drawn in place of a withheld word."""


class Candidates(NamedTuple):
    """The distinct hypotheses of each turn, in the order in which they were first drawn."""

    offsets: np.ndarray
    """Turn `i` has the candidates `offsets[i]` to `offsets[i + 1]`."""
    bounds: np.ndarray
    """Candidate `j` has the words `bounds[j]` to `bounds[j + 1]`."""
    draws: np.ndarray
    edits: np.ndarray
    signatures: np.ndarray
    ids: np.ndarray
    origins: np.ndarray
    """Each word's position in what was said."""


def build_confusions(table: pl.DataFrame, stand_ins: np.ndarray) -> Confusions:
    """From a table like those of `count_fragments`, sorted by `said`."""
    count, wrong = pl.col("count"), pl.col("edits") > 0
    fragments = table.group_by("said", maintain_order=True).agg(
        frequency=count.sum(), right=(count * ~wrong).sum(), errors=wrong.sum()
    )
    errors = table.filter(wrong).with_columns(cumulative=count.cum_sum().over("said"))
    said, heard = tokenise(fragments["said"]), tokenise(errors["heard"])
    keys, sizes = np.zeros(fragments.height, np.int64), said.sizes()
    for place in range(sizes.max(initial=0)):
        longer = np.flatnonzero(sizes > place)
        keys[longer] = mix(keys[longer], said.ids[said.offsets[longer] + place])
    confusions = Confusions(
        build_index(keys),
        flat(fragments["frequency"], np.float64),
        np.maximum(flat(fragments["right"], np.float64), _NEVER_RIGHT),
        np.concatenate([[0], np.cumsum(flat(fragments["errors"]))]),
        flat(errors["cumulative"], np.float64),
        flat(errors["edits"]),
        heard.offsets,
        heard.ids.copy(),
        flat(stand_ins),
    )
    return pin(confusions)


def split(confusions: Confusions, said: Tokens, keys: np.ndarray) -> np.ndarray:
    """Whether each word opens a fragment (Eqs. 5 to 7)."""
    opens = np.empty(len(said.ids), np.bool_)
    _split(confusions.rows, confusions.frequency, said.ids, said.offsets, keys, opens)
    return opens


def confuse(
    confusions: Confusions, said: Tokens, opens: np.ndarray, keys: np.ndarray, odds: float
) -> Candidates:
    """Draw what each fragment becomes (Eq. 9), DRAWS times over."""
    count, room = len(keys), DRAWS * len(said.ids) + 1024
    while True:
        out = Candidates(
            np.zeros(count + 1, np.int64),
            *np.zeros((4, DRAWS * count + 1), np.int64),
            *np.empty((2, room), np.int64),
        )
        if _confuse(confusions, said.ids, said.offsets, opens, keys, odds, out):
            size = out.offsets[-1]
            each = (values[:size] for values in (out.draws, out.edits, out.signatures))
            words = (values[: out.bounds[size]] for values in (out.ids, out.origins))
            return Candidates(out.offsets, out.bounds[: size + 1], *each, *words)
        room *= 2


def resample(
    log_weights: np.ndarray, offsets: np.ndarray, keys: np.ndarray, nbest: int
) -> tuple[np.ndarray, np.ndarray]:
    """Draw up to `nbest` of each turn's candidates in turn. Returns them, and each turn's range."""
    chosen, lists = np.empty(len(log_weights), np.int64), np.zeros_like(offsets)
    _resample(log_weights.copy(), offsets, keys, nbest, chosen, lists)
    return chosen[: lists[-1]], lists


@kernel
def _split(
    rows: Index,
    frequency: np.ndarray,
    ids: np.ndarray,
    offsets: np.ndarray,
    keys: np.ndarray,
    opens: np.ndarray,
) -> None:
    for turn in range(len(keys)):
        key, chain, row = mix(keys[turn], HEARING), 0, -1
        for word in range(offsets[turn], offsets[turn + 1]):
            longer = find(rows, mix(chain, ids[word])) if row >= 0 else -1
            phi = frequency[longer] / frequency[row] if longer >= 0 else 0.0
            opens[word] = uniform(key, offsets[turn] - word) >= phi
            chain = mix(0 if opens[word] else chain, ids[word])
            row = find(rows, chain) if opens[word] else longer


@kernel
def _confuse(
    table: Confusions,
    ids: np.ndarray,
    offsets: np.ndarray,
    opens: np.ndarray,
    keys: np.ndarray,
    odds: float,
    out: Candidates,
) -> bool:
    """False if `out` has too little room for the words."""
    new, unknown = 0, find(table.rows, mix(0, WITHHELD_ID))
    for turn in range(len(keys)):
        first, last, key = offsets[turn], offsets[turn + 1], mix(keys[turn], HEARING)
        for draw in range(DRAWS):
            start, size, edits = first, out.bounds[new], 0
            while True:  # At least once: an empty reference is the empty fragment.
                stop, chain = start, 0
                while stop < last and (stop == start or not opens[stop]):
                    stop, chain = stop + 1, mix(chain, ids[stop])
                chance = uniform(key, 1 + DRAWS * (start - first) + draw)
                row = find(table.rows, chain)
                error = _draw_error(table, unknown if row < 0 and chain else row, odds, chance)
                source, begin, end = ids, start, stop
                if error >= 0:
                    source, begin, end = table.ids, table.bounds[error], table.bounds[error + 1]
                    edits += table.edits[error]
                if size + end - begin > len(out.ids):
                    return False
                for word in range(begin, end):
                    heard = source[word]
                    if error >= 0 and heard == WITHHELD_ID:
                        if not len(table.stand_ins):
                            continue
                        choice = mix(mix(key, draw), size - out.bounds[new])
                        heard = table.stand_ins[choice % len(table.stand_ins)]
                    # A word that the fragment still holds is that word, heard right.
                    origin = start
                    while origin < stop and ids[origin] != heard:
                        origin += 1
                    out.ids[size] = heard
                    out.origins[size] = (origin if origin < stop else start) - first
                    size, start = size + 1, origin + 1 if origin < stop else start
                start = stop
                if start == last:
                    break
            new += _file(out, out.offsets[turn], new, size, edits)
        out.offsets[turn + 1] = new
    return True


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


@kernel
def _resample(
    weights: np.ndarray,
    offsets: np.ndarray,
    keys: np.ndarray,
    nbest: int,
    chosen: np.ndarray,
    lists: np.ndarray,
) -> None:
    """The largest log weights, once Gumbel noise is added, are a sample without replacement."""
    for turn in range(len(keys)):
        first, last, key = offsets[turn], offsets[turn + 1], mix(keys[turn], LISTING)
        for candidate in range(first, last):
            weights[candidate] -= math.log(-math.log(uniform(key, candidate - first) + 1e-300))
        lists[turn + 1] = lists[turn] + min(nbest, last - first)
        for entry in range(lists[turn], lists[turn + 1]):
            best = first
            for candidate in range(first, last):
                if weights[candidate] > weights[best]:
                    best = candidate
            chosen[entry], weights[best] = best, -math.inf
