"""Every word that the channel knows: general language's first, and then the model's own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.channels.contextual.counts import NOT_WORDS
from mishear.channels.contextual.language import Language, general_language
from mishear.channels.contextual.sounds import SOUND_BYTES, pack_sounds
from mishear.compiled.lookup import Index, build_index, cache_lines, find_many, slot_of
from mishear.compiled.strings import Strings, to_arrow, to_strings
from mishear.corpus.privacy import WITHHELD_ID
from mishear.model.folder import Model
from mishear.phonetics.pronounce import Pronouncer, is_english, pronouncer_of
from mishear.text.spelling import LONGEST_WORD
from mishear.text.tokens import MAX_WORDS, normalise, tokenise

_MOST_GUESTS = MAX_WORDS + 10_000


@dataclass(frozen=True)
class Lexicon:
    language: Language
    pronouncer: Pronouncer
    ids: np.ndarray
    spellings: Strings
    rows: Index
    sounds: np.ndarray
    """This and the next two have a last row that stands for any other word."""
    common: np.ndarray
    declared: np.ndarray
    """The word is in the user's ontology, lexicon or language model."""
    of_stored: np.ndarray
    """The row for each row of the vocabulary, and then for each of NOT_WORDS."""

    def rows_of(self, ids: np.ndarray) -> np.ndarray:
        return find_many(self.rows, ids) % len(self.sounds)


def own_words(model: Model, declared: pl.Series) -> pl.DataFrame:
    """The `declared` words, and the vocabulary's that general language lacks, pronounced."""
    logged, given = model.tables["vocabulary"]["word"], tokenise(declared)
    ids = tokenise(logged).ids
    new = (find_many(_language_of(model).ngrams.rows, ids) < 0) & (ids != WITHHELD_ID)
    words = pl.DataFrame(
        {
            "id": np.concatenate([ids[new], given.ids]),
            "word": pl.concat([logged.filter(new), pl.Series(given.spellings())]),
        }
    )
    words = words.filter(
        pl.col("id").is_first_distinct(), pl.col("word").str.len_bytes() <= LONGEST_WORD
    )
    spoken = _pronunciations(pronouncer_of(model), words["word"].to_list())
    return words.select(
        "word",
        pronunciation=pl.Series(spoken, dtype=pl.String),
        declared=pl.Series(np.isin(words["id"].to_numpy(), given.ids)),
    )


def load_lexicon(model: Model) -> Lexicon:
    language, table = _language_of(model), model.tables["own_words"]
    own, vocabulary = tokenise(table["word"]), model.tables["vocabulary"]
    new = find_many(language.ngrams.rows, own.ids) < 0
    ids = np.concatenate([language.ngrams.ids, own.ids[new]])
    spellings = to_strings(pa.concat_arrays([to_arrow(language.spellings), own.spellings(new)]))
    rows = build_index(ids)
    own_rows = find_many(rows, own.ids)
    sounds = np.concatenate([language.sounds, np.zeros((new.sum() + 1, SOUND_BYTES), np.uint8)])
    sounds[own_rows] = pack_sounds(own.texts, to_strings(table["pronunciation"]))
    stored = np.concatenate([tokenise(vocabulary["word"]).ids, NOT_WORDS])
    of_stored = find_many(rows, stored) % len(sounds) * (stored != 0)
    common, declared = np.zeros((2, len(sounds)), bool)
    common[of_stored[: vocabulary.height]] = vocabulary["common"].to_numpy()
    declared[own_rows] = table["declared"].to_numpy()
    pronouncer = pronouncer_of(model)
    return Lexicon(language, pronouncer, ids, spellings, rows, sounds, common, declared, of_stored)


class Guests:
    """Words beyond the lexicon, pronounced when an error first falls on them. For one thread."""

    def __init__(self, lexicon: Lexicon, room: int = _MOST_GUESTS) -> None:
        self._pronouncer = lexicon.pronouncer
        self._first = self._next = len(lexicon.sounds)
        self.rows = np.full((1 << (2 * room).bit_length(), 2), -1, np.int64)
        self.sounds = cache_lines(self._first + room, np.uint8, SOUND_BYTES)
        self.sounds[: self._first] = lexicon.sounds

    def add(self, words: Sequence[str], ids: Sequence[int]) -> None:
        if self._next + len(words) > len(self.sounds):
            self.rows[:], self._next = -1, self._first
        words = [*map(normalise, words)]  # So that it does not matter which spelling came first.
        spoken = to_strings(_pronunciations(self._pronouncer, words))
        self.sounds[self._next : self._next + len(words)] = pack_sounds(to_strings(words), spoken)
        for word_id in ids:
            self.rows[slot_of(self.rows, word_id)] = word_id, self._next
            self._next += 1


def _language_of(model: Model) -> Language:
    return general_language(is_english(model, model.tables["vocabulary"]))


def _pronunciations(pronouncer: Pronouncer, words: Sequence[str]) -> list[str]:
    return [next(iter(pronouncer.pronounce(word)), "") for word in words]
