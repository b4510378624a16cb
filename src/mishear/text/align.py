"""Align what was said with what was heard.

rapidfuzz finds the words that were heard right. Edit distance leaves ties in each run of errors
between them, and spelling settles those: "an expensive" goes with "inexpensive".
"""

from array import array
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from mishear.compiled.jit import inline, kernel, subroutine
from mishear.text.distance import edit_distance
from mishear.text.tokens import Tokens, tokenise

LONGEST_LINK = 3
"""The most words that merge into one, or that one splits into."""

_LONGEST_RUN = 24  # Longer runs are settled a piece at a time, in linear time.
_LETTERS = 64
_DROP_COST = 0.6  # A word joins a merge only if 40% of its letters are accounted for.


class Links(NamedTuple):
    """Pieces of aligned pairs, in order, that cover every word of both sides once.

    A link is one word to one (right or wrong), one to none, none to one, or a merge or split.
    Positions count through the whole batch's `Tokens`.
    """

    row: np.ndarray
    said_at: np.ndarray
    said_size: np.ndarray
    heard_at: np.ndarray
    heard_size: np.ndarray


class _Middles(NamedTuple):
    """What is left of each pair without the words that both sides begin and end with."""

    said_at: np.ndarray
    said_stop: np.ndarray
    heard_at: np.ndarray
    heard_stop: np.ndarray
    tangled: np.ndarray
    """The sides share a word. In most pairs they do not, and all that is left is wrong."""


class _Scratch(NamedTuple):
    cost: np.ndarray
    step: np.ndarray
    said: np.ndarray
    heard: np.ndarray
    row: np.ndarray


def align(said: Tokens, heard: Tokens) -> Links:
    said_wrong, heard_wrong = _wrong_words(said, heard)
    columns = [np.empty(len(said.ids) + len(heard.ids), np.int64) for _ in Links._fields]
    shape = (_LONGEST_RUN + 1, _LONGEST_RUN + 1)
    letters = (np.empty(_LETTERS + 1, np.int64) for _ in range(3))
    scratch = _Scratch(np.empty(shape), np.empty(shape, np.int64), *letters)
    count = _link_all(said, heard, said_wrong, heard_wrong, Links(*columns), scratch)
    return Links(*(column[:count] for column in columns))


def word_errors(references: Any, hypotheses: Any) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of texts, the word edits between them and the words in the reference."""
    said, heard = tokenise(references), tokenise(hypotheses)
    middles = _middles(said, heard)
    errors = np.maximum(middles.said_stop - middles.said_at, middles.heard_stop - middles.heard_at)
    tangled = _tangled(said, heard, middles)
    errors[middles.tangled] = [Levenshtein.distance(first, second) for first, second, *_ in tangled]
    return errors, said.sizes()


def _wrong_words(said: Tokens, heard: Tokens) -> tuple[np.ndarray, np.ndarray]:
    middles = _middles(said, heard)
    plain = ~middles.tangled
    said_wrong = _marked(len(said.ids), middles.said_at[plain], middles.said_stop[plain])
    heard_wrong = _marked(len(heard.ids), middles.heard_at[plain], middles.heard_stop[plain])
    for first, second, i, j in _tangled(said, heard, middles):
        edits: Any = Levenshtein.editops(first, second).as_list()  # Tuples, despite its stub.
        for edit, source, target in edits:
            if edit != "insert":
                said_wrong[i + source] = 1
            if edit != "delete":
                heard_wrong[j + target] = 1
    return np.frombuffer(said_wrong, np.uint8), np.frombuffer(heard_wrong, np.uint8)


def _marked(size: int, starts: np.ndarray, stops: np.ndarray) -> bytearray:
    """1 inside each range, and 0 elsewhere."""
    lengths = np.diff(np.column_stack([starts, stops]).ravel(), prepend=0, append=size)
    return bytearray(np.repeat(np.arange(len(lengths), dtype=np.uint8) % 2, lengths))


def _tangled(said: Tokens, heard: Tokens, middles: _Middles) -> Iterator[tuple[Any, Any, int, int]]:
    """The two sides of each tangled middle, and where they start."""
    first, second = array("q", said.ids.tobytes()), array("q", heard.ids.tobytes())
    bounds = (column[middles.tangled].tolist() for column in middles[:4])
    for i, said_stop, j, heard_stop in zip(*bounds, strict=True):
        yield first[i:said_stop], second[j:heard_stop], i, j


def _middles(said: Tokens, heard: Tokens) -> _Middles:
    pairs = len(said.offsets) - 1
    middles = _Middles._make([*np.empty((4, pairs), np.int64), np.zeros(pairs, bool)])
    _trim_all(said, heard, middles)
    return middles


@kernel
def _trim_all(said: Tokens, heard: Tokens, middles: _Middles) -> None:
    for row in range(len(middles.tangled)):
        i, n = said.offsets[row], said.offsets[row + 1]
        j, m = heard.offsets[row], heard.offsets[row + 1]
        while i < n and j < m and said.ids[i] == heard.ids[j]:
            i, j = i + 1, j + 1
        while i < n and j < m and said.ids[n - 1] == heard.ids[m - 1]:
            n, m = n - 1, m - 1
        middles.said_at[row], middles.said_stop[row] = i, n
        middles.heard_at[row], middles.heard_stop[row] = j, m
        while i < n and not middles.tangled[row]:
            for at in range(j, m):
                middles.tangled[row] |= said.ids[i] == heard.ids[at]
            i += 1


@kernel
def _link_all(
    said: Tokens,
    heard: Tokens,
    said_wrong: np.ndarray,
    heard_wrong: np.ndarray,
    links: Links,
    scratch: _Scratch,
) -> int:
    count = i = j = 0
    for row in range(len(said.offsets) - 1):
        said_stop, heard_stop = said.offsets[row + 1], heard.offsets[row + 1]
        while i < said_stop or j < heard_stop:
            n = m = 0
            while n < _LONGEST_RUN and i + n < said_stop and said_wrong[i + n]:
                n += 1
            while m < _LONGEST_RUN and j + m < heard_stop and heard_wrong[j + m]:
                m += 1
            if n == m or n == 0 or m == 0:
                n, m = int(n > 0 or m == 0), int(m > 0 or n == 0)
                scratch.step[n, m] = 4 * n + m
            else:
                _settle(said, heard, i, n, j, m, scratch)
            while n or m:
                said_size, heard_size = divmod(scratch.step[n, m], 4)
                links.row[count] = row
                links.said_at[count], links.said_size[count] = i, said_size
                links.heard_at[count], links.heard_size[count] = j, heard_size
                i, n, j, m = i + said_size, n - said_size, j + heard_size, m - heard_size
                count += 1
    return count


@subroutine
def _settle(said: Tokens, heard: Tokens, i: int, n: int, j: int, m: int, scratch: _Scratch) -> None:
    """Fill `step[a, b]` with the best first link when `a` and `b` words of the run are left.

    Links only shorten the longer side, so the number of word edits stays the least possible.
    """
    for a in range(n + 1):
        for b in range(m + 1):
            scratch.cost[a, b] = np.inf if a or b else 0.0
            if not min(n - m, 0) <= a - b <= max(n - m, 0):
                continue
            for size in range(LONGEST_LINK + 1):
                # One word of the longer side alone, or `size` of them for one of the other's.
                many, one = max(size, 1), min(size, 1)
                take, give = (many, one) if n > m else (one, many)
                if take > a or give > b or scratch.cost[a - take, b - give] == np.inf:
                    continue
                first = _letters(said, i + n - a, take, scratch.said)
                second = _letters(heard, j + m - b, give, scratch.heard)
                cost = scratch.cost[a - take, b - give]
                if size:
                    cost += edit_distance(scratch.said, first, scratch.heard, second, scratch.row)
                else:
                    cost += _DROP_COST * (first + second)
                if cost < scratch.cost[a, b] - 1e-9:
                    scratch.cost[a, b], scratch.step[a, b] = cost, 4 * take + give


@inline
def _letters(tokens: Tokens, first: int, count: int, letters: np.ndarray) -> int:
    size = 0
    for word in range(first, first + count):
        for at in range(tokens.starts[word], tokens.stops[word]):
            if size < _LETTERS and tokens.texts.data[at] != 39:
                letters[size] = tokens.texts.data[at] | 32
                size += 1
    return size
