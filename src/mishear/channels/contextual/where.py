"""Where errors fall: the features of a step, from which a network gives the odds of each move."""

from typing import Any, NamedTuple

import numpy as np

from mishear.channels.contextual.move_odds import LOG_COUNT, move_keys
from mishear.channels.contextual.moves import (
    DELETE,
    KEEP,
    KIND_OF,
    KINDS,
    LINKS,
    MOVES,
    state_after,
    words_said,
)
from mishear.channels.contextual.network import Network, rough_log, untrained
from mishear.channels.contextual.tables import Knowledge, expect_pair, gains, in_record
from mishear.channels.contextual.traits import (
    ALONE,
    BACKOFF,
    DECLARED,
    ERROR_ODDS,
    NUMBER,
    PHONES,
    TRAITS,
    trait,
)
from mishear.compiled.compact import expect_value
from mishear.compiled.jit import inline, subroutine
from mishear.compiled.lanes import item, lanes, signed_bytes, store
from mishear.compiled.lookup import expect, find, prefetch
from mishear.language.general import START_ROW, STEPS_PER_NAT, find_gain, pair_key
from mishear.text.tokens import Words

FEATURES = 70
ONE, RECORD_ODDS, DICTATED, SETTING, BURST = 0, 1, 66, 68, 69
"""Features that learning reads or fills in."""
DICTATED_DIGIT = 2
_LOGS = slice(1, 42)
_NATS_PER_UNIT = 3
"""So that the prior's hidden units are about 1 in size."""


class History(NamedTuple):
    place: int = 0
    last: int = KEEP
    earlier: int = KEEP
    run: int = 0
    """Errors since a word was last heard right."""
    errors: int = 0
    calm: int = 0
    """Words heard right since the last error."""
    left: int = START_ROW
    """The last word that was not dropped."""


@inline
def advance(known: Knowledge, history: History, move: int, length: int) -> History:
    place = history.place + length * words_said(LINKS[move])
    left = (
        history.left if KIND_OF[move] == DELETE else in_record(known, known.scratch.said[place - 1])
    )
    if move == KEEP:
        return History(place, move, history.last, 0, history.errors, history.calm + 1, left)
    return History(place, move, history.last, history.run + 1, history.errors + 1, 0, left)


def prior() -> Network:
    """Before any logs: each move has the odds that the record gives it."""
    network, kinds = untrained(FEATURES, _LOGS, MOVES, linear=KINDS + 1), np.arange(KINDS)
    network.scales[RECORD_ODDS + LOG_COUNT] *= 8  # A sum over all the contexts.
    network.hidden[ONE, ONE] = 1
    network.hidden[RECORD_ODDS + kinds, RECORD_ODDS + kinds] = 1 / STEPS_PER_NAT / _NATS_PER_UNIT
    network.hidden[[SETTING, BURST], RECORD_ODDS] = 1 / _NATS_PER_UNIT
    network.hidden[ONE, RECORD_ODDS + kinds] = 2 / _NATS_PER_UNIT
    network.output[np.arange(MOVES), RECORD_ODDS + KIND_OF] = _NATS_PER_UNIT
    network.output[:, ONE] = -2, 0, 0, 0, 0, -2, 0, -2, -4, -4, -4, -6
    return network


@inline
def expect_step(known: Knowledge, place: int) -> None:
    """Start fetching what a step will look up if all before it is heard right."""
    before, word, after, beyond = _around(known, place)
    for key in move_keys(0, before, word, after):
        expect(known.record.moves, key)
    expect_pair(known, word, after)
    expect_pair(known, before, after)
    expect_value(known.language.ngrams.pairs, pair_key(before, beyond))
    prefetch(known.record.traits, after * TRAITS)


@inline
def _around(known: Knowledge, place: int) -> tuple[int, int, int, int]:
    said = known.scratch.said
    return (
        in_record(known, said[place - 1]),
        in_record(known, item(said, place)),
        in_record(known, item(said, place + 1)),
        in_record(known, item(said, place + 2)),
    )


@subroutine
def describe_step(known: Knowledge, words: Words, first: int, size: int, history: History) -> None:
    """Fill all the features but the last two."""
    traits, place, left = known.record.traits, history.place, history.left
    before, word, after, beyond = _around(known, place)
    remaining, at, state = size - place, first + place, state_after(history.last)
    number, pairs = trait(traits, word, NUMBER), known.language.ngrams.pairs
    ids, plain = words.ids, (remaining > 0) & (number == 0)  # "Twenty twenty" is no stutter.
    fits, leads = gains(known, left, word), gains(known, word, after)
    bridges = gains(known, left, after)
    logs = (
        fits.general,
        fits.logged,
        fits.log_count,
        leads.general,
        leads.logged,
        bridges.general,
        bridges.logged,
        bridges.log_count,
        find_gain(pairs, pair_key(left, beyond), trait(traits, left, BACKOFF))[0],
        trait(traits, after, ALONE),
        trait(traits, after, ERROR_ODDS),
        rough_log(place),
        rough_log(remaining),
        rough_log(size),
        rough_log(min(history.run, 8)),
    )
    own = (
        lanes(traits, TRAITS * word, DECLARED),  # The first two are logarithms too.
        trait(traits, word, DECLARED),
        min(item(words.stops, at) - item(words.starts, at), 16) if remaining else 0,
        trait(traits, after, PHONES),
        number * (trait(traits, before, NUMBER) + trait(traits, after, NUMBER)),
    )
    form = (
        place == 0,
        remaining == 0,
        remaining == 1,
        _repeats(ids, at, 1, plain & (remaining > 1)),
        _repeats(ids, at, -1, plain & (place > 0)),
        _repeats(ids, at, 2, plain & (remaining > 2))
        | _repeats(ids, at, 3, plain & (remaining > 3)),
        _repeats(ids, at, -2, plain & (place > 1)),
    )
    past = (
        state == 1,
        state == 2,
        state == 3,
        history.earlier != KEEP,
        item(KIND_OF, history.earlier) == DELETE,
        item(KIND_OF, history.last) > 3,
        np.float32(min(history.errors, place + 3)) / np.float32(place + 3),
        item(known.scratch.dictated, place) * (1 + number),
        np.float32(min(history.errors, 1)) / np.float32(1 + history.calm),
    )
    record = _describe_record(known, state, before, word, after)
    store(known.scratch.features, 0, record + logs + own + form + past)


@inline
def _repeats(ids: np.ndarray, at: int, distance: int, possible: bool) -> bool:
    return possible & (item(ids, at * possible) == item(ids, (at + distance) * possible))


@inline
def _describe_record(known: Knowledge, state: int, before: int, word: int, after: int) -> Any:
    """The first 25 features: what happened to this word before, in ever narrower contexts."""
    keys, moves = move_keys(state, before, word, after), known.record.moves
    alone, here = max(find(moves, keys[0]), 0), max(find(moves, keys[1]), 0)
    left, right = max(find(moves, keys[2]), 0), max(find(moves, keys[3]), 0)
    both = max(find(moves, keys[4]), 0)
    sides = (signed_bytes(left) + signed_bytes(right)) * 0.5
    wide = lanes(known.record.usual, 0, 8) + signed_bytes(alone)
    narrow = wide + signed_bytes(here) + sides + signed_bytes(both)
    overall = 1, narrow, wide
    return overall + _evidence(here) + _evidence(left) + _evidence(right) + _evidence(both)


@inline
def _evidence(packed: int) -> tuple[np.int8, np.int8]:
    """What a context adds to the log-odds of an error, and its log count."""
    return np.int8(packed), np.int8(packed >> 8 * LOG_COUNT)
