"""Walk along turns as the channel would, and note the features of what happened in them."""

from typing import NamedTuple

import numpy as np

from mishear.channels.contextual.dictation import find_dictation
from mishear.channels.contextual.draw import begin_run
from mishear.channels.contextual.moves import INSIDE, KEEP, LOOP, Walk, words_heard, words_said
from mishear.channels.contextual.plausibility import describe_run
from mishear.channels.contextual.proposals import Error, propose
from mishear.channels.contextual.sounds import WORD_BITS, unmark
from mishear.channels.contextual.tables import (
    FIRST_HEARD,
    MOST_PROPOSALS,
    Knowledge,
    Run,
    read_words,
    row_of,
)
from mishear.channels.contextual.what import (
    ERROR_FEATURES,
    LOG_TIMES,
    ROUGH,
    describe_error,
    describe_proposals,
)
from mishear.channels.contextual.where import History, advance, describe_step
from mishear.compiled.jit import inline, kernel, subroutine
from mishear.compiled.random import mix
from mishear.language.general import START_ROW
from mishear.text.tokens import Words


class Logged(NamedTuple):
    """Turn `i` has the words `offsets[i]` to `offsets[i + 1]`, and likewise its `links`."""

    walk: Walk
    links: np.ndarray
    said: Words
    offsets: np.ndarray
    heard: np.ndarray


class Notes(NamedTuple):
    steps: np.ndarray
    """A row for each link, filled where a move begins."""
    runs: np.ndarray
    choices: np.ndarray
    """For each error, a row for what was heard, and then one for each other proposal."""
    bounds: np.ndarray
    proposed: np.ndarray
    """Whether what was heard was among the proposals."""
    counts: np.ndarray
    """The runs and the errors noted. Errors are noted as long as there is room."""


@kernel
def take_notes(known: Knowledge, logged: Logged, turns: np.ndarray, notes: Notes) -> None:
    walk, scratch = logged.walk, known.scratch
    for turn in turns:
        first, size = logged.offsets[turn], logged.offsets[turn + 1] - logged.offsets[turn]
        read_words(known, logged.said.ids, first, size)
        find_dictation(known, size)
        history = History(0, KEEP, KEEP, 0, 0, 0, START_ROW)
        heard_at, likeness = FIRST_HEARD, np.float32(0.5)
        for at in range(logged.links[turn], logged.links[turn + 1]):
            if walk.move[at] != INSIDE:
                describe_step(known, logged.said, first, size, history)
                _copy(scratch.features, notes.steps[at])
                if walk.move[at] == KEEP:
                    scratch.heard[heard_at] = scratch.said[history.place]
                    heard_at += 1
                elif not history.run:
                    run = begin_run(known, history, heard_at, size, likeness)
                    heard_at, likeness = _note_run(known, logged, run, at, notes)
                history = advance(known, history, walk.move[at], walk.length[at])


@subroutine
def _note_run(
    known: Knowledge, logged: Logged, run: Run, start: int, notes: Notes
) -> tuple[int, np.float32]:
    walk, scratch, steps, move = logged.walk, known.scratch, 0, KEEP
    while walk.move[start + steps] != KEEP:
        scratch.plan[steps] = walk.link[start + steps]
        steps += 1
    place, last, recalled, likeness = run.place, run.heard_at, np.float32(0), run.likeness
    for at in range(start, start + steps):
        move = move if walk.move[at] == INSIDE else walk.move[at]
        taken, given, heard = words_said(walk.link[at]), words_heard(walk.link[at]), 0
        for word in range(given):
            scratch.heard[last + word] = row_of(known, logged.heard[walk.heard_at[at] + word])
            heard |= scratch.heard[last + word] << WORD_BITS * word
        if given and move != LOOP:
            error = describe_error(known, run, at - start, steps, place, last)
            _note_proposals(known, error, heard, at, notes)
            _describe_heard(known, error, heard)
            alike, times = scratch.described[0, ROUGH], scratch.described[0, LOG_TIMES]
            unmark(known.sounds, scratch.said, place, place + taken, scratch.marks)
            recalled = times if last == run.heard_at else min(recalled, times)
            likeness = alike if taken else likeness
        place, last = place + taken, last + given
    describe_run(known, run, place, last, recalled)
    _copy(scratch.features, notes.runs[notes.counts[0]])
    notes.counts[0] += 1
    return last, likeness


@subroutine
def _note_proposals(known: Knowledge, error: Error, heard: int, key: int, notes: Notes) -> None:
    count = notes.counts[1]
    row = notes.bounds[count]
    if count < len(notes.proposed) and row + MOST_PROPOSALS < len(notes.choices):
        _describe_heard(known, error, heard)
        _note_choice(known, 0, notes.choices[row])
        for at in range(describe_proposals(known, error, propose(known, error, mix(0, key)))):
            if known.scratch.proposals[at] == heard:
                notes.proposed[count] = True
            else:
                row += 1
                _note_choice(known, at, notes.choices[row])
        notes.bounds[count + 1], notes.counts[1] = row + 1, count + 1


@inline
def _describe_heard(known: Knowledge, error: Error, heard: int) -> None:
    """In the first row, whether or not the channel could write it."""
    known.scratch.proposals[0] = heard
    describe_proposals(known, error, np.int64(1))


@inline
def _note_choice(known: Knowledge, proposal: int, row: np.ndarray) -> None:
    _copy(known.scratch.features, row[:ERROR_FEATURES])
    _copy(known.scratch.described[proposal], row[ERROR_FEATURES:])


@inline
def _copy(features: np.ndarray, row: np.ndarray) -> None:
    for at in range(len(row)):
        row[at] = features[at]
