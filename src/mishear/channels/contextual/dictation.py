"""Dictated digits and letters, which a recogniser hears by a grammar of its own.

To a language model they are nonsense that any words would improve on. So they have their own rates,
at which one is lost, doubled, or heard as another that sounds like it.
"""

import numpy as np

from mishear.channels.contextual.moves import DELETE, INSERT, KEEP, KIND_OF
from mishear.channels.contextual.network import exp
from mishear.channels.contextual.sounds import compare, mark, unmark
from mishear.channels.contextual.tables import Knowledge, in_record
from mishear.channels.contextual.traits import DICTATION, DOUBTFUL, trait
from mishear.compiled.jit import inline, subroutine
from mishear.compiled.random import uniform

LOST, DOUBLED, SWAPPED = range(3)
USUAL_RATES = [0.004, 0.002, 0.005]
"""With these, a number of seven digits comes through 93% of the time, as on service calls."""
_PRIOR_WORDS, _SHORTEST = 300, 3
_SHARPNESS = 6.0


def fit_rates(moves: np.ndarray, prior: list[float]) -> list[float]:
    """From the moves made at dictated digits."""
    kinds = KIND_OF[moves[moves != KEEP]]
    outcomes = np.select([kinds == DELETE, kinds == INSERT], [LOST, DOUBLED], SWAPPED)
    counts = np.bincount(outcomes, minlength=len(prior)) + _PRIOR_WORDS * np.array(prior)
    return (counts / (len(moves) + _PRIOR_WORDS)).round(5).tolist()


@subroutine
def find_dictation(known: Knowledge, size: int) -> None:
    """Mark each run of such words that could be nothing else, as "oh I I" could."""
    start, certain = 0, False
    for place in range(size + 1):
        kind = trait(known.record.traits, in_record(known, known.scratch.said[place]), DICTATION)
        known.scratch.dictated[place] = False
        certain |= kind > DOUBTFUL
        if not kind:
            if certain and place - start >= _SHORTEST:
                known.scratch.dictated[start:place] = True
            start, certain = place + 1, False


@inline
def next_dictated(known: Knowledge, place: int, stop: int) -> int:
    while place < stop and not known.scratch.dictated[place]:
        place += 1
    return place


@inline
def outcome_of(rates: np.ndarray, odds: float, chance: float) -> int:
    """Or -1 for a word heard right."""
    chance *= 1 + (odds - 1) * (rates[LOST] + rates[DOUBLED] + rates[SWAPPED])
    for outcome in range(len(rates)):
        chance -= odds * rates[outcome]
        if chance < 0:
            return outcome
    return -1


@subroutine
def swapped(known: Knowledge, place: int, key: int) -> int:
    """Another digit for a digit, or letter for a letter."""
    said, marks, rivals = known.scratch.said, known.scratch.marks, known.record.dictated
    marked, chosen, total = mark(known.sounds, said, place, place + 1, marks), said[place], 0.0
    for at in range(len(rivals)):
        alike = compare(known.sounds, marks, marked, rivals, at, at + 1)
        if rivals[at] != said[place] and (alike.letters == 1) == (marked[1] == 1):
            weight = exp(_SHARPNESS * (alike.exact + alike.rough) / 2)
            total += weight
            chosen = rivals[at] if uniform(key, at) * total <= weight else chosen
    unmark(known.sounds, said, place, place + 1, marks)
    return chosen
