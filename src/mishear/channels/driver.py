"""The one loop behind every call: split a text, let a channel draw, list variants, and spell.

A channel supplies one compiled function:

    draw(tables, turn, start, stop, key, odds, hearing, size) -> size

It appends to `hearing`, from `size` on, what the positions `start` to `stop` of the turn become.
Position `turn.said.size` is the end of the utterance, where words can be inserted. `odds`
multiplies the odds of each error, and 0 means none. It appends at most `most_words(stop - start)`
words. If it lacks sound-alikes for a word, it returns `lacking(position)`, and is called again.
"""

from typing import Any, NamedTuple

import numpy as np

from mishear.channels.batch import Hypotheses, References
from mishear.compiled.jit import Compiled, inline, subroutine
from mishear.compiled.lookup import find
from mishear.compiled.random import mix, uniform
from mishear.confidence.cells import EDITS, LENGTH, SIGNATURE
from mishear.corpus.keys import CONDITION, DIALOGUE, HEARING, LISTING, QUESTION, SPEAKER, TASK
from mishear.text.spelling import KEPT, Hearing, Said, Speller, room_to_spell, spell
from mishear.text.tokens import MAX_WORDS, Words, room_for_words, split_words

DONE, NEEDS_ROOM, TOO_LONG = -1, -2, -3
"""Why the loop stopped. Any other reason is the position of a word that lacks sound-alikes."""

_ATTEMPTS = 12  # For each entry of an n-best list.
_VARIANT_ODDS = 1000.0


class Utterance(NamedTuple):
    said: Said
    signature: np.int64
    key: int
    run: int
    dialogue: int
    speaker: int
    condition: int
    task: int
    question: int


class Lattice(NamedTuple):
    """How much of the truth an n-best list can reach."""

    whole: float = 0.15
    """The chance that a misheard turn's own words are among its first few alternatives."""
    part: float = 0.4
    """Otherwise, the chance that an alternative can put any one error right."""


class Scratch(NamedTuple):
    words: Words
    rows: np.ndarray
    hearing: Hearing
    entries: np.ndarray
    """For each entry of the list: where it starts in `hearing`, and its signature."""


class Job(NamedTuple):
    speller: Speller
    batch: References
    nbest: int
    lattice: Lattice
    scratch: Scratch
    out: Hypotheses


def room_to_work(longest_text: int, nbest: int) -> Scratch:
    words = room_for_words(longest_text)
    size = min(len(words.ids), MAX_WORDS + 1)
    hearing = Hearing(*np.empty((2, (nbest + 2) * most_words(size)), np.int32))
    return Scratch(words, np.empty_like(words.ids), hearing, np.zeros((nbest + 2, 2), np.int64))


@inline
def most_words(positions: int) -> int:
    return 4 * positions + 64


@inline
def lacking(position: int) -> int:
    return -1 - position


@inline
def emit(hearing: Hearing, size: int, word: int, origin: int) -> int:
    hearing.words[size] = word
    hearing.origins[size] = origin
    return size + 1


@inline
def hear_rows(draw: Compiled, tables: Any, job: Job, odds: float, first: int) -> tuple[int, int]:
    """Hear the batch from the row `first`. Returns the row at which it stopped, and why."""
    batch, out, hearing, entries = job.batch, job.out, job.scratch.hearing, job.scratch.entries
    for row in range(first, len(batch.keys)):
        turn = _read_turn(job.speller, batch, row, job.scratch)
        said = turn.said
        if said.size > MAX_WORDS:
            return row, TOO_LONG
        listed = 0
        for attempt in range(1 + _ATTEMPTS * (job.nbest - 1)):
            size = entries[listed, 0]
            key, parent, start, stop, chance = mix(turn.key, HEARING), 0, 0, said.size + 1, odds
            if attempt:
                key = mix(mix(turn.key, LISTING), attempt)
                parent, start, stop, chance = _choose_variant(job, turn, listed, attempt, key)
                size = _splice(hearing, entries[parent, 0], entries[parent + 1, 0], 0, start, size)
            size = draw(tables, turn, start, stop, key, chance, hearing, size)
            if size < 0:
                return row, -1 - size
            if attempt:
                first_word, last_word = entries[parent, 0], entries[parent + 1, 0]
                size = _splice(hearing, first_word, last_word, stop, said.size + 1, size)
            if _is_new(job.speller, said, hearing, entries, listed, size):
                listed += 1
                entries[listed, 0] = size
                if listed == job.nbest:
                    break
        if not _write_list(job.speller, turn, hearing, entries, listed, out, row):
            return row, NEEDS_ROOM
    return len(batch.keys), DONE


@inline
def _read_turn(speller: Speller, batch: References, row: int, scratch: Scratch) -> Utterance:
    data, start, stop = batch.texts.data, batch.texts.offsets[row], batch.texts.offsets[row + 1]
    size = split_words(speller.letters, data, start, stop, scratch.words, 0)
    signature = np.uint64(0)
    for place in range(size):
        scratch.rows[place] = find(speller.rows, scratch.words.ids[place])
        signature += np.uint64(mix(scratch.words.ids[place], place))
    return Utterance(
        Said(data, start, stop, scratch.words, scratch.rows, size),
        np.int64(signature),
        mix(batch.keys[row], signature),  # So that texts which share an id do not share their luck.
        batch.runs[row],
        batch.context[row, DIALOGUE],
        batch.context[row, SPEAKER],
        batch.context[row, CONDITION],
        batch.context[row, TASK],
        batch.context[row, QUESTION],
    )


@subroutine
def _choose_variant(
    job: Job, turn: Utterance, listed: int, attempt: int, key: int
) -> tuple[int, int, int, float]:
    """An entry to vary, the positions to hear again, and at what odds.

    Like a recogniser's lattice, a turn holds the right word at some positions and not at others.
    """
    size, hearing, entries = turn.said.size, job.scratch.hearing, job.scratch.entries
    lattice = mix(turn.key, LISTING)
    if uniform(lattice, -1) < job.lattice.whole and uniform(key, -1) < 0.4:
        return 0, 0, size + 1, 0.0
    parent = int(listed * uniform(key, -2) ** 2)
    start = int((size + 1) * uniform(key, -3))
    if uniform(key, -4) < 0.5:
        first, last = entries[parent, 0], entries[parent + 1, 0]
        wrong = _next_error(hearing, first, last, start, size)
        if wrong > size:
            wrong = _next_error(hearing, first, last, 0, size)
        if wrong <= size and uniform(lattice, -2 - wrong) < job.lattice.part:
            return parent, wrong, wrong + 1, 0.0
    width = 1 + (attempt > 4 * listed)
    return parent, start, min(start + width, size + 1), _VARIANT_ODDS


@inline
def _next_error(hearing: Hearing, first: int, last: int, start: int, size: int) -> int:
    """The first position from `start` that is not simply kept; past `size` if there is none."""
    expected = start
    for place in range(first, last):
        if hearing.origins[place] >= start:
            if hearing.words[place] != KEPT or hearing.origins[place] != expected:
                return expected
            expected += 1
    return expected if expected < size else size + 1


@inline
def _splice(hearing: Hearing, first: int, last: int, start: int, stop: int, size: int) -> int:
    """Append the words of an earlier entry that come from the positions `start` to `stop`."""
    for place in range(first, last):
        if start <= hearing.origins[place] < stop:
            size = emit(hearing, size, hearing.words[place], hearing.origins[place])
    return size


@inline
def _is_new(
    speller: Speller, said: Said, hearing: Hearing, entries: np.ndarray, listed: int, size: int
) -> bool:
    """Note the signature of the entry that ends at `size`, and tell whether to list it."""
    first, signature = entries[listed, 0], np.uint64(0)
    for place in range(first, size):
        word = hearing.words[place]
        known = said.words.ids[hearing.origins[place]] if word == KEPT else speller.ids[word]
        signature += np.uint64(mix(known, place - first))
    entries[listed, 1] = np.int64(signature)
    new = size - first <= most_words(said.size + 1)
    for entry in range(listed):
        new &= entries[entry, 1] != entries[listed, 1]
    return new


@inline
def _write_list(
    speller: Speller,
    turn: Utterance,
    hearing: Hearing,
    entries: np.ndarray,
    listed: int,
    out: Hypotheses,
    row: int,
) -> bool:
    written, data, offsets = out.offsets[row], out.texts.data, out.texts.offsets
    for entry in range(listed):
        first, last, at = entries[entry, 0], entries[entry + 1, 0], offsets[written + entry]
        if at + room_to_spell(turn.said, last - first) > len(data):
            return False
        offsets[written + entry + 1] = spell(speller, turn.said, hearing, first, last, data, at)
    out.offsets[row + 1] = written + listed

    edits = changed = expected = 0
    for place in range(entries[1, 0]):
        if hearing.words[place] == KEPT:
            edits += max(changed, hearing.origins[place] - expected)
            changed, expected = 0, hearing.origins[place] + 1
        else:
            changed += 1
    edits += max(changed, turn.said.size - expected)
    out.error_features[row, SIGNATURE], out.error_features[row, LENGTH] = (
        entries[0, 1],
        entries[1, 0],
    )
    out.error_features[row, EDITS] = 0 if entries[0, 1] == turn.signature else edits
    return True
