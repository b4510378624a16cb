"""The channel's two passes over an utterance: plan its errors, and then write them."""

from typing import NamedTuple

import numpy as np

from mishear.channels.contextual import plausibility, what, where
from mishear.channels.contextual.dictation import (
    DOUBLED,
    LOST,
    SWAPPED,
    find_dictation,
    next_dictated,
    outcome_of,
    swapped,
)
from mishear.channels.contextual.effects import Effects, effects_of
from mishear.channels.contextual.moves import (
    CUT_OFF,
    DELETED,
    DROP_PHRASE,
    INSERTED,
    KEEP,
    LINKS,
    MOVES,
    REPEATED,
    is_possible,
    words_said,
)
from mishear.channels.contextual.network import Network, add_inputs, exp, output_of, sums_of
from mishear.channels.contextual.plausibility import SHARPNESS, describe_run
from mishear.channels.contextual.proposals import Error, propose
from mishear.channels.contextual.sounds import unmark, word_of
from mishear.channels.contextual.tables import (
    FIRST_HEARD,
    PROPOSAL_FEATURES,
    Knowledge,
    Run,
    in_record,
    read_words,
    unknown_row,
)
from mishear.channels.contextual.what import describe_error, describe_proposals
from mishear.channels.contextual.where import History, advance, describe_step
from mishear.channels.driver import Job, Utterance, emit, hear_rows, lacking, most_words
from mishear.compiled.jit import inline, kernel, subroutine
from mishear.compiled.lanes import Lanes
from mishear.compiled.random import mix, pick, uniform
from mishear.text.spelling import KEPT, Hearing

_AHEAD = 3


class Tables(NamedTuple):
    known: Knowledge
    where: Network
    what: Network
    plausibility: Network
    tries: float
    """The runs of errors that are tried for each one wanted."""
    dictation: np.ndarray
    effects: Effects
    slips: np.ndarray
    """For each move from DROP_PHRASE on, equally likely rows of its length and period."""
    spelled: np.ndarray
    """For each row of the lexicon, its row in the speller."""


@inline
def draw(
    tables: Tables,
    turn: Utterance,
    start: int,
    stop: int,
    key: int,
    odds: float,
    hearing: Hearing,
    size: int,
) -> int:
    known, said, scratch = tables.known, turn.said, tables.known.scratch
    read_words(known, said.words.ids, 0, said.size)
    find_dictation(known, said.size)
    setting, burst, shift = effects_of(tables.effects, turn)
    odds *= exp(shift)
    scratch.features[where.SETTING], scratch.features[where.BURST] = setting, burst
    scratch.heard[0], scratch.heard[1] = scratch.said[start - 2], scratch.said[start - 1]
    history = History(start, KEEP, KEEP, 0, 0, start, in_record(known, scratch.said[start - 1]))
    first, likeness = size - FIRST_HEARD, np.float32(0.5)
    fetched = ordinary = start
    while history.place < stop:
        place, here = history.place, mix(key, history.place)
        while fetched < min(place + _AHEAD, stop):
            where.expect_step(known, fetched)
            fetched += 1
        if scratch.dictated[place]:
            size = first + _hear_dictated(tables, place, here, odds, hearing, first, size - first)
            history = advance(known, history, KEEP, 1)
            continue
        ordinary = next_dictated(known, max(ordinary, place), stop)
        sums = _consider_step(tables, turn, history)
        error = odds * exp(output_of(tables.where, sums, KEEP))
        tried = min(tables.tries * error / (1 + error), 1.0)
        if uniform(here, 0) < tried:
            run = begin_run(known, history, size - first, said.size, likeness)
            spare = most_words(stop - start) - 3 * (stop - place) - (run.heard_at - FIRST_HEARD)
            steps, after = _plan(tables, turn, history, sums, ordinary, spare, here)
            last, recalled, alike = _write(tables, run, steps, after.place, ~here, hearing, first)
            if last < 0:
                return last
            describe_run(known, run, after.place, last, recalled)
            sums = sums_of(tables.plausibility, scratch.features, plausibility.FEATURES)
            error *= exp(SHARPNESS * output_of(tables.plausibility, sums, 0))
            if steps and uniform(here, -1) * tried * (1 + error) < error:
                history, size, likeness = after, first + last, alike
                if history.place == ordinary:
                    continue
        if history.place < said.size:
            size = first + _keep(known, hearing, first, size - first, history.place)
        history = advance(known, history, KEEP, 1)
    return size


@subroutine
def _hear_dictated(
    tables: Tables, place: int, key: int, odds: float, hearing: Hearing, first: int, at: int
) -> int:
    outcome, known = outcome_of(tables.dictation, odds, uniform(key, -1)), tables.known
    if outcome == DOUBLED:
        at = _emit(tables, hearing, first, at, known.scratch.said[place], place)
    if outcome == SWAPPED:
        return _emit(tables, hearing, first, at, swapped(known, place, key), place)
    return at if outcome == LOST else _keep(known, hearing, first, at, place)


@inline
def begin_run(
    known: Knowledge, history: History, heard_at: int, size: int, likeness: np.float32
) -> Run:
    """Just after `describe_step`."""
    odds = np.float64(known.scratch.features[where.RECORD_ODDS])
    return Run(history.place, heard_at, size, history.errors / (history.place + 2), likeness, odds)


@subroutine
def _consider_step(tables: Tables, turn: Utterance, history: History) -> Lanes:
    """The sums of the hidden units, from which come the odds of an error and of each move."""
    describe_step(tables.known, turn.said.words, 0, turn.said.size, history)
    return sums_of(tables.where, tables.known.scratch.features, where.FEATURES)


@subroutine
def _plan(
    tables: Tables, turn: Utterance, history: History, sums: Lanes, stop: int, spare: int, key: int
) -> tuple[int, History]:
    """Fill the plan with the links of a run of errors, which may insert `spare` words."""
    steps = 0
    while True:
        left = min(stop, turn.said.size) - history.place
        move = _choose_error(tables, sums, left, spare, uniform(key, 3 * steps + 1))
        length, period = 1, 0
        if move == KEEP:
            return steps, history
        if move == CUT_OFF:
            length = left
        elif move >= DROP_PHRASE:
            slips = tables.slips[move - DROP_PHRASE]
            length, period = slips[int(uniform(key, 3 * steps + 2) * len(slips))]
            length = min(length, left - 1 if move == DROP_PHRASE else spare)
        for _ in range(length):
            tables.known.scratch.plan[steps] = LINKS[move] + period
            steps += 1
        spare -= length * (words_said(LINKS[move]) == 0)
        history = advance(tables.known, history, move, length)
        if history.place >= stop:
            return steps, history
        # The dial and calibration change how often errors begin, and not how they go on.
        sums = _consider_step(tables, turn, history)
        error = exp(output_of(tables.where, sums, KEEP))
        if uniform(key, 3 * steps) * (1 + error) >= error:
            return steps, history


@inline
def _choose_error(tables: Tables, sums: Lanes, words_left: int, spare: int, chance: float) -> int:
    scores, total = tables.known.scratch.scores, 0.0
    for move in range(1, MOVES):
        if is_possible(move, words_left) and (spare > 0 or words_said(LINKS[move]) > 0):
            total += exp(output_of(tables.where, sums, move))
        scores[move] = total
    return pick(scores, 1, MOVES, chance) if total else KEEP


@subroutine
def _write(
    tables: Tables, run: Run, steps: int, stop: int, key: int, hearing: Hearing, first: int
) -> tuple[int, np.float32, np.float32]:
    """Give words to the plan. Returns their end, or `lacking`; and what `describe_run` needs."""
    known, scratch = tables.known, tables.known.scratch
    place, last, recalled, likeness = run.place, run.heard_at, np.float32(0), run.likeness
    for step in range(steps):
        if scratch.plan[step] >= REPEATED:
            source = last - (scratch.plan[step] - REPEATED)
            if source >= FIRST_HEARD and scratch.heard[source] < unknown_row(known):
                last = _emit(tables, hearing, first, last, scratch.heard[source], place)
                continue
            scratch.plan[step] = INSERTED
        taken = words_said(scratch.plan[step])
        if scratch.plan[step] != DELETED:
            for at in range(run.place, stop if last == run.heard_at else 0):
                if scratch.said[at] == unknown_row(known):
                    return lacking(at), recalled, likeness
            error = describe_error(known, run, step, steps, place, last)
            heard, alike, times = _choose_phrase(tables, error, mix(key, step))
            unmark(known.sounds, scratch.said, place, place + taken, scratch.marks)
            recalled = times if last == run.heard_at else min(recalled, times)
            likeness = alike if taken else likeness
            for at in range(error.words if heard else 0):
                last = _emit(tables, hearing, first, last, word_of(heard, at), place)
            for at in range(place, place if heard else place + taken):  # Nothing could be written.
                last = _keep(known, hearing, first, last, at)
        place += taken
    return last, recalled, likeness


@inline
def _keep(known: Knowledge, hearing: Hearing, first: int, at: int, place: int) -> int:
    known.scratch.heard[at] = known.scratch.said[place]
    return emit(hearing, first + at, KEPT, place) - first


@inline
def _emit(tables: Tables, hearing: Hearing, first: int, at: int, row: int, place: int) -> int:
    tables.known.scratch.heard[at] = row
    return emit(hearing, first + at, tables.spelled[row], place) - first


@inline
def _choose_phrase(tables: Tables, error: Error, key: int) -> tuple[int, np.float32, np.float32]:
    """One of the proposals by the network's odds, or 0; and its ROUGH and LOG_TIMES features."""
    known, scratch, network = tables.known, tables.known.scratch, tables.what
    count = describe_proposals(known, error, propose(known, error, key))
    if not count:
        return 0, np.float32(0.5), np.float32(0)
    shared, total = sums_of(network, scratch.features, what.ERROR_FEATURES), 0.0
    for at in range(count):
        row = PROPOSAL_FEATURES * at
        sums = add_inputs(
            network, what.ERROR_FEATURES, what.FEATURES, scratch.described, row, shared
        )
        scratch.scores[at] = total = total + exp(output_of(network, sums, 0))
    at = pick(scratch.scores, 0, count, uniform(key, -1))
    return (
        scratch.proposals[at],
        scratch.described[at, what.ROUGH],
        scratch.described[at, what.LOG_TIMES],
    )


@kernel
def loop(tables: Tables, job: Job, odds: float, first: int) -> tuple[int, int]:
    return hear_rows(draw, tables, job, odds, first)
