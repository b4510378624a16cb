"""Draw what free speech is heard as, a word at a time."""

import math
from typing import NamedTuple

import numpy as np

from mishear.channels.driver import Job, Utterance, emit, hear_rows, lacking
from mishear.channels.phonetic.bigrams import row_of, sentence_start
from mishear.channels.phonetic.choices import (
    DISTANCE,
    FIRST,
    GAIN,
    KIND,
    KINDS,
    MERGE,
    NOTHING,
    SECOND,
    SILENCE,
    ChoiceTables,
    list_choices,
)
from mishear.compiled.jit import inline, kernel, subroutine
from mishear.compiled.lookup import find
from mishear.compiled.random import uniform
from mishear.compiled.strings import hash_bytes
from mishear.phonetics.constants import Constants
from mishear.text.spelling import KEPT, Hearing

WEIGHTS = (*KINDS, "sharpness", "lm_weight")
"""The constants that weigh a choice, as an array holds them."""
_SHARPNESS, _LM_WEIGHT = len(KINDS), len(KINDS) + 1


class Weighted(NamedTuple):
    tables: ChoiceTables
    weights: np.ndarray


def weights_of(constants: Constants) -> np.ndarray:
    return np.array([getattr(constants, name) for name in WEIGHTS], np.float64)


@subroutine
def draw(
    model: Weighted,
    turn: Utterance,
    start: int,
    stop: int,
    key: int,
    odds: float,
    hearing: Hearing,
    size: int,
) -> int:
    tables, ids, end = model.tables, turn.said.words.ids, min(stop, turn.said.size)
    for place in range(start, end):
        if find(tables.entries, _spelling(turn, place)) < 0:
            return lacking(place)
    history = row_of(tables.language, ids[start - 1]) if start else sentence_start(tables.language)
    # Even steps are the gaps before words, and odd steps the words.
    step = 2 * start
    while step < min(2 * stop, 2 * turn.said.size + 1):
        place = step // 2
        word = ids[place] if step % 2 else SILENCE
        spelling = _spelling(turn, place) if step % 2 else SILENCE
        following = ids[place + 1] if step % 2 and place + 1 < end else SILENCE
        count = list_choices(tables, history, spelling, word, following)
        chosen = _choose(model, count, odds, uniform(key, 2 * step), uniform(key, 2 * step + 1))
        if chosen >= 0:
            for column in range(FIRST, SECOND + 1):
                if tables.choices[chosen, column] != NOTHING:
                    history = int(tables.choices[chosen, column])
                    size = emit(hearing, size, history, place)
            step += 2 * (tables.choices[chosen, KIND] == MERGE)
        elif word != SILENCE:
            history = row_of(tables.language, word)
            size = emit(hearing, size, KEPT, place)
        step += 1
    return size


@inline
def _spelling(turn: Utterance, place: int) -> int:
    return hash_bytes(turn.said.data, turn.said.words.starts[place], turn.said.words.stops[place])


@subroutine
def _choose(model: Weighted, count: int, odds: float, whether: float, which: float) -> int:
    """One of the listed choices, or -1 for no error. Running sums overwrite their gains."""
    choices, weights, total = model.tables.choices, model.weights, 0.0
    for at in range(count):
        total += math.exp(
            weights[int(choices[at, KIND])]
            - weights[_SHARPNESS] * choices[at, DISTANCE]
            + weights[_LM_WEIGHT] * choices[at, GAIN]
        )
        choices[at, GAIN] = total
    if whether * (1 + odds * total) >= odds * total:
        return -1
    at = 0
    while at < count - 1 and choices[at, GAIN] <= which * total:
        at += 1
    return at


@kernel
def loop(model: Weighted, job: Job, odds: float, first: int) -> tuple[int, int]:
    return hear_rows(draw, model, job, odds, first)
