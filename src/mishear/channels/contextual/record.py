"""A recogniser's record: the logs' count tables, arranged for compiled loops."""

from typing import Any, NamedTuple

import numpy as np

from mishear.channels.contextual import filing
from mishear.channels.contextual.counts import HEARD, SAID
from mishear.channels.contextual.filing import Listed, Weighed
from mishear.channels.contextual.lexicon import Lexicon
from mishear.channels.contextual.move_odds import move_odds
from mishear.channels.contextual.shortlists import RECALLED, Shortlists, usual_key
from mishear.channels.contextual.sounds import length_of, to_phrase
from mishear.channels.contextual.traits import (
    UNSEEN_PAIRS,
    Columns,
    build_traits,
    dictated_words,
    in_steps,
    times_heard,
)
from mishear.compiled.compact import Compact
from mishear.compiled.jit import inline
from mishear.compiled.lookup import Index, build_index, number_keys
from mishear.compiled.random import fold, mix
from mishear.corpus.counts import count_keys
from mishear.language.general import END_ROW, index_gains, pair_key


class Record(NamedTuple):
    traits: np.ndarray
    usual: np.ndarray
    """The log-odds that hold in no particular context, in steps."""
    moves: Index
    """From a key of `move_keys` to what it adds to the mean log-odds of the next wider ones."""
    pairs: Compact
    """The gain of each word heard after another, and beside it their log count."""
    confusions: Index
    """From a key of `confusion_keys`, alone or mixed with what was heard, to a count."""
    lists: Shortlists
    dictated: np.ndarray
    """The digits and the letters."""
    openness: float
    """The share of words written in error that were heard only once."""


@inline
def confusion_keys(inserted: Any, before: Any, said: Any, words: Any) -> tuple[Any, Any]:
    """A phrase that is heard as this many words; and that, after a word heard before it."""
    anywhere = mix(RECALLED + 2 * words + inserted, said)
    return anywhere, fold(anywhere, ~before)


def build_record(lexicon: Lexicon, moves: Columns, pairs: Columns, confusions: Columns) -> Record:
    said, heard = (to_phrase(*map(confusions.__getitem__, names)) for names in (SAID, HEARD))
    words, counts = length_of(heard), confusions["count"]
    anywhere, here = confusion_keys(confusions["inserted"], confusions["before"], said, words)
    keys = anywhere, here, mix(anywhere, heard), mix(here, heard)
    times, unknown = times_heard(lexicon, pairs), len(lexicon.ids)
    written = np.stack([confusions[name] for name in HEARD])
    replayable = (confusions["common"] | (words == 1)) & (written < unknown).all(axis=0)
    recalled = [
        _ranked(key[replayable], heard[replayable], counts[replayable], power)
        for key, power in (
            (anywhere, 1),
            (here, 1),
            (usual_key(confusions["inserted"], words), filing.CONTEXT_POWER),
        )
    ]
    once = (times[written] <= 1) | (written == unknown)
    return Record(
        build_traits(lexicon, moves, times, confusions),
        *move_odds(moves),
        _pair_gains(pairs, times),
        _index_counts(np.concatenate(keys), np.tile(counts, len(keys))),
        _shortlists(lexicon, times, pairs, recalled),
        dictated_words(lexicon),
        float(((once & (written > 0)).sum(axis=0) @ counts + 2) / (words @ counts + 2)),
    )


def _index_counts(keys: np.ndarray, counts: np.ndarray) -> Index:
    rows, sums = count_keys(keys, counts)
    return build_index(keys[rows], sums)


def _ranked(keys: np.ndarray, phrases: np.ndarray, counts: np.ndarray, power: float) -> Listed:
    """Each phrase once under each of its keys, the commonest first."""
    rows, sums = count_keys(mix(keys, phrases), counts)
    order = np.argsort(-sums, kind="stable")
    rows = rows[order]
    distinct, lists = number_keys(keys[rows])
    return Listed(keys[rows[distinct]], lists, Weighed(phrases[rows], sums[order] ** power))


def _pair_gains(pairs: Columns, times: np.ndarray) -> Compact:
    keys = pair_key(pairs["before"], pairs["word"])
    rows, counts = count_keys(keys, pairs["count"])
    chance = (times[pairs["word"][rows]] + 0.1) / (times.sum() + 1)
    gains = (counts / chance + UNSEEN_PAIRS) / (times[pairs["before"][rows]] + UNSEEN_PAIRS)
    return index_gains(keys[rows], in_steps(np.log(gains)), in_steps(np.log1p(counts)))


def _shortlists(
    lexicon: Lexicon, times: np.ndarray, pairs: Columns, recalled: list[Listed]
) -> Shortlists:
    """With the words and common pairs that the recogniser wrote, by sound and by neighbour."""
    times = times[:-1] + 0.5 * lexicon.declared[:-1]
    words = np.flatnonzero(times)
    words = words[np.argsort(-times[words], kind="stable")]
    words = words[words > END_ROW]
    usable = pairs["common"] & (np.maximum(pairs["before"], pairs["word"]) < len(lexicon.ids))
    rows = np.flatnonzero(usable)[np.argsort(-pairs["count"][usable], kind="stable")]
    before, word, counts = (pairs[name][rows] for name in ("before", "word", "count"))
    inner = np.minimum(before, word) > END_ROW
    by_sound = (
        Weighed(words, times[words] ** filing.SOUND_POWER),
        Weighed(to_phrase(before, word, 0)[inner], counts[inner] ** filing.SOUND_POWER),
    )
    neighbours = filing.beside(len(times), before, word, counts**filing.CONTEXT_POWER)
    return filing.build_shortlists(lexicon.sounds, by_sound, [*recalled, *neighbours])
