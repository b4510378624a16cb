"""What the channel's features know of each word: a row of small whole numbers."""

import string
from collections.abc import Mapping
from typing import Any

import numpy as np

from mishear.channels.contextual.counts import HEARD
from mishear.channels.contextual.lexicon import Lexicon
from mishear.channels.contextual.moves import KEEP
from mishear.channels.contextual.sounds import FAMILIES, FRICTION, VOWEL
from mishear.compiled.jit import flat, inline
from mishear.compiled.lanes import item
from mishear.language.general import END_ROW, STEPS_PER_NAT
from mishear.text.expressions import english
from mishear.text.tokens import tokenise

Columns = Mapping[str, np.ndarray]
"""A count table whose words are rows of the lexicon."""

TRAITS = 16
(
    ALONE, LOG_HEARD, PHONES, VOWELS, OPENS, HISSES, KNOWN, NUMBER,
    DECLARED, LOG_SAID, LOG_INTRUDED, ERROR_ODDS, FREE, DICTATION, BACKOFF, LOGGED_BACKOFF,
) = range(TRAITS)  # fmt: skip
"""Logarithms are in steps. A FREE word may be written for speech that it does not sound like. The
last two are the gain of an unlisted word after it, in general and in the recogniser's text."""
USUAL_LOG = -8 * STEPS_PER_NAT
"""ALONE is a word's general log-probability, less this."""
DOUBTFUL = 1
"""A DICTATION trait of 2 is a digit or a letter, and of 1 a word that may be one."""
UNSEEN_PAIRS = 8.0
"""The weight of chance, in occurrences, beside the words that were heard after a word."""

_COMMONEST_WORDS = 2000
_DICTATED = " ".join([*english.SMALL[:10], *string.ascii_lowercase])
_DOUBTFUL = "a i o oh double triple"
_NUMBERS = " ".join([*english.SMALL, *english.TENS, "hundred thousand million billion"])


@inline
def trait(traits: np.ndarray, word: int, which: int) -> Any:
    return np.int64(item(traits, TRAITS * word + which))


def in_steps(nats: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(STEPS_PER_NAT * nats), -127, 127).astype(np.int16)


def times_heard(lexicon: Lexicon, pairs: Columns) -> np.ndarray:
    heard = np.bincount(pairs["word"], pairs["count"], len(lexicon.sounds))
    heard[0] = heard[END_ROW]
    return heard


def dictated_words(lexicon: Lexicon) -> np.ndarray:
    return _general_rows(lexicon, _DICTATED)


def build_traits(
    lexicon: Lexicon, moves: Columns, heard: np.ndarray, confusions: Columns
) -> np.ndarray:
    """A row for each of the lexicon's, the last for any other word."""
    size, ngrams = len(lexicon.sounds), lexicon.language.ngrams
    general = np.minimum(np.arange(size), len(lexicon.language.sounds))
    said = np.bincount(moves["word"], moves["count"], size)
    wrong = np.bincount(moves["word"], moves["count"] * (moves["kind"] != KEEP), size)
    intruded = sum(np.bincount(confusions[name], confusions["count"], size) for name in HEARD)
    rate = (wrong.sum() + 1) / (said.sum() + 2)
    odds = (wrong + 3 * rate) / (said - wrong + 3 * (1 - rate))
    phones, families = lexicon.sounds[:, 0], FAMILIES[lexicon.sounds[:, 1:16]]

    columns = np.zeros((TRAITS, size), np.int8)
    columns[ALONE], columns[BACKOFF] = ngrams.alone[general] - USUAL_LOG, ngrams.backoff[general]
    for which, counts in ((LOG_HEARD, heard), (LOG_SAID, said), (LOG_INTRUDED, intruded)):
        columns[which] = in_steps(np.log1p(counts))
    columns[LOGGED_BACKOFF] = in_steps(np.log(UNSEEN_PAIRS / (heard + UNSEEN_PAIRS)))
    columns[ERROR_ODDS] = in_steps(np.log(odds * (1 - rate) / rate))
    columns[PHONES] = phones
    columns[VOWELS] = (families == VOWEL).sum(axis=1)
    columns[OPENS] = families[:, 0] == VOWEL
    columns[HISSES] = np.isin(families[np.arange(size), np.maximum(phones, 1) - 1], FRICTION)
    columns[NUMBER, _general_rows(lexicon, _NUMBERS)] = 1
    columns[DICTATION, dictated_words(lexicon)] = DOUBTFUL + 1
    columns[DICTATION, _general_rows(lexicon, _DOUBTFUL)] = DOUBTFUL
    columns[KNOWN, :-1] = 1
    columns[FREE] = lexicon.common | (general < min(general[-1], _COMMONEST_WORDS))
    columns[DECLARED] = lexicon.declared
    traits = flat(columns.T, np.int8)
    traits[(said + heard == 0) & (general == general[-1]) & ~lexicon.declared] = traits[-1]
    return traits


def _general_rows(lexicon: Lexicon, words: str) -> np.ndarray:
    """None in a language other than English."""
    rows = lexicon.rows_of(tokenise([words]).ids)
    return rows[rows < len(lexicon.language.sounds)]
