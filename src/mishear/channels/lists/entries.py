"""Plan each entry of a list as a few changes to the top one, and put its words together."""

from typing import NamedTuple

import numpy as np

from mishear.channels.lists.contexts import (
    ALL_RIGHT,
    RIGHT,
    WRONG,
    edit_contexts,
    rescue_contexts,
    shape_contexts,
)
from mishear.channels.lists.tables import (
    MOST_CHANGES,
    NO_EDIT,
    UNKNOWN_WORDS,
    UNSEEN,
    UNWRITABLE,
    ListTables,
    draw_outcome,
)
from mishear.compiled.jit import inline, subroutine
from mishear.compiled.random import mix, uniform
from mishear.text.align import LONGEST_LINK
from mishear.text.spelling import KEPT, Hearing, Said
from mishear.text.tokens import END, START

CHANGES_IN_ENTRY = 3 * MOST_CHANGES

_START, _STOP, _FIRST, LAST = range(4)
_SITES_TRIED = 200

# Where no logged lists say otherwise.
_RESCUED, _EXTENDED, _RIVAL = 0.35, 0.4, 0.4


class Draft(NamedTuple):
    """The list that is being made. Its `hearing` holds the top entry, then each change's words."""

    hearing: Hearing
    ids: np.ndarray
    """Of the top entry's words."""
    changes: np.ndarray
    """Rows of the words of the top entry that go, and of those in `hearing` that replace them.

    Row 0 gives the top entry's own place in `hearing`.
    """
    chosen: np.ndarray
    """The changes of the entry in hand."""
    rescues: np.ndarray
    """For each rank, its errors: the words of the top entry that go, and the said ones."""
    due: np.ndarray
    """For each rank, how many of those there are."""
    signatures: np.ndarray


def room_for_draft(words: int, nbest: int) -> Draft:
    return Draft(
        Hearing(*np.empty((2, words), np.int32)),
        np.empty(words, np.int64),
        np.zeros((2 * MOST_CHANGES * nbest + 1, 4), np.int64),
        np.empty(CHANGES_IN_ENTRY, np.int64),
        np.empty((nbest, MOST_CHANGES, 4), np.int64),
        np.empty(nbest, np.int64),
        np.empty(nbest, np.int64),
    )


@inline
def emit(hearing: Hearing, size: int, word: int, origin: int) -> int:
    hearing.words[size] = word
    hearing.origins[size] = origin
    return size + 1


@subroutine
def schedule_rescues(tables: ListTables, said: Said, draft: Draft, size: int, key: int) -> int:
    """Draw the rank, if any, at which each error of the top entry is put right. Returns how many
    errors it has."""
    for rank in range(len(draft.due)):
        draft.due[rank] = 0
    errors = 0
    for drawing in range(2):  # The first pass only counts.
        spoken = heard = 0
        while spoken < said.size or heard < size:
            missed, wrong, right = _next_link(draft.hearing, said.size, size, spoken, heard)
            if drawing and not right:
                rank = _rescue_rank(tables, said, draft, errors, spoken, missed, heard, wrong, key)
                if 0 < rank < len(draft.due) and draft.due[rank] < MOST_CHANGES:
                    _fill(
                        draft.rescues[rank],
                        draft.due[rank],
                        heard,
                        heard + wrong,
                        spoken,
                        spoken + missed,
                    )
                    draft.due[rank] += 1
            errors += not (drawing or right)
            spoken, heard = spoken + missed, heard + wrong
    return errors


@inline
def _next_link(
    hearing: Hearing, said: int, size: int, spoken: int, heard: int
) -> tuple[int, int, bool]:
    """The said and the heard words of the link that starts here, and whether it is right."""
    kept = heard
    while kept < min(size, heard + LONGEST_LINK + 1) and hearing.words[kept] != KEPT:
        kept += 1
    missed, wrong = (hearing.origins[kept] if kept < size else said) - spoken, kept - heard
    missed = max(missed, 0)
    if min(missed, wrong) == 1 and max(missed, wrong) <= LONGEST_LINK:
        return missed, wrong, False
    if missed == wrong == 0:
        return 1, 1, True
    return min(missed, 1), min(wrong, 1), False


@inline
def _rescue_rank(
    tables: ListTables,
    said: Said,
    draft: Draft,
    errors: int,
    spoken: int,
    missed: int,
    heard: int,
    wrong: int,
    key: int,
) -> int:
    for place in range(spoken, spoken + missed):
        if tables.commonness[said.rows[place]] == UNWRITABLE:
            return 0
    commonness = tables.commonness[said.rows[spoken]] if missed else 0
    words = said.words.ids[spoken] if missed else 0, draft.ids[heard] if wrong else 0
    key = mix(key, spoken + heard)
    contexts = rescue_contexts(errors, missed, wrong, commonness, words[0], words[1])
    rank = draw_outcome(tables, contexts, key)
    if rank == UNSEEN:
        return 1 + int(9 * uniform(key, -2) ** 2) if uniform(key, -3) < _RESCUED else 0
    return rank


@subroutine
def draw_shape(
    tables: ListTables, rank: int, rescues: int, errors: int, words: int, key: int
) -> tuple[int, int, bool]:
    """The entry's old changes, its new edits, and whether one is the rival of an earlier change."""
    shape = draw_outcome(tables, shape_contexts(rank, rescues, errors, words), key)
    if shape == UNSEEN:
        return int(uniform(key, -2) < _EXTENDED), int(rescues == 0), uniform(key, -3) < _RIVAL
    return shape >> 2 & 3, shape & 3, shape >> 4 > 0


@inline
def add_rescue(draft: Draft, count: int, rank: int, at: int) -> None:
    """Make a scheduled rescue the change number `count`."""
    error, first = draft.rescues[rank, at], draft.changes[count - 1, LAST]
    last = first
    for origin in range(error[_FIRST], error[LAST]):
        last = emit(draft.hearing, last, KEPT, origin)
    _fill(draft.changes, count, error[_START], error[_STOP], first, last)


@subroutine
def add_edit(
    tables: ListTables,
    said: Said,
    draft: Draft,
    count: int,
    rank: int,
    errors: int,
    rival: bool,
    key: int,
) -> int:
    """Make a logged edit the change number `count`, and return -1.

    Or else return the position in `said` that the channel is to hear again.
    """
    hearing, ids, size = draft.hearing, draft.ids, draft.changes[0, LAST]
    edit, start, origin = NO_EDIT, 0, 0
    for attempt in range(_SITES_TRIED):
        site = int(uniform(key, attempt) * (2 * size + 1)) + 1
        if rival and count > 1:
            site = _site(draft, 1 + int((count - 1) * uniform(key, -1) ** 2))
        elif attempt < _SITES_TRIED // 2 and _is_taken(draft, count, site):
            continue
        at, gap = site // 2 - 1, site % 2  # Word `at`, or the gap after it.
        state = WRONG if at >= 0 and hearing.words[at] != KEPT else RIGHT if errors else ALL_RIGHT
        before, word = ids[at - 1] if at > 0 else START, ids[at] if at >= 0 else START
        contexts = edit_contexts(
            rank, gap, state, before, word, ids[at + 1] if at + 1 < size else END
        )
        edit, start = draw_outcome(tables, contexts, mix(key, attempt)), at + gap
        origin = hearing.origins[start] if start < size else said.size
        # The truth comes by rescues alone, which are drawn at their own rate.
        restores = edit >= 0 and state == WRONG and origin < said.size and not gap
        restores = restores and tables.edits[edit, 2] == said.rows[origin] >= 0
        if edit != NO_EDIT and not restores:
            break
    if edit < 0 or tables.edits[edit, 1] == UNKNOWN_WORDS:
        return origin
    first = last = draft.changes[count - 1, LAST]
    for at in range(tables.edits[edit, 1]):
        last = emit(hearing, last, tables.edits[edit, 2 + at], origin)
    _fill(draft.changes, count, start, min(start + tables.edits[edit, 0], size), first, last)
    return -1


@inline
def _site(draft: Draft, change: int) -> int:
    """Odd for a gap, and even for a word."""
    start = draft.changes[change, _START]
    return 2 * start + 1 + (draft.changes[change, _STOP] > start)


@inline
def _is_taken(draft: Draft, count: int, site: int) -> bool:
    taken = False
    for change in range(1, count):
        taken |= _site(draft, change) == site
    return taken


@subroutine
def add_rehearing(
    tables: ListTables, said: Said, draft: Draft, count: int, start: int, stop: int, last: int
) -> bool:
    """Make the words that the channel drew for the positions `start` to `stop` a change.

    They end at `last`. False if the recogniser could not write them.
    """
    hearing, first, begin, end = draft.hearing, draft.changes[count - 1, LAST], 0, 0
    for place in range(draft.changes[0, LAST]):
        begin += hearing.origins[place] < start
        end += hearing.origins[place] < stop
    _fill(draft.changes, count, begin, end, first, last)
    writable = True
    for place in range(first, last):
        word = hearing.words[place]
        if word < len(tables.commonness) - 1:  # Later rows are the channel's own.
            row = said.rows[hearing.origins[place]] if word == KEPT else word
            writable &= tables.commonness[row] != UNWRITABLE
    return writable


@inline
def is_respelling(draft: Draft, change: int) -> bool:
    """An empty change. It repeats an entry, which is then written the other way."""
    row = draft.changes[change]
    return row[_START] == row[_STOP] and row[_FIRST] == row[LAST]


@subroutine
def compose(draft: Draft, known: int, count: int, old: int, key: int) -> int:
    """Append the top entry, with the changes `known` to `count` and `old` of the earlier ones.

    Early changes come back most. One that overlaps another is left out. Returns where it ends.
    """
    hearing, changes, order = draft.hearing, draft.changes, draft.chosen
    size, chosen = changes[count - 1, LAST], count - known + min(old, known - 1)
    for at in range(chosen):
        earlier = 1 + int((known - 1) * uniform(key, at) ** 2)
        order[at] = known + at if known + at < count else earlier
    for at in range(1, chosen):
        while at and _place(draft, order[at]) < _place(draft, order[at - 1]):
            order[at], order[at - 1], at = order[at - 1], order[at], at - 1
    done = 0
    for at in range(chosen):
        change = order[at]
        if changes[change, _START] >= done and not (at and change == order[at - 1]):
            size = _copy(hearing, done, changes[change, _START], size)
            size = _copy(hearing, changes[change, _FIRST], changes[change, LAST], size)
            done = changes[change, _STOP]
    return _copy(hearing, done, changes[0, LAST], size)


@inline
def _place(draft: Draft, change: int) -> int:
    """Insertions in one gap go in the order of what was said, and before any replacement."""
    start, first = draft.changes[change, _START], draft.changes[change, _FIRST]
    inserts = start == draft.changes[change, _STOP] and first < draft.changes[change, LAST]
    return (start << 32) + (draft.hearing.origins[first] if inserts else 1 << 31)


@inline
def _copy(hearing: Hearing, first: int, last: int, size: int) -> int:
    for place in range(first, last):
        size = emit(hearing, size, hearing.words[place], hearing.origins[place])
    return size


@inline
def _fill(rows: np.ndarray, row: int, start: int, stop: int, first: int, last: int) -> None:
    rows[row, _START], rows[row, _STOP], rows[row, _FIRST], rows[row, LAST] = (
        start,
        stop,
        first,
        last,
    )
