"""Hear under a grammar: whatever is said comes out as the grammar's phrases.

Each candidate gets an exponential waiting time whose rate is its probability. The first to arrive
is an exact draw, and the runners-up make the n-best list.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mishear.channels.batch import Hypotheses, References, room_for_hypotheses
from mishear.channels.driver import DONE, NEEDS_ROOM, TOO_LONG
from mishear.compiled.jit import Compiled, bind, inline, kernel, subroutine
from mishear.compiled.lookup import Index, build_index, find
from mishear.compiled.pinned import pin
from mishear.compiled.random import mix, uniform
from mishear.compiled.strings import Strings, copy_bytes, to_strings
from mishear.confidence.cells import EDITS, LENGTH, SIGNATURE
from mishear.corpus.keys import HEARING
from mishear.errors import MishearError
from mishear.phonetics.grammar import Grammar
from mishear.text.alphabet import SYLLABLE, Alphabet, alphabet, read_character, role_of
from mishear.text.tokens import MAX_WORDS, Words, room_for_words, split_words, tokenise

_CANDIDATES = 32
_STRAY = 0
"""The loop stops for this reason at a text that is not made of the grammar's phrases."""


class Phrases(NamedTuple):
    letters: Alphabet
    texts: Strings
    rows: Index
    """From a phrase's signature."""
    most_words: int
    candidates: np.ndarray
    """For each phrase, rows of a phrase and its odds: itself, then its rivals."""


class Room(NamedTuple):
    words: Words
    parts: np.ndarray
    """For each phrase in the text: its row, or -1 for a stray text, and the candidate drawn."""
    stray: np.ndarray
    """The candidates of the stray text at which the loop last stopped."""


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
        self.phrases = pin(Phrases(alphabet(), texts, rows, most_words, candidates))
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

    def __init__(self, batch: References, nbest: int) -> None:
        words = room_for_words(int(np.diff(batch.texts.offsets).max(initial=0)))
        parts = np.empty((len(words.ids), 2), np.int64)
        self._room = pin(Room(words, parts, np.empty((_CANDIDATES, 2))))
        self._batch, self._nbest, self._out = batch, nbest, room_for_hypotheses(batch, nbest)
        self._bound: Compiled | None = None

    def hear(self, menu: Menu, odds: float) -> Hypotheses:
        batch, row, supplied = self._batch, 0, -1
        while True:
            given = menu.phrases, batch, self._room, self._nbest, float(odds), self._out
            self._bound = self._bound or bind(_loop, *given, 0, 0)
            row, reason = self._bound(*given, row, supplied)
            if reason == DONE:
                return self._out
            if reason == TOO_LONG:
                raise MishearError(f"text {row + 1} has more than {MAX_WORDS:,} words")
            if reason == NEEDS_ROOM:
                data, offsets = self._out.texts
                self._out = self._out._replace(texts=Strings(np.tile(data, 2), offsets))
            else:
                text = batch.texts.data[batch.texts.offsets[row] : batch.texts.offsets[row + 1]]
                self._room.stray[:], supplied = menu.stray(text.tobytes().decode()), row


@kernel
def _loop(
    phrases: Phrases,
    batch: References,
    room: Room,
    nbest: int,
    odds: float,
    out: Hypotheses,
    first: int,
    supplied: int,
) -> tuple[int, int]:
    texts, parts = batch.texts, room.parts
    for row in range(first, len(batch.keys)):
        start, stop, key = texts.offsets[row], texts.offsets[row + 1], mix(batch.keys[row], HEARING)
        size = split_words(phrases.letters, texts.data, start, stop, room.words, 0)
        if size > MAX_WORDS:
            return row, TOO_LONG
        count = _parse(phrases, room, size)
        if count and parts[0, 0] < 0 and row != supplied:
            return row, _STRAY
        wrong = 0
        for part in range(count):
            parts[part, 1] = _first_to_arrive(phrases, room, key, part, odds)
            wrong += parts[part, 0] < 0 or parts[part, 1] > 0
        (
            out.error_features[row, SIGNATURE],
            out.error_features[row, LENGTH],
            out.error_features[row, EDITS],
        ) = 0, size, wrong

        entry, changed, rival, lag = out.offsets[row], -1, 0, -1.0
        while lag < math.inf and entry < out.offsets[row] + nbest:
            if not _write(phrases, room, count, changed, rival, out.texts, entry):
                return row, NEEDS_ROOM
            entry += 1
            if entry < out.offsets[row] + nbest:
                changed, rival, lag = _runner_up(phrases, room, key, count, lag)
        out.offsets[row + 1] = entry
    return len(batch.keys), DONE


@inline
def _parse(phrases: Phrases, room: Room, size: int) -> int:
    """Cut the words into phrases, the longest first, and return how many."""
    count = start = 0
    while start < size:
        signature, stop = np.uint64(0), start
        for end in range(start, min(start + phrases.most_words, size)):
            signature += np.uint64(mix(room.words.ids[end], end - start))
            found = find(phrases.rows, np.int64(signature))
            if found >= 0:
                room.parts[count, 0], stop = found, end + 1
        if stop == start:
            room.parts[0, 0] = -1
            return 1
        count, start = count + 1, stop
    return count


@inline
def _candidate(phrases: Phrases, room: Room, part: int, at: int) -> tuple[int, float]:
    row = room.parts[part, 0]
    if row < 0:
        return int(room.stray[at, 0]), room.stray[at, 1]
    return int(phrases.candidates[row, at, 0]), phrases.candidates[row, at, 1]


@subroutine
def _wait(phrases: Phrases, room: Room, key: int, part: int, at: int) -> float:
    odds = _candidate(phrases, room, part, at)[1]
    return -math.log1p(-uniform(key, part * _CANDIDATES + at)) / odds if odds else math.inf


@inline
def _first_to_arrive(phrases: Phrases, room: Room, key: int, part: int, odds: float) -> int:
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
    phrases: Phrases, room: Room, key: int, count: int, previous: float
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
    phrases: Phrases, room: Room, count: int, changed: int, rival: int, out: Strings, entry: int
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
