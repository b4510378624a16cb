"""Errors that the logs never showed, each modelled on a real error that happened only once.

The real error lends its pattern: how like the said word it was spelled, how common a word it was,
and whether it made familiar pairs with its neighbours. Of a few sound-alikes and likely words, the
one that fits the pattern best is heard.
"""

from typing import NamedTuple

import numpy as np

from mishear.channels.contextual.features import band, word_at
from mishear.channels.contextual.likeness import read_letters, spelling_edits
from mishear.channels.contextual.pairs import Pairs, Word, expect_pair, familiarity, written_word
from mishear.channels.contextual.steps import INSERT, MERGE, SPLIT, Step
from mishear.channels.contextual.word_keys import (
    CLOSING,
    KNOWN_LENGTHS,
    OPENING,
    SKELETON,
    UNSEEN_LENGTHS,
    word_key,
)
from mishear.channels.driver import emit, lacking
from mishear.compiled.alias import AliasTables, draw_by_key
from mishear.compiled.jit import inline, subroutine
from mishear.compiled.lookup import Index, find
from mishear.compiled.random import mix, uniform
from mishear.compiled.strings import Strings
from mishear.text.spelling import Hearing, Said
from mishear.text.tokens import END

PATTERN = ("begins", "ends", "likeness", "length", "commonness", "follows", "precedes")
"""A row for each word written. It stands for the share `begins` to `ends` of the said letters."""
BEGINS, ENDS, LIKENESS, LENGTH, COMMONNESS, FOLLOWS, PRECEDES = range(len(PATTERN))

PATTERNS, SUCCESSORS, PREDECESSORS, USUAL = range(4)
"""The sorts of urn."""

PATTERN_LEVELS = 4
PROPOSALS = 16
_TOGETHER = 8  # Proposals are made in groups, so that they wait for memory together.
_SOUNDS_ALIKE = 0.3
_PATIENCE = 0.03  # With each proposal, a fit this much worse is good enough.


class Invention(NamedTuple):
    urns: AliasTables
    patterns: np.ndarray
    made: Index
    """The swaps that the logs showed."""
    spellings: Strings
    commonness: np.ndarray
    """Of each word that can be written; 0 if the logs never showed it."""


class Neighbours(NamedTuple):
    """One thread's sound-alikes, found as they are needed, and its scratch space."""

    known: Index
    rows: np.ndarray
    said: np.ndarray
    masks: np.ndarray
    candidates: np.ndarray


class _Wanted(NamedTuple):
    pattern: np.ndarray
    piece: np.ndarray
    """The said letters that the word stands for."""
    kind: int
    source: int
    alike: int
    """The source's row of sound-alikes."""
    echo: int
    """A word to propose first."""
    before: Word
    after: Word


@inline
def pattern_key(kind: int, letters: int, wrong: int, rarity: int, level: int) -> int:
    """Level 0 is the narrowest."""
    cues = wrong * (level < 1) + 2 * letters * (level < 2) + 32 * ((rarity + 1) // 2) * (level < 3)
    return mix(PATTERNS, kind + 8 * (level + PATTERN_LEVELS * cues))


@inline
def source_of(kind: int, place: int) -> tuple[int, int]:
    """The said words that an error is compared with. An insertion often echoes the last one."""
    first = max(place - 1, 0) if kind == INSERT else place
    return first, first + 1 + (kind == MERGE)


@inline
def error_key(source: int, target: int) -> int:
    return mix(~source, target)


@subroutine
def invent(
    tables: Invention,
    pairs: Pairs,
    near: Neighbours,
    said: Said,
    step: Step,
    key: int,
    hearing: Hearing,
    size: int,
) -> tuple[int, float]:
    """Append a new error to the hearing. Returns its size, or `lacking`, and the likeness."""
    first, last = source_of(step.kind, step.place)
    count, starts, stops = 0, said.words.starts, said.words.stops
    for at in range(first, min(last, said.size)):
        count = read_letters(said.data, starts[at], stops[at], near.said, count)
    row = -1
    for level in range(PATTERN_LEVELS):
        if row < 0:
            urn = pattern_key(step.kind, band(count), step.wrong, step.rarity, level)
            row = draw_by_key(tables.urns, urn, uniform(key, -1))
    row = max(row, 0)  # The first pattern is a plain one, for logs with no such error.

    if step.kind == MERGE and 2 * (stops[first] - starts[first]) < count:
        first += 1  # A merge sounds most like the longer of its words.
    source, before, likeness = word_at(said, first), step.before, 0.0
    echo = said.rows[first] if step.kind == INSERT and source != END else -1
    # Words are searched for by pronunciation unless they are new and their letters will do.
    searched = step.kind != INSERT and (said.rows[first] >= 0 or said.data[starts[first]] >= 0x80)
    while True:
        pattern, alike = tables.patterns[row], -1
        if searched and pattern[LIKENESS] > _SOUNDS_ALIKE and pattern[COMMONNESS]:
            alike = find(near.known, source)
            if alike < 0:
                return lacking(first), 0.0
        piece = near.said[int(pattern[BEGINS] * count + 0.5) : int(pattern[ENDS] * count + 0.5)]
        want = _Wanted(pattern, piece, step.kind, source, alike, echo, before, step.after)
        for at in range(len(piece)):
            near.masks[piece[at]] |= 1 << at
        word, reached = _best_fit(tables, pairs, near, want, mix(key, row))
        for letter in piece:
            near.masks[letter] = 0
        likeness += reached * (pattern[ENDS] - pattern[BEGINS])
        if word >= 0:
            size, before = emit(hearing, size, word, step.place), written_word(pairs, word)
        if pattern[ENDS] == 1:
            return size, likeness * (step.kind != INSERT)
        row += 1


@inline
def _best_fit(
    tables: Invention, pairs: Pairs, near: Neighbours, want: _Wanted, key: int
) -> tuple[int, float]:
    """A word, or -1, and its likeness. The dearer measures are skipped for a poor fit."""
    pattern, size, spellings = want.pattern, len(want.piece), tables.spellings
    best, least, reached = -1, np.inf, 0.0
    for attempt in range(PROPOSALS):
        if least < _PATIENCE * attempt:
            break
        if attempt % _TOGETHER == 0:
            _propose_group(tables, pairs, near, want, attempt, key)
        word = near.candidates[attempt]
        if word < 0 or word == best:
            continue
        heard, common = written_word(pairs, word), tables.commonness[word]
        if heard.id == want.source and want.kind != INSERT and want.kind != SPLIT:
            continue
        start, stop = spellings.offsets[word], spellings.offsets[word + 1]
        edits, length = spelling_edits(near.masks, size, spellings.data, start, stop)
        likeness = 1 - edits / max(length, size, 1)
        cost = 4 * _miss(likeness, pattern[LIKENESS]) + 0.04 * abs(length - size - pattern[LENGTH])
        cost += 0.3 * _miss(common, pattern[COMMONNESS])
        cost += 0.25 * ((common == 0) != (pattern[COMMONNESS] == 0))
        if cost >= least:
            continue
        cost += 0.3 * _miss(familiarity(pairs, want.before, heard), pattern[FOLLOWS])
        if pattern[ENDS] == 1:
            cost += 0.2 * _miss(familiarity(pairs, heard, want.after), pattern[PRECEDES])
        if cost < least and want.kind != INSERT:
            cost += 0.5 * (find(tables.made, error_key(want.source, heard.id)) >= 0)
        if cost < least:
            best, least, reached = word, cost, likeness
    return best, reached


@inline
def _propose_group(
    tables: Invention, pairs: Pairs, near: Neighbours, want: _Wanted, first: int, key: int
) -> None:
    for attempt in range(first, first + _TOGETHER):
        near.candidates[attempt] = _propose(tables, near, want, attempt, uniform(key, attempt))
    for attempt in range(first, first + _TOGETHER):
        heard = written_word(pairs, max(near.candidates[attempt], 0))
        if heard.weight:
            expect_pair(pairs, want.before, heard)
            expect_pair(pairs, heard, want.after)


@inline
def _miss(reached: float, wanted: float) -> float:
    """Falling short is easy and going over is hard, so going over costs less, to even them out."""
    return max(wanted - reached, 0.25 * (reached - wanted))


@inline
def _propose(
    tables: Invention, near: Neighbours, want: _Wanted, attempt: int, chance: float
) -> int:
    """The more alike the pattern, the more of the proposals are sound-alikes."""
    pattern = want.pattern
    if attempt == 0 and want.echo >= 0:
        return want.echo
    if want.alike >= 0 and attempt < PROPOSALS * min(0.7, pattern[LIKENESS]):
        return near.rows[want.alike, attempt if attempt < 3 else int(near.rows.shape[1] * chance)]
    turn, unseen = attempt & 3, pattern[COMMONNESS] == 0
    if pattern[LIKENESS] > 0.2 and (turn < 2 or unseen or (want.alike < 0 and attempt < 4)):
        which = int(4 * (chance * 1024 % 1))
        length = UNSEEN_LENGTHS[which] if unseen else KNOWN_LENGTHS[which]
        sort = (OPENING, CLOSING, SKELETON, OPENING)[turn]
        urn = word_key(sort, unseen, want.piece, len(want.piece), length)
    elif pattern[FOLLOWS] > (3 if turn & 1 else max(pattern[PRECEDES], 3)):
        urn = mix(SUCCESSORS, want.before.id)
    elif pattern[PRECEDES] > 3 and pattern[ENDS] == 1:
        urn = mix(PREDECESSORS, want.after.id)
    else:
        urn = mix(USUAL, int(pattern[COMMONNESS]))
    return draw_by_key(tables.urns, urn, chance)
