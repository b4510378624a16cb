"""What the channel's features and proposals come from, and one thread's scratch."""

from typing import NamedTuple

import numpy as np

from mishear.channels.contextual.language import Language
from mishear.channels.contextual.lexicon import Guests, Lexicon
from mishear.channels.contextual.record import Record
from mishear.channels.contextual.shortlists import MOST_KEYS, Pool, room_for_pool
from mishear.channels.contextual.sounds import Marks, room_for_marks
from mishear.compiled.jit import inline
from mishear.compiled.lookup import Index, expect, find
from mishear.compiled.random import mix
from mishear.compiled.vectors import WIDTH
from mishear.language.general import END_ROW, START_ROW
from mishear.text.tokens import MAX_WORDS

MOST_PROPOSALS = 255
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
    sums: np.ndarray
    """Two rows of hidden units, and a row of zeros."""
    shares: np.ndarray
    marks: Marks
    phones: np.ndarray
    keys: np.ndarray
    pool: Pool
    proposals: np.ndarray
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
    likeness: float
    """In sound, of the turn's last error."""
    odds: float
    """The record's scaled log-odds of an error here."""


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
        np.zeros((3, WIDTH), np.float32),
        np.zeros((5, 8), np.float32),
        room_for_marks(),
        np.zeros(64, np.uint8),
        np.zeros(MOST_KEYS, np.int64),
        room_for_pool(),
        np.zeros(MOST_PROPOSALS, np.int64),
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
def expect_pair(known: Knowledge, before: int, word: int) -> None:
    key = mix(before, word)
    expect(known.language.ngrams.pairs, key)
    expect(known.record.pairs, key)
