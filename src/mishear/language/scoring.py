"""Probabilities from kenlm, for words in any spelling."""

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import kenlm
import numpy as np

from mishear.compiled.jit import kernel, subroutine
from mishear.compiled.lookup import Index, build_index, find
from mishear.compiled.strings import Strings, copy_bytes, to_strings
from mishear.errors import MishearError
from mishear.language.arpa import END, START, UNKNOWN, list_words
from mishear.text.spelling import LONGEST_WORD
from mishear.text.tokens import tokenise

ARPA_FILE, BINARY_FILE = "language.arpa", "language.bin"
BINARY_MAGIC = b"mmap lm http://kheafield.com/code"
_CPP_TRACE = re.compile(r"^.* threw \w+\.?(\s*because `.*?'\.)?", re.DOTALL)


class Spellings(NamedTuple):
    """A language model's words as kenlm is to be given them."""

    rows: Index
    texts: Strings
    """Each with a space after it. The unknown word comes first, so a word's is its row plus one."""


class LanguageModel:
    """A strict ARPA file or a kenlm binary, loaded. It is safe to share among threads.

    Words are matched by their ids, so "what's" finds a model's WHAT'S or whats. Where a model has
    several spellings of one word, the likeliest stands for it.
    """

    def __init__(self, content: bytes) -> None:
        self._model = _load(content)
        listed = _binary_words(content) if content.startswith(BINARY_MAGIC) else list_words(content)
        listed = [word for word in listed if word not in (START, END, UNKNOWN)]
        listed = [word for word in listed if len(word.encode()) <= LONGEST_WORD]
        listed.sort(key=self._log10)
        tokens = tokenise(listed)
        single = np.flatnonzero(tokens.sizes() == 1)
        self.words: list[str] = [listed[row] for row in single]
        """The vocabulary as the model spells it, rarest first."""
        rows = build_index(tokens.ids[tokens.offsets[single]])
        self.spellings = Spellings(
            rows, to_strings([f"{word} " for word in (UNKNOWN, *self.words)])
        )

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> "LanguageModel":
        """The one among a model's files."""
        return cls(files[BINARY_FILE] if BINARY_FILE in files else files[ARPA_FILE])

    def score(self, ids: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The log10 probability of each whole sentence `ids[offsets[i]:offsets[i + 1]]`."""
        return np.array(self.score_lines(self._spell(ids, offsets)))

    def score_lines(self, lines: memoryview) -> list[float]:
        """The same for the sentences that `write_lines` wrote."""
        return list(map(self._model.score, bytes(lines).splitlines()))

    def probabilities(
        self, phrases: Sequence[str], after: Sequence[str] | None = None
    ) -> np.ndarray:
        """The probability of each word or phrase, alone or following its own entry in `after`.

        An entry of `after` with no words stands for the start of a sentence.
        """
        spelled = self._respell(phrases)
        if after is None:
            return 10.0 ** np.array([self._log10(phrase) for phrase in spelled])
        logs = [
            self._log10(history + phrase, not history) - self._log10(history)
            for history, phrase in zip(self._respell(after), spelled, strict=True)
        ]
        return 10.0 ** np.array(logs)

    def _log10(self, phrase: str | bytes, opens_sentence: bool = False) -> float:
        return self._model.score(phrase, opens_sentence, False)

    def _respell(self, texts: Sequence[str]) -> list[bytes]:
        tokens = tokenise(texts)
        return bytes(self._spell(tokens.ids, tokens.offsets)).splitlines()

    def _spell(self, ids: np.ndarray, offsets: np.ndarray) -> memoryview:
        lines = room_for_lines(len(ids), len(offsets))
        return lines.data[: _write_all(self.spellings, ids, offsets, lines)]


def room_for_lines(words: int, sentences: int) -> np.ndarray:
    return np.empty(words * (LONGEST_WORD + 1) + sentences, np.uint8)


@subroutine
def write_lines(
    spellings: Spellings, ids: np.ndarray, offsets: np.ndarray, lines: np.ndarray
) -> int:
    """Write each sentence `ids[offsets[i]:offsets[i + 1]]` as a line, and return their size."""
    data, bounds, at = spellings.texts.data, spellings.texts.offsets, 0
    for sentence in range(len(offsets) - 1):
        for word in range(offsets[sentence], offsets[sentence + 1]):
            row = find(spellings.rows, ids[word]) + 1
            at = copy_bytes(data, bounds[row], bounds[row + 1], lines, at)
        lines[at] = 10
        at += 1
    return at


@kernel
def _write_all(
    spellings: Spellings, ids: np.ndarray, offsets: np.ndarray, lines: np.ndarray
) -> int:
    return write_lines(spellings, ids, offsets, lines)


def _load(content: bytes) -> kenlm.Model:
    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    config.load_method = kenlm.LoadMethod.READ  # A copy in memory outlives the file.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "language")
        path.write_bytes(content)
        try:
            return kenlm.Model(os.fspath(path), config)
        except OSError as error:
            cause = _CPP_TRACE.sub("", str(error.__cause__))
            raise MishearError(f"kenlm cannot load it: {' '.join(cause.split())}") from error


def _binary_words(content: bytes) -> list[str]:
    """A binary file ends with its words, the unknown one first and a zero byte after each."""
    start = content.rfind(UNKNOWN.encode() + b"\0")
    if start < 0:
        raise MishearError("the kenlm binary lists no words: build it again without -v")
    return content[start:].decode(errors="replace").split("\0")[:-1]
