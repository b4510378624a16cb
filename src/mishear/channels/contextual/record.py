"""A recogniser's record: the logs' count tables, arranged for compiled loops."""

import string
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from mishear.channels.contextual.counts import HEARD, SAID
from mishear.channels.contextual.lexicon import Lexicon
from mishear.channels.contextual.moves import KEEP, KINDS
from mishear.channels.contextual.network import log2
from mishear.channels.contextual.shortlists import (
    CONTEXT_POWER,
    RECALLED,
    SOUND_POWER,
    Listed,
    Shortlists,
    beside,
    build_shortlists,
    by_sound,
    listed_under,
    usual_key,
)
from mishear.channels.contextual.sounds import FAMILIES, FRICTION, VOWEL, length_of, to_phrase
from mishear.compiled.jit import flat, inline
from mishear.compiled.lookup import Index, build_index, find
from mishear.compiled.random import mix
from mishear.language.general import END_ROW
from mishear.text.expressions import english
from mishear.text.tokens import tokenise

Columns = Mapping[str, np.ndarray]
"""A count table whose words are rows of the lexicon."""

(
    ALONE, TIMES_HEARD, CHANCE_HEARD, LOG_HEARD, LOG_SAID, LOG_INTRUDED, ERROR_ODDS,
    PHONES, VOWELS, OPENS, HISSES, NUMBER, FREE, KNOWN, DECLARED, DICTATION,
) = range(16)  # fmt: skip
"""A word's traits. A FREE word may be written for speech that it does not sound like."""
DOUBTFUL = 1
"""A DICTATION trait of 2 is a digit or a letter, and of 1 a word that may be one."""

_COUNT_BITS, _STEPS_PER_DOUBLING = 10, 48
COUNTS = (np.exp2(np.arange(1 << _COUNT_BITS) / _STEPS_PER_DOUBLING) - 1).astype(np.float32)
_UNSEEN_PAIRS = 8.0
_COMMONEST_WORDS = 2000
_DIGITS = " ".join(english.SMALL[:10])
_LETTERS = " ".join(string.ascii_lowercase)
_DOUBTFUL = "a i o oh double triple"
_NUMBERS = " ".join([*english.SMALL, *english.TENS, "hundred thousand million billion"])


class Record(NamedTuple):
    traits: np.ndarray
    """A row for each of the lexicon's, and last for any other word."""
    usual: np.ndarray
    """The share of each kind of move."""
    moves: Index
    """From a key of `move_keys` to a count of each kind, packed."""
    pairs: Index
    """From two words heard in a row to their count."""
    confusions: Index
    """From a key of `confusion_keys`, alone or mixed with what was heard, to a count."""
    lists: Shortlists
    dictated: np.ndarray
    """The digits and the letters."""
    openness: float
    """The share of words written in error that were heard only once."""


@inline
def move_keys(state: Any, before: Any, word: Any, after: Any) -> tuple[Any, ...]:
    """The word; in this state; and so with the word before, the word after, and both."""
    alone = mix(word, 0)
    here = mix(alone, 1 + state)
    left = mix(here, before)
    return alone, here, left, mix(here, ~after), mix(left, after)


@inline
def count_of(packed: int, kind: int) -> np.float32:
    return COUNTS[np.uint64(packed >> (_COUNT_BITS * kind) & ((1 << _COUNT_BITS) - 1))]


@inline
def confusion_keys(inserted: Any, before: Any, said: Any, words: Any) -> tuple[Any, Any]:
    """A phrase that is heard as this many words; and that, after a word heard before it."""
    anywhere = mix(mix(RECALLED, said), 2 * words + inserted)
    return anywhere, mix(anywhere, ~before)


@inline
def logged_gain(record: Record, before: int, word: int) -> tuple[np.float32, np.float32]:
    """A word's gain after another in the recogniser's text, and their count, both in bits."""
    count = np.float32(max(find(record.pairs, mix(before, word)), 0))
    chance = record.traits[np.uint64(word), CHANCE_HEARD]
    times = record.traits[np.uint64(before), TIMES_HEARD]
    return log2((count / chance + _UNSEEN_PAIRS) / (times + _UNSEEN_PAIRS)), log2(1 + count)


def build_record(lexicon: Lexicon, moves: Columns, pairs: Columns, confusions: Columns) -> Record:
    said, heard = (to_phrase(*map(confusions.__getitem__, names)) for names in (SAID, HEARD))
    words, counts = length_of(heard), confusions["count"]
    anywhere, here = confusion_keys(confusions["inserted"], confusions["before"], said, words)
    keys = anywhere, here, mix(anywhere, heard), mix(here, heard)
    traits = _traits(lexicon, moves, pairs, confusions)

    unknown = len(lexicon.ids)
    written = np.stack([confusions[name] for name in HEARD])
    replayable = (confusions["common"] | (words == 1)) & (written < unknown).all(axis=0)
    lists = [
        _ranked(key[replayable], lexicon, heard[replayable], counts[replayable], power)
        for key, power in (
            (anywhere, 1),
            (here, 1),
            (usual_key(confusions["inserted"], words), CONTEXT_POWER),
        )
    ]
    once = (traits[written, TIMES_HEARD] <= 1) | (written == unknown)
    usual = np.bincount(moves["kind"], moves["count"], KINDS) + 0.1
    return Record(
        traits,
        flat(usual / usual.sum(), np.float32),
        _packed_moves(moves),
        build_index(*_sums(mix(pairs["before"], pairs["word"]), pairs["count"])),
        build_index(*_sums(np.concatenate(keys), np.tile(counts, len(keys)))),
        build_shortlists([*lists, *_heard_lists(lexicon, traits, pairs)]),
        _general_rows(lexicon, f"{_DIGITS} {_LETTERS}"),
        float(((once & (written > 0)).sum(axis=0) @ counts + 2) / (words @ counts + 2)),
    )


def _general_rows(lexicon: Lexicon, words: str) -> np.ndarray:
    """None in a language other than English."""
    rows = lexicon.rows_of(tokenise([words]).ids)
    return rows[rows < len(lexicon.language.sounds)]


def _sums(keys: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, which = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(which, counts)


def _ranked(
    keys: np.ndarray, lexicon: Lexicon, phrases: np.ndarray, counts: np.ndarray, power: float
) -> Listed:
    """Each phrase once under each of its keys, the commonest first."""
    _, first, which = np.unique(mix(keys, phrases), return_index=True, return_inverse=True)
    sums = np.bincount(which, counts)
    order = np.argsort(-sums, kind="stable")
    rows = first[order]
    return listed_under(keys[rows], lexicon.sounds, phrases[rows], sums[order] ** power)


def _packed_moves(moves: Columns) -> Index:
    keys = move_keys(moves["state"], moves["before"], moves["word"], moves["after"])
    distinct, which = np.unique(np.concatenate(keys), return_inverse=True)
    cells = KINDS * which + np.tile(moves["kind"], len(keys))
    counts = np.bincount(cells, np.tile(moves["count"], len(keys)), KINDS * len(distinct))
    steps = np.rint(np.log2(1 + counts.astype(np.float32)) * _STEPS_PER_DOUBLING)
    steps = np.minimum(steps, len(COUNTS) - 1).astype(np.int64).reshape(-1, KINDS)
    return build_index(distinct, steps @ (1 << _COUNT_BITS * np.arange(KINDS)))


def _heard_lists(lexicon: Lexicon, traits: np.ndarray, pairs: Columns) -> list[Listed]:
    """The words and common pairs that the recogniser wrote, by sound and by neighbour."""
    times = traits[:-1, TIMES_HEARD] + 0.5 * traits[:-1, DECLARED]
    words = np.argsort(-times, kind="stable")[: np.count_nonzero(times)]
    words = words[words > END_ROW]
    usable = pairs["common"] & (np.maximum(pairs["before"], pairs["word"]) < len(lexicon.ids))
    rows = np.flatnonzero(usable)[np.argsort(-pairs["count"][usable], kind="stable")]
    before, word, counts = (pairs[name][rows] for name in ("before", "word", "count"))
    inner = np.minimum(before, word) > END_ROW
    phrases = np.concatenate([words, to_phrase(before, word, 0)[inner]])
    weights = np.concatenate([times[words], counts[inner]]) ** SOUND_POWER
    return [
        by_sound(lexicon.sounds, phrases, weights),
        *beside(lexicon.sounds, before, word, counts**CONTEXT_POWER),
    ]


def _traits(lexicon: Lexicon, moves: Columns, pairs: Columns, confusions: Columns) -> np.ndarray:
    size, general = len(lexicon.sounds), len(lexicon.language.sounds)
    said = np.bincount(moves["word"], moves["count"], size)
    wrong = np.bincount(moves["word"], moves["count"] * (moves["kind"] != KEEP), size)
    heard = np.bincount(pairs["word"], pairs["count"], size)
    heard[0] = heard[END_ROW]
    intruded = sum(np.bincount(confusions[name], confusions["count"], size) for name in HEARD)
    rate = (wrong.sum() + 1) / (said.sum() + 2)
    phones = lexicon.sounds[:, 0].astype(np.int64)
    families = FAMILIES[lexicon.sounds[:, 1:16]]

    traits = np.zeros((16, size), np.float32)
    traits[ALONE] = lexicon.language.ngrams.alone[np.minimum(np.arange(size), general)]
    traits[TIMES_HEARD] = heard
    traits[CHANCE_HEARD] = (heard + 0.1) / (heard.sum() + 1)
    traits[[LOG_HEARD, LOG_SAID, LOG_INTRUDED]] = np.log2(1 + np.stack([heard, said, intruded]))
    traits[ERROR_ODDS] = np.log(
        (wrong + 3 * rate) / (said - wrong + 3 * (1 - rate)) * (1 - rate) / rate
    )
    traits[PHONES] = phones
    traits[VOWELS] = ((families == VOWEL) & (np.arange(15) < phones[:, None])).sum(axis=1)
    traits[OPENS] = (families[:, 0] == VOWEL) & (phones > 0)
    traits[HISSES] = np.isin(families[np.arange(size), np.maximum(phones - 1, 0)], FRICTION)
    traits[NUMBER, _general_rows(lexicon, _NUMBERS)] = 1
    traits[DICTATION, _general_rows(lexicon, f"{_DIGITS} {_LETTERS}")] = DOUBTFUL + 1
    traits[DICTATION, _general_rows(lexicon, _DOUBTFUL)] = DOUBTFUL
    traits[KNOWN, :-1] = 1
    traits[FREE] = lexicon.common | (np.arange(size) < min(general, _COMMONEST_WORDS))
    traits[DECLARED] = lexicon.declared
    unseen = (said + heard == 0) & (np.arange(size) >= general) & ~lexicon.declared
    traits[:, unseen] = traits[:, -1:]
    return flat(traits.T, np.float32)
