"""What an error might be heard as: some phrases from the record and from general language."""

from typing import NamedTuple

import numpy as np

from mishear.channels.contextual.shortlists import (
    FOLLOWING,
    PRECEDING,
    Search,
    Shortlists,
    block_for,
    expect_block,
    find_list,
    no_scores,
    take_best,
    usual_key,
    weigh_block,
    weigh_list,
)
from mishear.channels.contextual.sound_keys import outline, sound_keys
from mishear.channels.contextual.sounds import SOUND_BYTES, WORD_BITS, word_of
from mishear.channels.contextual.tables import Knowledge, expect_pair
from mishear.channels.contextual.traits import TRAITS
from mishear.compiled.jit import inline, subroutine
from mishear.compiled.lanes import Lanes
from mishear.compiled.lookup import expect, prefetch
from mishear.compiled.random import fold, mix, uniform

UNSETTLED = -1
"""The word after an error that another error follows."""

_NO_WORD = -1
_RECALLED_HERE, _RECALLED, _BESIDE, _BY_SOUND = 2, 4, 3.0, 3.5
"""The draws from each source."""
_FROM_LOGS, _CHAINED, _LEAST_EFFORT = 0.7, 0.8, 0.3
_NEAR_SILENCE, _NEAR_BESIDE, _NEAR_BY_SOUND = 1, 5, 9
"""Each source's `Search.nearness`."""
_CLOSED, _OPEN = 0.02, 0.25
"""Between these values of `Record.openness`, general language comes in."""


class Error(NamedTuple):
    said: int
    """A phrase of the lexicon, or 0 for an insertion."""
    phones: int
    letters: int
    vowels: int
    number: int
    words: int
    """How many are heard."""
    heard_at: int
    left: int
    right: int
    """With `left`, the words heard on either side, as rows of the record."""
    anywhere: int
    here: int
    """With `anywhere`, its `confusion_keys`."""
    times: int
    """How often the record has it."""


class _Source(NamedTuple):
    """The logs or general language, and the draws that each way of searching it gets."""

    lists: Shortlists
    luck: int
    chained: int
    beside: int
    by_sound: int


@subroutine
def propose(known: Knowledge, error: Error, key: int) -> int:
    """Fill the scratch with distinct phrases, and return how many."""
    scratch, logged, general = known.scratch, known.record.lists, known.language.lists
    here, anywhere = find_list(logged, error.here), find_list(logged, error.anywhere)
    # A phrase that is often misheard mostly repeats its errors, and needs few new proposals.
    effort = max(_LEAST_EFFORT, min(1.0, 1.5 * (anywhere[1] + 1) / (error.times + 1)))
    openness = min(known.record.openness / _OPEN, 1.0) * (known.record.openness > _CLOSED)
    sources = (
        _source(logged, error, effort * _FROM_LOGS, mix(key, 0)),
        _source(general, error, effort * openness, mix(key, 1)),
    )
    keyed = error.phones if sources[0].by_sound + sources[1].by_sound else 0
    keys = sound_keys(scratch.phones, np.int64(0), keyed, error.words, scratch.keys)
    for source in sources:
        for at in range(keys if source.by_sound else 0):
            expect_block(source.lists, block_for(source.lists, scratch.keys[at], error.words))

    count, any_sound = 0, Search(np.int32(0), 0, _NO_WORD, key)
    for place, draws in ((here, _RECALLED_HERE), (anywhere, _RECALLED)):
        best = weigh_list(logged, place, any_sound, no_scores())
        count = _add_best(known, logged, error, best, min(draws, place[1]), count)
    sound = outline(scratch.phones, 0, error.phones)
    said = error.said if error.words == 1 else _NO_WORD
    nearness = _NEAR_BESIDE if error.said else _NEAR_SILENCE
    for lists, luck, chained, beside, by_sound in sources:
        for draw in range(chained):
            count = _add(known, error, _chain(known, lists, error, mix(luck, 3 + draw)), count)
        if beside:
            best = _weigh_beside(lists, error, Search(sound, nearness, said, luck))
            count = _add_best(known, lists, error, best, beside, count)
        if by_sound:
            search = Search(sound, _NEAR_BY_SOUND, said, luck)
            best = _weigh_alike(lists, scratch.keys, keys, error.words, search)
            count = _add_best(known, lists, error, best, by_sound, count)
    return count


@inline
def _source(lists: Shortlists, error: Error, effort: float, luck: int) -> _Source:
    """An insertion has no sound, so its neighbours get those draws too."""
    beside = int(effort * (_BESIDE + _BY_SOUND * (error.said == 0)) + uniform(luck, 0))
    chained = int(beside * _CHAINED + uniform(luck, 1)) if error.words > 1 else 0
    keyed = (error.phones > 0) & (error.words < 3)
    if beside:
        expect(lists.places, fold(FOLLOWING, error.left))
        expect(lists.places, fold(PRECEDING, error.right))
    by_sound = int(effort * _BY_SOUND + uniform(luck, 2)) * keyed
    return _Source(lists, luck, chained, beside - chained, by_sound)


@inline
def _weigh_beside(lists: Shortlists, error: Error, search: Search) -> Lanes:
    """The phrases that are usual in errors, and for one word those that fit a neighbour."""
    keys = (
        usual_key(error.said == 0, error.words),
        fold(FOLLOWING, error.left),
        fold(PRECEDING, error.right),
    )
    best = no_scores()
    for at in range(3 if error.words == 1 else 1):
        best = weigh_list(lists, find_list(lists, keys[at]), search, best)
    return best


@inline
def _weigh_alike(
    lists: Shortlists, keys: np.ndarray, count: int, words: int, search: Search
) -> Lanes:
    best = no_scores()
    for at in range(count):
        best = weigh_block(lists, block_for(lists, keys[at], words), keys[at], search, best)
    return best


@subroutine
def _chain(known: Knowledge, lists: Shortlists, error: Error, key: int) -> int:
    """Cut the sound in pieces, and find for each a word that is like it or fits its neighbour."""
    scratch, phrase, done = known.scratch, 0, 0
    backwards = error.right != UNSETTLED and key < 0
    neighbour = error.right if backwards else error.left
    for piece in range(error.words):
        share = (error.phones - done) / (error.words - piece)
        length = share if piece == error.words - 1 else share * (0.4 + 1.2 * uniform(key, piece))
        start, stop = done, done + int(length + 0.5)
        done = stop
        if backwards:
            start, stop = error.phones - stop, error.phones - start
        search = Search(
            outline(scratch.phones, start, stop), _NEAR_BESIDE, _NO_WORD, key >> 10 * piece
        )
        place = find_list(lists, fold(PRECEDING if backwards else FOLLOWING, neighbour))
        if place[1] and (start == stop or uniform(key, 4 + piece) > (0.3 if piece else 0.6)):
            best = weigh_list(lists, place, search, no_scores())
        else:
            keys = sound_keys(scratch.phones, start, stop, 1, scratch.piece_keys)
            best = _weigh_alike(lists, scratch.piece_keys, keys, 1, search)
        neighbour, _ = take_best(lists, best, 1)
        if not neighbour:
            return 0
        phrase |= neighbour << WORD_BITS * (error.words - 1 - piece if backwards else piece)
    return phrase


@inline
def _add_best(
    known: Knowledge, lists: Shortlists, error: Error, best: Lanes, draws: int, count: int
) -> int:
    for _ in range(draws):
        phrase, best = take_best(lists, best, error.words)
        count = _add(known, error, phrase, count)
    return count


@inline
def _add(known: Knowledge, error: Error, phrase: int, count: int) -> int:
    """Unless it is 0 or there already. Starts to fetch what describing it will read."""
    proposals, places, key = (
        known.scratch.proposals,
        known.scratch.places,
        mix(error.anywhere, phrase),
    )
    place = places[key & len(places) - 1]
    new = (phrase != 0) & ((place >= count) | (proposals[place] != phrase))
    proposals[np.uint64(count)] = phrase
    places[key & len(places) - 1] = count if new else place
    first = word_of(phrase, 0)
    expect(known.record.confusions, key)
    expect_pair(known, error.left, first)
    expect_pair(known, word_of(phrase, error.words - 1), error.right)
    prefetch(known.sounds, first * SOUND_BYTES)
    prefetch(known.record.traits, first * TRAITS)
    return count + new
