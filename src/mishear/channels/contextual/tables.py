"""What the channel's features and proposals come from, and one thread's scratch."""

from typing import NamedTuple

import numpy as np

from mishear.channels.contextual.language import Language
from mishear.channels.contextual.lexicon import Guests, Lexicon
from mishear.channels.contextual.record import Record
from mishear.channels.contextual.sound_keys import MOST_KEYS, ROOM_FOR_PHONES
from mishear.channels.contextual.sounds import Marks, room_for_marks
from mishear.channels.contextual.traits import BACKOFF, LOGGED_BACKOFF, trait
from mishear.compiled.compact import expect_value
from mishear.compiled.jit import inline
from mishear.compiled.lookup import Index, find
from mishear.language.general import END_ROW, START_ROW, find_gain, pair_key
from mishear.text.tokens import MAX_WORDS

MOST_PROPOSALS, PROPOSAL_FEATURES = 32, 32
FIRST_HEARD = 2
"""The words heard follow two starts."""


class Scratch(NamedTuple):
    said: np.ndarray
    """Rows of the lexicon, and then some ends. The last item, and so item -1, is a start."""
    dictated: np.ndarray
    heard: np.ndarray
    plan: np.ndarray
    """The links of one run of errors."""
    features: np.ndarray
    marks: Marks
    phones: np.ndarray
    keys: np.ndarray
    piece_keys: np.ndarray
    proposals: np.ndarray
    places: np.ndarray
    """By its hash, where a phrase stands if it is among the proposals."""
    described: np.ndarray
    """A row of features for each proposal."""
    scores: np.ndarray


class Knowledge(NamedTuple):
    language: Language
    record: Record
    rows: Index
    guests: Index
    sounds: np.ndarray
    """Of the lexicon, and then of this thread's guests."""
    scratch: Scratch


class Run(NamedTuple):
    """Where a run of errors begins, and how the turn has gone until then."""

    place: int
    heard_at: int
    size: int
    """The words said in the whole turn."""
    wrong: float
    """The share of steps so far that were errors."""
    likeness: np.float32
    """In sound, of the turn's last error."""
    odds: float
    """The record's log-odds of an error here."""


class Gains(NamedTuple):
    """Of a word after another: in general, and in the recogniser's text, with their count there."""

    general: int
    logged: int
    log_count: int


def knowledge(lexicon: Lexicon, record: Record, guests: Guests) -> Knowledge:
    """For one thread."""
    return Knowledge(lexicon.language, record, lexicon.rows, guests.rows, guests.sounds, _scratch())


def _scratch() -> Scratch:
    return Scratch(
        np.full(MAX_WORDS + 8, START_ROW, np.int64),
        np.zeros(MAX_WORDS + 8, bool),
        np.full(5 * MAX_WORDS + 128, START_ROW, np.int64),
        np.zeros(5 * MAX_WORDS + 128, np.uint8),
        np.zeros(128, np.float32),
        room_for_marks(),
        np.zeros(ROOM_FOR_PHONES, np.uint8),
        np.zeros(MOST_KEYS, np.int64),
        np.zeros(MOST_KEYS, np.int64),
        np.zeros(MOST_PROPOSALS, np.int64),
        np.zeros(256, np.uint8),
        np.zeros((MOST_PROPOSALS, PROPOSAL_FEATURES), np.float32),
        np.zeros(MOST_PROPOSALS, np.float64),
    )


@inline
def in_record(known: Knowledge, row: int) -> int:
    """To the record, all guests are one unknown word."""
    return min(row, len(known.record.traits) - 1)


@inline
def unknown_row(known: Knowledge) -> int:
    return len(known.record.traits) - 1


@inline
def row_of(known: Knowledge, word_id: int) -> int:
    row = find(known.rows, word_id)
    row = find(known.guests, word_id) if row < 0 else row
    return unknown_row(known) if row < 0 else row


@inline
def read_words(known: Knowledge, ids: np.ndarray, first: int, size: int) -> None:
    for place in range(size + 4):
        known.scratch.said[place] = row_of(known, ids[first + place]) if place < size else END_ROW


@inline
def gains(known: Knowledge, before: int, word: int) -> Gains:
    key, traits = pair_key(before, word), known.record.traits
    general, _ = find_gain(known.language.ngrams.pairs, key, trait(traits, before, BACKOFF))
    logged, count = find_gain(known.record.pairs, key, trait(traits, before, LOGGED_BACKOFF))
    return Gains(general, logged, count)


@inline
def expect_pair(known: Knowledge, before: int, word: int) -> None:
    key = pair_key(before, word)
    expect_value(known.language.ngrams.pairs, key)
    expect_value(known.record.pairs, key)
