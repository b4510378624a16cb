"""What each word can become, and how likely that is after a given word (Eq. 7)."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from mishear.channels.phonetic.bigrams import (
    Bigrams,
    is_known,
    log_probability,
    read_bigrams,
    row_of,
)
from mishear.compiled.jit import flat, inline, subroutine
from mishear.compiled.lookup import Index, build_index, find, slot_of
from mishear.compiled.random import mix
from mishear.compiled.strings import hash_strings
from mishear.model.folder import Model
from mishear.phonetics.boundaries import Splitter
from mishear.phonetics.constants import Constants
from mishear.phonetics.distance import silence_distance
from mishear.phonetics.pronounce import Pronouncer
from mishear.phonetics.rivals import Rivals
from mishear.text.tokens import tokenise

KINDS = ("substitution", "deletion", "insertion", "merge", "split")
SUBSTITUTION, DELETION, INSERTION, MERGE, SPLIT = range(len(KINDS))
KIND, FIRST, SECOND, DISTANCE, GAIN = range(5)
"""The columns of a choice. GAIN is its log probability, less that of what was said."""

SILENCE = 0
"""The id of the gap before a word, whose choices are insertions."""
NOTHING = -1

_SUBSTITUTES, _INSERTIONS, _SPLITS = 14, 8, 3
MOST_CHOICES = _SUBSTITUTES + _SPLITS + 2

_MERGED_WORDS, _MERGES_PER_WORD = 4_000, 5
_CAPACITY = 1 << 15
_MERGES = pl.Schema(
    {"first": pl.Int64, "second": pl.Int64, "whole": pl.Int64, "distance": pl.Float64}
)


class ChoiceTables(NamedTuple):
    """One thread's view of the channel."""

    language: Bigrams
    merges: Index
    merged: np.ndarray
    """Rows of the word that two become, and its distance."""
    entries: Index
    """From the hash of each spelling met so far to its row of `stored` and `counts`.

    Not from its id, which "well" shares with "we'll".
    """
    stored: np.ndarray
    counts: np.ndarray
    choices: np.ndarray
    """Scratch, which `list_choices` fills."""


class Lexicon:
    """The words that the recogniser can hear, searched by sound."""

    def __init__(self, model: Model, pronouncer: Pronouncer) -> None:
        vocabulary = model.tables["vocabulary"]
        self.language, self.spellings = read_bigrams(model.files, vocabulary["word"])
        # A word that neither the recogniser nor a dictionary has may be a transcriber's slip.
        hearable = is_known(self.language)
        hearable[: vocabulary.height] &= flat(vocabulary["heard"], bool) | flat(
            vocabulary["ordinary"], bool
        )
        # Candidates go by the default constants, so that fitting and hearing see the same ones.
        usual = Constants()
        self._handicaps = -usual.lm_weight / usual.sharpness * self.language.unigrams[:-2]
        self._pronouncer = pronouncer
        self._variants = [
            pronouncer.pronounce(word) if known else []
            for word, known in zip(self.spellings.to_list(), hearable, strict=True)
        ]
        self.rivals = Rivals(self._variants, usual.sharpness, self._handicaps)
        self._splitter = Splitter(self._variants, self._handicaps)
        self.choices_of = lru_cache(_CAPACITY)(self._choices_of)

    def find_merges(self) -> pl.DataFrame:
        """The pairs of words that sound like each of the commoner words."""
        common = np.argsort(-self.language.unigrams[:-2], kind="stable")[:_MERGED_WORDS].tolist()
        rows = [
            (first, second, whole, distance)
            for whole in common
            for first, second, distance in self._splitter.splits(
                self._variants[whole], _MERGES_PER_WORD
            )
        ]
        merges = pl.DataFrame(rows, _MERGES, orient="row").sort("distance", maintain_order=True)
        return merges.unique(["first", "second"], keep="first", maintain_order=True)

    def _choices_of(self, word: str) -> np.ndarray:
        """A word's choices, without gains. The empty word is SILENCE."""
        if not word:
            found = self.rivals.of([], _INSERTIONS)
            rows = [(INSERTION, row, NOTHING, d) for row, d in zip(*found[:2], strict=True)]
            return np.reshape(rows, (-1, GAIN))
        word_id, variants = int(tokenise([word]).ids[0]), self._pronouncer.pronounce(word)
        rows = [(DELETION, NOTHING, NOTHING, min(map(silence_distance, variants), default=0.0))]
        if variants:
            found = self.rivals.of(variants, _SUBSTITUTES + 4)
            likeliest = np.argsort(found.distances + self._handicaps[found.entries], kind="stable")
            own = find(self.language.rows, word_id)
            pairs = zip(found.entries[likeliest], found.distances[likeliest], strict=True)
            rows += [(SUBSTITUTION, row, NOTHING, d) for row, d in pairs if row != own][
                :_SUBSTITUTES
            ]
            rows += [(SPLIT, *split) for split in self._splitter.splits(variants, _SPLITS)]
        return np.array(rows)


class ChoiceCache:
    """One thread's tables, which gain each word's choices when it is first met."""

    def __init__(self, lexicon: Lexicon, merges: pl.DataFrame) -> None:
        self._lexicon = lexicon
        self.tables = ChoiceTables(
            lexicon.language,
            build_index(mix(flat(merges["first"]), flat(merges["second"]))),
            np.column_stack([flat(merges[name], np.float64) for name in ("whole", "distance")]),
            np.empty((2 * _CAPACITY, 2), np.int64),
            np.empty((_CAPACITY, MOST_CHOICES, GAIN), np.float32),
            np.empty(_CAPACITY, np.int64),
            np.empty((MOST_CHOICES, GAIN + 1)),
        )
        self._forget()

    def add(self, word: str) -> None:
        # There is room for the longest utterance, so forgetting cannot go on for ever.
        if self._size == _CAPACITY:
            self._forget()
        choices, tables = self._lexicon.choices_of(word), self.tables
        tables.stored[self._size, : len(choices)] = choices
        tables.counts[self._size] = len(choices)
        key = hash_strings([word])[0]
        tables.entries[slot_of(tables.entries, key)] = key, self._size
        self._size += 1

    def _forget(self) -> None:
        self.tables.entries[:], self._size = -1, 0
        self.add("")


@subroutine
def list_choices(
    tables: ChoiceTables, history: int, spelling: int, word: int, following: int
) -> int:
    """Put the errors that can befall a word in `tables.choices`, and return how many.

    `history` is the row of the word heard before. The last two are ids, or SILENCE.
    """
    language, choices, entry = tables.language, tables.choices, find(tables.entries, spelling)
    own, count = row_of(language, word), tables.counts[entry]
    said = 0.0 if word == SILENCE else log_probability(language, history, own)
    for at in range(count):
        for column in range(GAIN):
            choices[at, column] = tables.stored[entry, at, column]
        choices[at, GAIN] = _log_of(language, history, choices, at) - said
    after = row_of(language, following)
    merge = find(tables.merges, mix(own, after))
    if merge >= 0:
        choices[count, KIND], choices[count, SECOND] = MERGE, NOTHING
        choices[count, FIRST], choices[count, DISTANCE] = (
            tables.merged[merge, 0],
            tables.merged[merge, 1],
        )
        said += log_probability(language, own, after)
        choices[count, GAIN] = _log_of(language, history, choices, count) - said
    return count + (merge >= 0)


@inline
def _log_of(language: Bigrams, history: int, choices: np.ndarray, at: int) -> float:
    total = 0.0
    for column in range(FIRST, SECOND + 1):
        row = int(choices[at, column])
        if row != NOTHING:
            total += log_probability(language, history, row)
            history = row
    return total
