"""The one loop behind every call: split a text, let a channel draw, list alternatives, and spell.

A channel supplies one compiled function:

    draw(tables, turn, start, stop, key, odds, hearing, size) -> size

It appends to `hearing`, from `size` on, what the positions `start` to `stop` of the turn become.
Position `turn.said.size` is the end of the utterance, where words can be inserted. `odds`
multiplies the odds of each error, and 0 means none. It appends at most `most_words(stop - start)`
words.
If its tables lack something for a word, it returns `lacking(position)`, and is called again.
"""

from typing import Any, NamedTuple

import numpy as np

from mishear.channels.batch import Hypotheses, References
from mishear.channels.lists.entries import (
    CHANGES_IN_ENTRY,
    LAST,
    Draft,
    add_edit,
    add_rehearing,
    add_rescue,
    compose,
    draw_shape,
    is_respelling,
    room_for_draft,
    schedule_rescues,
)
from mishear.channels.lists.entries import emit as emit
from mishear.channels.lists.tables import MOST_CHANGES, ListTables
from mishear.compiled.jit import Compiled, inline, subroutine
from mishear.compiled.lookup import find
from mishear.compiled.random import mix
from mishear.confidence.cells import EDITS, LENGTH, SIGNATURE
from mishear.corpus.keys import CONDITION, DIALOGUE, HEARING, LISTING, QUESTION, SPEAKER, TASK
from mishear.text.spelling import KEPT, Hearing, Said, Speller, room_to_spell, spell
from mishear.text.tokens import MAX_WORDS, Words, room_for_words, split_words

DONE, NEEDS_ROOM, TOO_LONG = -1, -2, -3
"""Why the loop stopped. Any other reason is the position of a word that the tables lack."""

_ATTEMPTS = 12  # For each entry of an n-best list.
_REHEARING_ODDS = 1000.0


class Utterance(NamedTuple):
    said: Said
    row: int
    signature: np.int64
    key: int
    run: int
    dialogue: int
    speaker: int
    condition: int
    task: int
    question: int


class Scratch(NamedTuple):
    words: Words
    rows: np.ndarray
    draft: Draft


class Job(NamedTuple):
    speller: Speller
    lists: ListTables
    references: References
    nbest: int
    scratch: Scratch
    out: Hypotheses


def room_to_work(longest_text: int, nbest: int) -> Scratch:
    words = room_for_words(longest_text)
    top = most_words(min(len(words.ids), MAX_WORDS + 1))
    changes = (2 * MOST_CHANGES * nbest + CHANGES_IN_ENTRY) * most_words(2)
    return Scratch(words, np.empty_like(words.ids), room_for_draft(2 * top + changes, nbest))


@inline
def most_words(positions: int) -> int:
    return 4 * positions + 64


@inline
def lacking(position: int) -> int:
    return -1 - position


@inline
def hear_rows(draw: Compiled, tables: Any, job: Job, odds: float, first: int) -> tuple[int, int]:
    """Hear the batch from the row `first`. Returns the row at which it stopped, and why."""
    zero = np.int64(0)  # A literal would compile each callee a second time.
    for row in range(first, len(job.references.keys)):
        turn = read_turn(job, row)
        if turn.said.size > MAX_WORDS:
            return row, TOO_LONG
        key, hearing = mix(turn.key, HEARING), job.scratch.draft.hearing
        size = _call(draw, tables, turn, zero, turn.said.size + 1, key, odds, hearing, zero)
        if size < 0:
            return row, lacking(size)
        job.out.offsets[row + 1] = job.out.offsets[row]
        if not _write(job, turn, zero, size):
            return row, NEEDS_ROOM
        _describe_errors(job, turn, size)
        reason = _list_alternatives(draw, tables, job, turn, size) if job.nbest > 1 else DONE
        if reason != DONE:
            return row, reason
    return len(job.references.keys), DONE


@inline
def read_turn(job: Job, row: int) -> Utterance:
    references, speller, scratch = job.references, job.speller, job.scratch
    data, offsets, context = references.texts.data, references.texts.offsets, references.context
    size = split_words(speller.letters, data, offsets[row], offsets[row + 1], scratch.words, 0)
    signature = np.uint64(0)
    for place in range(size):
        scratch.rows[place] = find(speller.rows, scratch.words.ids[place])
        signature += np.uint64(mix(scratch.words.ids[place], place))
    return Utterance(
        Said(data, offsets[row], offsets[row + 1], scratch.words, scratch.rows, size),
        row,
        np.int64(signature),
        mix(references.keys[row], signature),  # Texts that share an id do not share their luck.
        references.runs[row],
        context[row, DIALOGUE],
        context[row, SPEAKER],
        context[row, CONDITION],
        context[row, TASK],
        context[row, QUESTION],
    )


@subroutine
def _call(
    draw: Compiled,
    tables: Any,
    turn: Utterance,
    start: int,
    stop: int,
    key: int,
    odds: float,
    hearing: Hearing,
    size: int,
) -> int:
    """So that `draw` is compiled into the loop only once."""
    return draw(tables, turn, start, stop, key, odds, hearing, size)


@inline
def _list_alternatives(draw: Compiled, tables: Any, job: Job, turn: Utterance, size: int) -> int:
    """Write the entries under a top one of `size` words."""
    said, lists, draft, key = turn.said, job.lists, job.scratch.draft, mix(turn.key, LISTING)
    for place in range(size):
        draft.ids[place] = _word_id(job, said, place)
    draft.changes[0, LAST], draft.signatures[0] = size, job.out.error_features[turn.row, SIGNATURE]
    errors = schedule_rescues(lists, said, draft, size, key)
    rank, known, attempt, respelled = np.int64(1), np.int64(1), 0, False
    while rank < job.nbest and attempt < _ATTEMPTS:
        luck, count = mix(mix(key, -rank), attempt), known
        rescues = 0 if attempt else draft.due[rank]
        # A shape gets several attempts, or the easy ones would come too often.
        shape_key = mix(mix(key, -rank), -1 - (attempt + 2) // 3)
        old, edits, rival = draw_shape(lists, rank, rescues, errors, size, shape_key)
        repeats = rescues + edits == 0 and old < 2
        for at in range(rescues):
            add_rescue(draft, count, rank, at)
            count += 1
        for at in range(edits):
            start = add_edit(
                lists, said, draft, count, rank, errors, rival and not at, mix(luck, at)
            )
            if start < 0:
                repeats |= is_respelling(draft, count) and not respelled
                respelled |= is_respelling(draft, count)
                count += 1
                continue
            stop, first = (
                min(start + 1 + attempt // 6, said.size + 1),
                draft.changes[count - 1, LAST],
            )
            again, odds = mix(luck, -1 - at), _REHEARING_ODDS
            last = _call(draw, tables, turn, start, stop, again, odds, draft.hearing, first)
            if last < 0:
                return lacking(last)
            count += add_rehearing(lists, said, draft, count, start, stop, last)
        first, last = draft.changes[count - 1, LAST], compose(draft, known, count, old, ~luck)
        draft.signatures[rank], attempt = _signature(job, said, first, last), attempt + 1
        if repeats or _is_new(draft.signatures, rank):
            if not _write(job, turn, first, last):
                return NEEDS_ROOM
            rank, known, attempt = rank + 1, count, 0
    return DONE


@inline
def _is_new(signatures: np.ndarray, rank: int) -> bool:
    new = True
    for earlier in range(rank):
        new &= signatures[earlier] != signatures[rank]
    return new


@inline
def _word_id(job: Job, said: Said, place: int) -> int:
    hearing = job.scratch.draft.hearing
    word = hearing.words[place]
    return said.words.ids[hearing.origins[place]] if word == KEPT else job.speller.ids[word]


@inline
def _signature(job: Job, said: Said, first: int, last: int) -> np.int64:
    signature = np.uint64(0)
    for place in range(first, last):
        signature += np.uint64(mix(_word_id(job, said, place), place - first))
    return np.int64(signature)


@inline
def _write(job: Job, turn: Utterance, first: int, last: int) -> bool:
    """Add an entry to the turn's list. False if there is too little room."""
    data, offsets, entry = job.out.texts.data, job.out.texts.offsets, job.out.offsets[turn.row + 1]
    if offsets[entry] + room_to_spell(turn.said, last - first) > len(data):
        return False
    hearing = job.scratch.draft.hearing
    offsets[entry + 1] = spell(job.speller, turn.said, hearing, first, last, data, offsets[entry])
    job.out.offsets[turn.row + 1] += 1
    return True


@inline
def _describe_errors(job: Job, turn: Utterance, size: int) -> None:
    hearing, features = job.scratch.draft.hearing, job.out.error_features
    edits = changed = expected = 0
    for place in range(size):
        if hearing.words[place] == KEPT:
            edits += max(changed, hearing.origins[place] - expected)
            changed, expected = 0, hearing.origins[place] + 1
        else:
            changed += 1
    edits += max(changed, turn.said.size - expected)
    signature = _signature(job, turn.said, np.int64(0), size)
    features[turn.row, SIGNATURE], features[turn.row, LENGTH] = signature, size
    features[turn.row, EDITS] = 0 if signature == turn.signature else edits
