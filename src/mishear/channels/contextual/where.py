"""Where errors fall: the features of a step, from which a network gives the odds of each move."""

from typing import NamedTuple

import numpy as np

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
from mishear.channels.contextual.network import Network, log2, untrained
from mishear.channels.contextual.record import (
    ALONE,
    DECLARED,
    ERROR_ODDS,
    HISSES,
    KNOWN,
    LOG_HEARD,
    NUMBER,
    OPENS,
    PHONES,
    VOWELS,
    count_of,
    logged_gain,
    move_keys,
)
from mishear.channels.contextual.tables import Knowledge, expect_pair, in_record
from mishear.compiled.jit import inline, subroutine
from mishear.compiled.lookup import expect, find, prefetch
from mishear.compiled.random import mix
from mishear.compiled.vectors import store
from mishear.language.general import START_ROW, gain_after
from mishear.text.tokens import Words

FEATURES = 66
ONE, RECORD_ODDS, DICTATED, SETTING, BURST = 0, 1, 63, 64, 65
"""Features that learning reads or fills in."""
_TRUST = (4.0, 6.0, 5.0, 5.0, 4.0)
"""For each of `move_keys`, the count at which it is believed as much as the wider one."""
_BITS = np.log(2.0)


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
    network = untrained(FEATURES, MOVES)
    network.hidden[np.arange(KINDS + 1), np.arange(KINDS + 1)] = 1
    network.output[np.arange(MOVES), RECORD_ODDS + KIND_OF] = 4 * _BITS
    network.output[:, ONE] = -3 * _BITS, 0, 0, 0, 0, -2, 0, -2, -4, -4, -4, -6
    network.hidden[[SETTING, BURST], RECORD_ODDS] = 1 / (4 * _BITS)
    return network


@inline
def expect_step(known: Knowledge, place: int) -> None:
    """Start fetching what a step will look up if all before it is heard right."""
    said = known.scratch.said
    before, word = in_record(known, said[place - 1]), in_record(known, said[place])
    after = in_record(known, said[place + 1])
    for key in move_keys(0, before, word, after):
        expect(known.record.moves, key)
    expect_pair(known, word, after)
    expect_pair(known, before, after)
    expect(known.language.ngrams.pairs, mix(before, said[place + 2]))
    prefetch(known.record.traits, after * known.record.traits.shape[1])


@subroutine
def describe_step(known: Knowledge, words: Words, first: int, size: int, history: History) -> None:
    """Fill all the features but the last two. Each is scaled to be about 1 in size."""
    said, traits, out = known.scratch.said, known.record.traits, known.scratch.features
    place, left = history.place, history.left
    before, word = in_record(known, said[place - 1]), in_record(known, said[place])
    after = in_record(known, said[place + 1])
    remaining, at, state = size - place, first + place, state_after(history.last)
    _describe_record(known, state, before, word, after)

    fits, pair = logged_gain(known.record, left, word)
    leads, _ = logged_gain(known.record, word, after)
    bridges, bridge = logged_gain(known.record, left, after)
    language = (
        traits[word, ALONE] / 4 + 2,
        traits[after, ALONE] / 4 + 2,
        gain_after(known.language.ngrams, left, word) / 2,
        gain_after(known.language.ngrams, word, after) / 2,
        gain_after(known.language.ngrams, left, after) / 2,
        gain_after(known.language.ngrams, left, in_record(known, said[place + 2])) / 2,
        fits / 4,
        leads / 4,
        bridges / 4,
        pair / 4,
        bridge / 4,
        traits[word, LOG_HEARD] / 4 - 1,
        traits[after, ERROR_ODDS],
    )
    sound = (
        traits[word, PHONES] / 3 - 1,
        traits[word, VOWELS] - 1.0,
        traits[after, PHONES] / 3 - 1,
        min(words.stops[at] - words.starts[at], 16) / 4 - 1 if remaining else 0.0,
        traits[word, OPENS],
        traits[word, HISSES],
        1.0 - traits[word, KNOWN],
        traits[word, NUMBER],
        traits[word, NUMBER] * (traits[before, NUMBER] + traits[after, NUMBER]),
    )
    ids, plain = (
        words.ids,
        remaining > 0 and traits[word, NUMBER] == 0,
    )  # "Twenty twenty" is no stutter.
    form = (
        place == 0,
        remaining == 0,
        remaining == 1,
        log2(1 + place) / 2 - 1,
        log2(1 + remaining) / 2 - 1,
        log2(1 + size) / 2 - 1.5,
        _repeats(ids, at, 1, plain and remaining > 1),
        _repeats(ids, at, -1, plain and place > 0),
        _repeats(ids, at, 2, plain and remaining > 2)
        + _repeats(ids, at, 3, plain and remaining > 3),
        _repeats(ids, at, -2, plain and place > 1),
    )
    past = (
        state == 1,
        state == 2,
        state == 3,
        history.earlier != KEEP,
        KIND_OF[history.earlier] == DELETE,
        KIND_OF[history.last] > 3,
        log2(1 + min(history.run, 8)) / 2,
        3 * min(history.errors / (place + 3), 1.0),
        min(history.errors, 1) / (1 + history.calm),
    )
    out[DICTATED] = known.scratch.dictated[place] * (0.5 + 0.5 * traits[word, NUMBER])
    store(out, 22, language + sound + form + past)


@inline
def _repeats(ids: np.ndarray, at: int, distance: int, possible: bool) -> int:
    return 1 if possible and ids[at] == ids[at + distance] else 0


@inline
def _describe_record(known: Knowledge, state: int, before: int, word: int, after: int) -> None:
    """The first 22 features: what happened to this word before, in ever narrower contexts."""
    shares, out = known.scratch.shares, known.scratch.features
    keys = move_keys(state, before, word, after)
    for level in range(5):
        packed, total = max(find(known.record.moves, keys[level]), 0), np.float32(0)
        for kind in range(KINDS):
            total += count_of(packed, kind)
        trust = np.float32(_TRUST[level])
        scale = np.float32(1) / (total + trust)
        for kind in range(KINDS):
            wider = known.record.usual[kind] if level == 0 else shares[min(level - 1, 1), kind]
            if level == 4:
                wider = (shares[2, kind] + shares[3, kind]) * np.float32(0.5)
            shares[level, kind] = (count_of(packed, kind) + trust * wider) * scale
        odds = log2(np.float32(1.000001) / shares[level, KEEP] - np.float32(1)) / 4 + 0.75
        out[RECORD_ODDS if level == 4 else 7 + level] = odds
        out[11 + level] = log2(1 + total) / 4 - 0.5
    out[ONE] = 1
    narrow, wide = np.float32(1.000001) - shares[4, KEEP], np.float32(1.000001) - shares[0, KEEP]
    for kind in range(1, KINDS):
        out[RECORD_ODDS + kind] = log2(shares[4, kind] / narrow) / 4 + 0.75
        out[15 + kind] = log2(shares[0, kind] / wide) / 4 + 0.75
    out[21] = known.record.traits[word, DECLARED]
