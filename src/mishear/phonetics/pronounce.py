"""Pronounce any word: from the user's lexicon, else from CMUdict, else by espeak-ng's rules."""

import unicodedata
from bisect import bisect_left, bisect_right
from functools import cache
from itertools import islice, product

import numpy as np
import polars as pl

from mishear.compiled.lookup import find_many
from mishear.forking import fork_safe
from mishear.language.general import general_english
from mishear.model.folder import Model
from mishear.phonetics import english, espeak, kanji
from mishear.phonetics.languages import language_of_script, primary_language
from mishear.phonetics.phones import BOUNDARY, read_ipa
from mishear.text.tokens import normalise, tokenise

_MOST_LETTERS = 64
"""Longer tokens are not words, and have no pronunciation."""
LONGEST_PHRASE = 50
"""In words. The rest of a longer text is not pronounced."""
MOST_VARIANTS = 16
"""The pronunciations of a phrase multiply, so only this many are kept."""


class Pronouncer:
    """Pronunciations in one language. Safe to share between threads."""

    def __init__(self, language: str | None = "en", lexicon: pl.DataFrame | None = None) -> None:
        code = (language or "en").lower().replace("_", "-")
        self.language = "en-us" if code == "en" else code
        self._american = self.language == "en-us"
        if not self._american:
            espeak.check_language(self.language)
        self._own: dict[str, list[str]] = {}
        if lexicon is not None:
            for word, pronunciation in zip(lexicon["word"], lexicon["pronunciation"], strict=True):
                self._own.setdefault(normalise(word), []).append(pronunciation)

    def pronounce(self, word: str) -> list[str]:
        """The word's variants, the usual one first. Marks and symbols have none."""
        if len(word) > _MOST_LETTERS:
            return []
        plain = normalise(word.encode(errors="ignore").decode())
        if plain in self._own:
            found = self._own[plain]
        elif not plain or not plain[0].isalnum():
            found = []
        else:
            found = (self._american and _cmudict().find(plain, word)) or self._by_rule(plain)
        return [variant for variant in dict.fromkeys(found) if variant]

    def pronounce_phrase(self, text: str) -> list[str]:
        """The variants of a run of words, leaving out the words that have none."""
        words = tokenise([text]).spellings(slice(LONGEST_PHRASE)).to_pylist()
        spoken = filter(None, map(self.pronounce, words))
        phrases = map(f" {BOUNDARY} ".join, islice(product(*spoken), MOST_VARIANTS))
        return list(filter(None, phrases))

    def _by_rule(self, word: str) -> list[str]:
        language = self.language
        # Asked in another language, espeak-ng would name the script: "Chinese letter".
        foreign = language_of_script(word)
        if language == "ja" and foreign == "zh":
            return [_transcribe(kana, "ja") for kana in kanji.readings(word)]
        if foreign in ("zh", "ja") and not language.startswith(("zh", "cmn", "yue", "hak")):
            language = foreign
        return [_transcribe(word, language)] if unicodedata.category(word[0]) != "Lm" else []


def pronouncer_of(model: Model) -> Pronouncer:
    return Pronouncer(model.manifest["language"], model.tables.get("lexicon"))


def listed_words(model: Model, vocabulary: pl.DataFrame) -> np.ndarray:
    """Ids of the words in the user's lexicon, and in the pronouncing dictionary if there is one."""
    lexicon = model.tables.get("lexicon")
    own = tokenise([] if lexicon is None else lexicon["word"]).ids
    if not is_english(model, vocabulary):
        return own
    return np.append(own, tokenise(english.cmudict()["word"]).ids)


def is_english(model: Model, vocabulary: pl.DataFrame) -> bool:
    """English is also the guess for an unknown language, so most of the words must bear it out."""
    if primary_language(model.manifest["language"]) != "en":
        return False
    said, ids = vocabulary["said"].to_numpy(), tokenise(vocabulary["word"]).ids
    return 2 * said[find_many(general_english().ngrams.rows, ids) >= 0].sum() >= said.sum()


def _transcribe(word: str, language: str) -> str:
    ipa = espeak.transcribe(word, language)
    return " ".join(read_ipa(english.like_cmudict(ipa) if language == "en-us" else ipa))


class _SortedDictionary:
    """Binary search starts up in a fraction of the time that filling a dict takes."""

    def __init__(self, entries: pl.DataFrame) -> None:
        self._keys = entries["key"].to_list()
        self._words, self._pronunciations = entries["word"], entries["pronunciation"]

    def find(self, key: str, written: str) -> list[str]:
        """Apostrophes decide between "we'll" and "well", but "dont" still finds "don't"."""
        rows = range(bisect_left(self._keys, key), bisect_right(self._keys, key))
        spelling = written.lower().replace("’", "'")
        exact = [row for row in rows if self._words[row] == spelling] if len(rows) > 1 else []
        return [self._pronunciations[row] for row in exact or rows]


@cache
def _cmudict() -> _SortedDictionary:
    return _SortedDictionary(_sorted_entries())


@fork_safe
def _sorted_entries() -> pl.DataFrame:
    entries = english.cmudict().with_columns(key=pl.col("word").str.replace_all("'", ""))
    return entries.sort("key", maintain_order=True)
