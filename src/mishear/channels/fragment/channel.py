"""The three steps, fused. kenlm scores the candidates between two kernels, many turns at a time."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from mishear.channels.base import Channel, Grammar, Listener
from mishear.channels.batch import Hypotheses, References
from mishear.channels.driver import DONE, most_words
from mishear.channels.fragment import resampling
from mishear.channels.fragment.confusions import (
    DRAWS,
    Candidates,
    Confusions,
    build_confusions,
    confuse_turn,
    room_for_candidates,
    split_turn,
)
from mishear.channels.fragment.learning import fit_weights
from mishear.channels.fragment.resampling import Shortlist, Weights
from mishear.compiled.jit import bind, kernel
from mishear.compiled.pinned import pin
from mishear.compiled.strings import Strings
from mishear.corpus.evidence import Evidence
from mishear.language.scoring import LanguageModel, Spellings, room_for_lines, write_lines
from mishear.model.folder import Model
from mishear.text.alphabet import Alphabet
from mishear.text.tokens import MAX_WORDS, Words, room_for_words, split_words

_TURNS, _WORDS = 2048, 1 << 16
"""At a time. Candidates take far more memory than their text."""


class Proposing(NamedTuple):
    shortlist: Shortlist
    letters: Alphabet
    texts: Strings
    words: Words
    opens: np.ndarray
    spellings: Spellings
    lines: np.ndarray


class FragmentChannel(Channel):
    uses_language_model = True
    loop = staticmethod(resampling.loop)

    @classmethod
    def fit(cls, evidence: Evidence) -> Model:
        return fit_weights(evidence)

    @cached_property
    def confusions(self) -> Confusions:
        return build_confusions(self.model.tables["fragments"], self.model.tables["vocabulary"])

    @cached_property
    def language(self) -> LanguageModel:
        return LanguageModel.of(self.model.files)

    def listener(self, references: References, nbest: int) -> Listener:
        driver, language = self.driver(references, nbest), self.language
        words = room_for_words(references.longest())
        turns, room = (
            min(len(references.keys), _TURNS),
            most_words(min(len(words.ids), MAX_WORDS + 1)),
        )
        candidates = room_for_candidates(turns, _WORDS + DRAWS * room)
        scores, lines = np.empty(DRAWS * turns), room_for_lines(len(candidates.ids), DRAWS * turns)
        shortlist = self._shortlist(references, candidates, scores)
        opens = np.empty(len(words.ids), np.bool_)
        job = pin(
            Proposing(
                shortlist,
                self.speller.letters,
                references.texts,
                words,
                opens,
                language.spellings,
                lines,
            )
        )
        tables, propose = pin(shortlist), bind(_propose, job, 1.0, 0)

        def listen(odds: float, grammar: Grammar) -> Hypotheses:
            row, reason = 0, 0
            while reason != DONE:
                scored = language.score_lines(lines.data[: propose(job, odds, row)])
                scores[: len(scored)] = scored
                row, reason = driver.run(tables, odds, row)
            return driver.out

        return listen

    def resample(
        self, references: References, candidates: Candidates, scores: np.ndarray, nbest: int = 1
    ) -> tuple[Hypotheses, np.ndarray]:
        """The last step alone. Also gives the candidate that each turn took."""
        driver, shortlist = (
            self.driver(references, nbest),
            self._shortlist(references, candidates, scores),
        )
        driver.run(pin(shortlist), 1.0, 0)
        return driver.out, shortlist.chosen

    def _shortlist(
        self, references: References, candidates: Candidates, scores: np.ndarray
    ) -> Shortlist:
        weights = Weights() if self.as_published else Weights(**self.model.manifest["fragment"])
        chosen = np.empty(len(candidates.offsets) - 1, np.int64)
        span = np.array([0, len(chosen)])
        return Shortlist(
            self.confusions, weights, references.keys, span, candidates, scores, chosen
        )


@kernel
def _propose(job: Proposing, odds: float, first: int) -> int:
    """Shortlist as many turns as fit, and write their candidates as lines. Returns their size."""
    shortlist, texts, turns = job.shortlist, job.texts, 0
    found, table = shortlist.candidates, shortlist.confusions
    for row in range(first, min(first + len(shortlist.chosen), len(shortlist.keys))):
        start, stop, key = texts.offsets[row], texts.offsets[row + 1], shortlist.keys[row]
        ids = job.words.ids[: split_words(job.letters, texts.data, start, stop, job.words, 0)]
        split_turn(table, ids, key, job.opens)
        if not confuse_turn(table, ids, job.opens, key, odds, found, turns):
            break
        turns += 1
    shortlist.span[0], shortlist.span[1] = first, first + turns
    return write_lines(
        job.spellings, found.ids, found.bounds[: found.offsets[turns] + 1], job.lines
    )
