"""Hear under a grammar: whatever is said comes out as the grammar's phrases.

Each candidate gets an exponential waiting time whose rate is its probability. The first to arrive
is an exact draw, and the runners-up make the n-best list.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mishear.channels.base import Driver
from mishear.channels.batch import Hypotheses, References
from mishear.channels.driver import DONE, NEEDS_ROOM, TOO_LONG, Job, read_turn
from mishear.compiled.jit import inline, kernel, subroutine
from mishear.compiled.lookup import Index, build_index, find
from mishear.compiled.pinned import pin
from mishear.compiled.random import mix, uniform
from mishear.compiled.strings import Strings, copy_bytes, to_strings
from mishear.confidence.cells import EDITS, LENGTH, SIGNATURE
from mishear.corpus.keys import HEARING
from mishear.phonetics.grammar import Grammar
from mishear.text.alphabet import SYLLABLE, Alphabet, alphabet, read_character, role_of
from mishear.text.spelling import Said
from mishear.text.tokens import MAX_WORDS, tokenise

REMEMBERED_GRAMMARS = 256

_CANDIDATES = 32
_STRAY = 0
"""The loop stops for this reason at a text that is not made of the grammar's phrases."""


class MenuPhrases(NamedTuple):
    letters: Alphabet
    texts: Strings
    rows: Index
    """From a phrase's signature."""
    most_words: int
    candidates: np.ndarray
    """For each phrase, rows of a phrase and its odds: itself, then its rivals."""


class MenuRoom(NamedTuple):
    parts: np.ndarray
    """For each phrase in the text: its row, or -1 for a stray text, and the candidate drawn."""
    stray: np.ndarray
    """The candidates of the stray text at which the loop last stopped."""
    stray_row: np.ndarray


class UnderGrammar(NamedTuple):
    phrases: MenuPhrases
    room: MenuRoom


class Menu:
    """A grammar, ready for the loop."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        candidates = np.zeros((len(grammar.phrases), _CANDIDATES, 2))
        for row, variants in enumerate(grammar.variants):
            candidates[row, 0] = row, 1.0
            if variants:
                found, odds = grammar.rivals_of(variants, row)
                _fill(candidates[row, 1:], found.entries, odds)
        tokens = tokenise(grammar.phrases)
        rows, most_words = build_index(tokens.signatures()), int(tokens.sizes().max())
        texts = to_strings(grammar.phrases)
        self.phrases = MenuPhrases(alphabet(), texts, rows, most_words, candidates)
        self.stray = lru_cache(1024)(self._stray)

    def _stray(self, text: str) -> np.ndarray:
        found, _ = self.grammar.rivals_of(self.grammar.pronouncer.pronounce_phrase(text))
        behind = found.distances - found.distances.min()
        candidates = np.zeros((_CANDIDATES, 2))
        _fill(candidates, found.entries, np.exp(-self.grammar.constants.grammar_sharpness * behind))
        return candidates


def _fill(candidates: np.ndarray, rows: np.ndarray, odds: np.ndarray) -> None:
    best = np.argsort(-odds, kind="stable")[: len(candidates)]
    candidates[: len(best), 0], candidates[: len(best), 1] = rows[best], odds[best]


class MenuListener:
    """Hears one batch, as its arrays stand, under any grammar."""

    def __init__(self, driver: Driver, references: References) -> None:
        self._driver, self._texts = driver, references.texts
        parts = np.empty((references.longest() // 2 + 2, 2), np.int64)
        self._room = MenuRoom(parts, np.empty((_CANDIDATES, 2)), np.empty(1, np.int64))
        self._tables = lru_cache(REMEMBERED_GRAMMARS)(
            lambda menu: pin(UnderGrammar(menu.phrases, self._room))
        )

    def hear(self, menu: Menu, odds: float) -> Hypotheses:
        self._room.stray_row[0], (data, offsets) = -1, self._texts
        row, reason = self._driver.run(self._tables(menu), odds, 0)
        while reason != DONE:
            self._room.stray[:] = menu.stray(
                data[offsets[row] : offsets[row + 1]].tobytes().decode()
            )
            self._room.stray_row[0] = row
            row, reason = self._driver.run(self._tables(menu), odds, row)
        return self._driver.out


@kernel
def loop(tables: UnderGrammar, job: Job, odds: float, first: int) -> tuple[int, int]:
    """Phrases come out as the grammar spells them, so this takes the place of `hear_rows`."""
    phrases, room, parts, out = tables.phrases, tables.room, tables.room.parts, job.out
    for row in range(first, len(job.references.keys)):
        said, key = read_turn(job, row).said, mix(job.references.keys[row], HEARING)
        if said.size > MAX_WORDS:
            return row, TOO_LONG
        count = _parse(phrases, room, said)
        if count and parts[0, 0] < 0 and row != room.stray_row[0]:
            return row, _STRAY
        wrong = 0
        for part in range(count):
            parts[part, 1] = _first_to_arrive(phrases, room, key, part, odds)
            wrong += parts[part, 0] < 0 or parts[part, 1] > 0
        features = out.error_features[row]
        features[SIGNATURE], features[LENGTH], features[EDITS] = 0, said.size, wrong

        entry, changed, rival, lag = out.offsets[row], -1, 0, -1.0
        while lag < math.inf and entry < out.offsets[row] + job.nbest:
            if not _write(phrases, room, count, changed, rival, out.texts, entry):
                return row, NEEDS_ROOM
            entry += 1
            if entry < out.offsets[row] + job.nbest:
                changed, rival, lag = _runner_up(phrases, room, key, count, lag)
        out.offsets[row + 1] = entry
    return len(job.references.keys), DONE


@inline
def _parse(phrases: MenuPhrases, room: MenuRoom, said: Said) -> int:
    """Cut the words into phrases, the longest first, and return how many."""
    count = start = 0
    while start < said.size:
        signature, stop = np.uint64(0), start
        for end in range(start, min(start + phrases.most_words, said.size)):
            signature += np.uint64(mix(said.words.ids[end], end - start))
            found = find(phrases.rows, np.int64(signature))
            if found >= 0:
                room.parts[count, 0], stop = found, end + 1
        if stop == start:
            room.parts[0, 0] = -1
            return 1
        count, start = count + 1, stop
    return count


@inline
def _candidate(phrases: MenuPhrases, room: MenuRoom, part: int, at: int) -> tuple[int, float]:
    row = room.parts[part, 0]
    if row < 0:
        return int(room.stray[at, 0]), room.stray[at, 1]
    return int(phrases.candidates[row, at, 0]), phrases.candidates[row, at, 1]


@subroutine
def _wait(phrases: MenuPhrases, room: MenuRoom, key: int, part: int, at: int) -> float:
    odds = _candidate(phrases, room, part, at)[1]
    return -math.log1p(-uniform(key, part * _CANDIDATES + at)) / odds if odds else math.inf


@inline
def _first_to_arrive(phrases: MenuPhrases, room: MenuRoom, key: int, part: int, odds: float) -> int:
    best, soonest = 0, math.inf
    for at in range(_CANDIDATES):
        wait = _wait(phrases, room, key, part, at)
        if at == 0 and room.parts[part, 0] >= 0:
            wait *= odds
        if wait < soonest:
            best, soonest = at, wait
    return best


@inline
def _runner_up(
    phrases: MenuPhrases, room: MenuRoom, key: int, count: int, previous: float
) -> tuple[int, int, float]:
    """The part and candidate with the least wait over `previous`, and that wait."""
    changed, rival, least = -1, 0, math.inf
    for part in range(count):
        for at in range(_CANDIDATES):
            wait = _wait(phrases, room, key, part, at)
            if at != room.parts[part, 1] and previous < wait < least:
                changed, rival, least = part, at, wait
    return changed, rival, least


@inline
def _write(
    phrases: MenuPhrases,
    room: MenuRoom,
    count: int,
    changed: int,
    rival: int,
    out: Strings,
    entry: int,
) -> bool:
    texts, end = phrases.texts, out.offsets[entry]
    for part in range(count):
        row = _candidate(phrases, room, part, rival if part == changed else room.parts[part, 1])[0]
        start, stop = texts.offsets[row], texts.offsets[row + 1]
        if end + stop - start >= len(out.data):
            return False
        if part and role_of(phrases.letters, read_character(texts.data, start)[0]) != SYLLABLE:
            out.data[end] = 32
            end += 1
        end = copy_bytes(texts.data, start, stop, out.data, end)
    out.offsets[entry + 1] = end
    return True
