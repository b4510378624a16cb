"""What an error might be heard as: some phrases from the record and from general language."""

from typing import NamedTuple

import numpy as np

from mishear.channels.contextual.shortlists import (
    FOLLOWING,
    LONGEST_LIST,
    PRECEDING,
    Shortlists,
    expect_list,
    gather,
    outline,
    sound_keys,
    usual_key,
)
from mishear.channels.contextual.sounds import WORD_BITS
from mishear.channels.contextual.tables import MOST_PROPOSALS, Knowledge
from mishear.compiled.jit import inline, subroutine
from mishear.compiled.lookup import expect, find
from mishear.compiled.random import mix, pick, uniform

UNSETTLED = -1
"""The word after an error that another error follows."""

_ANY_SOUND, _NEAR = np.exp(-np.outer([0, 0.28], np.arange(65))).astype(np.float32)
"""A phrase's weight, by the bits in which its outline differs from the speech's."""
_RECALLED_HERE, _RECALLED, _BY_SOUND, _USUAL, _BESIDE = 2, 4, 6, 1.5, 3
"""The draws from each source."""
_FROM_LOGS = 0.7
_CLOSED, _OPEN = 0.02, 0.25
"""Between these values of `Record.openness`, general language comes in."""
_PER_SOUND_KEY = 16


class Error(NamedTuple):
    said: int
    """A phrase of the lexicon, or 0 for an insertion."""
    phones: int
    letters: int
    words: int
    """How many are heard."""
    heard_at: int
    left: int
    right: int
    """With `left`, the words heard on either side, as rows of the record."""
    anywhere: int
    here: int
    """With `anywhere`, its `confusion_keys`."""


@subroutine
def propose(known: Knowledge, error: Error, key: int) -> int:
    """Fill the scratch with distinct phrases, and return how many."""
    scratch, record, count = known.scratch, known.record, 0
    for recalled, draws in ((error.here, _RECALLED_HERE), (error.anywhere, _RECALLED)):
        size = gather(record.lists, recalled, LONGEST_LIST, 0, 0, _ANY_SOUND, scratch.pool, 0)
        count = _draw(known, record.lists, size, draws, uniform(key, -draws), count)
    # A phrase that is often misheard mostly repeats its errors, and needs few new proposals.
    times = max(find(record.confusions, error.anywhere), 0)
    effort = max(0.3, min(1.0, 1.5 * (size + 1) / (times + 1)))
    general = min(record.openness / _OPEN, 1.0) * (record.openness > _CLOSED)
    count = _invent(known, record.lists, error, effort * _FROM_LOGS, mix(key, 2), count)
    if general > 0:
        count = _invent(known, known.language.lists, error, effort * general, mix(key, 3), count)
    return count


@subroutine
def _invent(
    known: Knowledge, lists: Shortlists, error: Error, effort: float, key: int, count: int
) -> int:
    """Phrases that sound like the speech, that are usual in errors, and that fit a neighbour."""
    words, sound = error.words, outline(known.scratch.phones, 0, error.phones)
    usual = usual_key(int(error.said == 0), words)
    neighbours = mix(FOLLOWING, error.left), mix(PRECEDING, error.right)
    for listed in (usual, neighbours[0], neighbours[1]):
        expect(lists.places, listed)
    draws = _round(effort * _BY_SOUND, key, 0)
    if draws > 0:
        size = _gather_alike(known, lists, error.said, 0, error.phones, words)
        count = _draw(known, lists, size, draws, uniform(key, 1), count)
    draws = _round(effort * _USUAL, key, 2)
    if draws > 0:
        size = _gather_near(known, lists, usual, error.said, sound)
        count = _draw(known, lists, size, draws, uniform(key, 3), count)
    sides = 1 + (error.right != UNSETTLED)
    for side in range(sides):
        draws = _round(effort * _BESIDE / sides, key, 4 + side)
        if words == 1 and draws > 0:
            size = _gather_near(known, lists, neighbours[side], error.said, sound)
            count = _draw(known, lists, size, draws, uniform(key, 6 + side), count)
        for draw in range(draws if words > 1 else 0):
            phrase = _chain(known, lists, error, side, mix(key, 8 + 2 * draw + side))
            count = _add(known, phrase, count)
    return count


@inline
def _gather_near(known: Knowledge, lists: Shortlists, key: int, said: int, sound: int) -> int:
    return gather(lists, key, LONGEST_LIST, said, sound, _NEAR, known.scratch.pool, 0)


@subroutine
def _chain(known: Knowledge, lists: Shortlists, error: Error, backwards: int, key: int) -> int:
    """Cut the sound in pieces, and find for each a word that is like it or fits its neighbour."""
    scratch, phrase, done = known.scratch, 0, 0
    neighbour = error.right if backwards else error.left
    for piece in range(error.words):
        share = (error.phones - done) / (error.words - piece)
        length = share if piece == error.words - 1 else share * (0.4 + 1.2 * uniform(key, piece))
        start, stop = done, done + int(length + 0.5)
        done = stop
        if backwards:
            start, stop = error.phones - stop, error.phones - start
        size = 0
        if uniform(key, 4 + piece) > (0.3 if piece else 0.6):
            sound = outline(scratch.phones, start, stop)
            beside = mix(PRECEDING if backwards else FOLLOWING, neighbour)
            size = _gather_near(known, lists, beside, 0, sound)
        size = size or _gather_alike(known, lists, 0, start, stop, 1)
        if not size:
            return 0
        neighbour = _pick(known, lists, size, uniform(key, 8 + piece))
        phrase |= neighbour << WORD_BITS * (error.words - 1 - piece if backwards else piece)
    return phrase


@subroutine
def _gather_alike(
    known: Knowledge, lists: Shortlists, said: int, start: int, stop: int, words: int
) -> int:
    scratch, size = known.scratch, 0
    keys = sound_keys(scratch.phones, start, stop, words, scratch.keys) if words < 3 else 0
    for at in range(keys):
        expect(lists.places, scratch.keys[at])
    sound = outline(scratch.phones, start, stop)
    for at in range(keys):
        expect_list(lists, scratch.keys[at])
    for at in range(keys):
        size = gather(
            lists,
            scratch.keys[at],
            _PER_SOUND_KEY,
            said,
            sound,
            _NEAR,
            scratch.pool,
            size,
        )
    return size


@inline
def _round(draws: float, key: int, counter: int) -> int:
    return int(draws + uniform(key, counter))


@inline
def _pick(known: Knowledge, lists: Shortlists, size: int, chance: float) -> int:
    pool = known.scratch.pool
    return lists.phrases[pool.rows[pick(pool.sums, 0, size, chance)]]


@subroutine
def _draw(
    known: Knowledge, lists: Shortlists, size: int, draws: int, chance: float, count: int
) -> int:
    """Evenly spaced draws from the pool, so that few of them repeat."""
    for draw in range(draws if size else 0):
        count = _add(known, _pick(known, lists, size, (draw + chance) / draws), count)
    return count


@inline
def _add(known: Knowledge, phrase: int, count: int) -> int:
    proposals, new = known.scratch.proposals, phrase != 0 and count < MOST_PROPOSALS
    for at in range(count):
        new &= proposals[at] != phrase
    if new:
        proposals[count] = phrase
    return count + new
