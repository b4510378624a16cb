"""The last step of section 4: draw one of a turn's candidates, by the language model."""

import math
from typing import Any, NamedTuple

import numpy as np

from mishear.channels.driver import Job, Utterance, emit, hear_rows, lacking, most_words
from mishear.channels.fragment.confusions import Candidates, Confusions, confuse_fragment
from mishear.compiled.jit import inline, kernel
from mishear.compiled.random import mix, uniform
from mishear.corpus.keys import LISTING
from mishear.text.spelling import KEPT, Hearing, Said


class Weights(NamedTuple):
    """What multiplies each feature of a candidate. The defaults are the paper's procedure."""

    language: float = 1.0
    """For the log probability that the language model gives it."""
    length: float = 0.0
    """For each of its words."""
    edits: float = 0.0
    """For each of its word errors."""


class Shortlist(NamedTuple):
    """The scored candidates of the rows `span[0]` to `span[1]` of a batch."""

    confusions: Confusions
    weights: Weights
    keys: np.ndarray
    span: np.ndarray
    candidates: Candidates
    scores: np.ndarray
    """The language model's log10 probabilities."""
    chosen: np.ndarray
    """Filled with the candidate that each of these turns takes."""


@inline
def log_weight(weights: Weights, draws: Any, score: Any, length: Any, edits: Any) -> Any:
    """Of one candidate in a kernel, or of arrays of them."""
    language = weights.language * score * math.log(10)
    return np.log(draws) + language + weights.length * length + weights.edits * edits


@inline
def _draw(
    shortlist: Shortlist,
    turn: Utterance,
    start: int,
    stop: int,
    key: int,
    odds: float,
    hearing: Hearing,
    size: int,
) -> int:
    found, said, end = shortlist.candidates, turn.said, size + most_words(stop - start) - 1
    if stop - start <= said.size:  # A part of a turn is heard again a word at a time.
        for place in range(start, min(stop, said.size)):
            size = confuse_fragment(
                shortlist.confusions,
                said.words.ids,
                place,
                place + 1,
                uniform(key, place),
                odds,
                end - size,
                hearing,
                size,
            )[0]
        return size
    if turn.row >= shortlist.span[1]:
        return lacking(0)
    at = turn.row - shortlist.span[0]
    best = _resample(shortlist, found.offsets[at], found.offsets[at + 1], shortlist.keys[turn.row])
    shortlist.chosen[at] = best
    first, last = found.bounds[best], found.bounds[best + 1]
    return _copy(found, first, min(last, first + most_words(stop)), said, hearing, size)


@inline
def _copy(found: Candidates, first: int, last: int, said: Said, hearing: Hearing, size: int) -> int:
    """Of a said word and its repeat, the first counts as kept, whichever fragment gave it."""
    kept = -1
    for at in range(first, last):
        word, origin = found.hearing.words[at], found.hearing.origins[at]
        if origin < said.size and said.words.ids[origin] == found.ids[at]:
            word, kept = KEPT if origin > kept else said.rows[origin], origin
        size = emit(hearing, size, word, origin)
    return size


@inline
def _resample(shortlist: Shortlist, first: int, last: int, key: int) -> int:
    """The largest log weight, once Gumbel noise is added, is a draw by weight."""
    found, best, most = shortlist.candidates, first, -math.inf
    for at in range(first, last if last > first + 1 else first):
        length = found.bounds[at + 1] - found.bounds[at]
        weight = log_weight(
            shortlist.weights, found.draws[at], shortlist.scores[at], length, found.edits[at]
        )
        weight -= math.log(-math.log(uniform(mix(key, LISTING), at - first) + 1e-300))
        if weight > most:
            best, most = at, weight
    return best


@kernel
def loop(shortlist: Shortlist, job: Job, odds: float, first: int) -> tuple[int, int]:
    return hear_rows(_draw, shortlist, job, odds, first)
