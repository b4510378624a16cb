"""The steps of `sampling`, fused, over a model's tables."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from mishear.channels.base import Channel, Grammar, Listener
from mishear.channels.batch import Hypotheses, References
from mishear.channels.fragment.learning import fit_weights
from mishear.channels.fragment.sampling import (
    Confusions,
    build_confusions,
    confuse,
    resample,
    split,
)
from mishear.channels.fragment.spelling import spell_candidates
from mishear.channels.fragment.weights import Weights, features, log_weights
from mishear.channels.fragment.withholding import stand_ins
from mishear.compiled.pinned import pin
from mishear.compiled.strings import Strings
from mishear.confidence.cells import EDITS, LENGTH, SIGNATURE
from mishear.corpus.evidence import Evidence
from mishear.errors import MishearError
from mishear.language.scoring import LanguageModel
from mishear.model.folder import Model
from mishear.text.spelling import Speller, build_speller
from mishear.text.tokens import MAX_WORDS, Tokens, tokenise

_CHUNK_BYTES = 1 << 16  # Candidates take far more memory than their text.


class FragmentChannel(Channel):
    uses_language_model = True

    @classmethod
    def fit(cls, evidence: Evidence) -> Model:
        return fit_weights(evidence)

    @cached_property
    def confusions(self) -> Confusions:
        tables = self.model.tables
        return build_confusions(tables["fragments"], stand_ins(tables["vocabulary"]))

    @cached_property
    def speller(self) -> Speller:
        return pin(build_speller(self.model.tables["vocabulary"], self.style))

    @cached_property
    def language(self) -> LanguageModel:
        return LanguageModel.of(self.model.files)

    @cached_property
    def weights(self) -> Weights:
        return Weights() if self.as_published else Weights(**self.model.manifest["fragment"])

    def weigh(
        self, ids: np.ndarray, bounds: np.ndarray, edits: np.ndarray, draws: np.ndarray
    ) -> np.ndarray:
        """The log weight of each candidate."""
        return log_weights(features(self.language, ids, bounds, edits), draws, self.weights)

    def listener(self, batch: References, nbest: int) -> Listener:
        def listen(odds: float, grammar: Grammar) -> Hypotheses:
            data, offsets = batch.texts
            parts = []
            for first, last in _chunks(offsets):
                bounds = offsets[first : last + 1]
                said = read_words(Strings(data[bounds[0] : bounds[-1]], bounds - bounds[0]), first)
                parts.append(self._hear(said, batch.keys[first:last], nbest, odds))
            return parts[0] if len(parts) == 1 else _join(parts)

        return listen

    def _hear(self, said: Tokens, keys: np.ndarray, nbest: int, odds: float) -> Hypotheses:
        opens = split(self.confusions, said, keys)
        found = confuse(self.confusions, said, opens, keys, odds)
        weights = self.weigh(found.ids, found.bounds, found.edits, found.draws)
        chosen, lists = resample(weights, found.offsets, keys, nbest)
        texts = spell_candidates(self.speller, said, found, chosen, lists)
        best = chosen[lists[:-1]]
        return Hypotheses(
            texts, lists, error_features(found.signatures, found.bounds, found.edits, best)
        )


def read_words(texts: Strings, first_row: int = 0) -> Tokens:
    said = tokenise(texts)
    if len(said.ids) > MAX_WORDS and said.sizes().max() > MAX_WORDS:
        row = first_row + said.sizes().argmax()
        raise MishearError(f"text {row + 1} has more than {MAX_WORDS:,} words")
    return said


def error_features(
    signatures: np.ndarray, bounds: np.ndarray, edits: np.ndarray, best: np.ndarray
) -> np.ndarray:
    """`Hypotheses.error_features`, given each turn's best candidate."""
    table = np.empty((len(best), 3), np.int64)
    table[:, SIGNATURE], table[:, EDITS] = signatures[best], edits[best]
    table[:, LENGTH] = bounds[best + 1] - bounds[best]
    return table


def _chunks(offsets: np.ndarray) -> list[tuple[int, int]]:
    """Ranges of rows, and at least one."""
    if offsets[-1] <= _CHUNK_BYTES:
        return [(0, len(offsets) - 1)]
    firsts = np.searchsorted(offsets, np.arange(0, offsets[-1], _CHUNK_BYTES))
    return list(pairwise(sorted({*firsts.tolist(), len(offsets) - 1})))


def _join(parts: list[Hypotheses]) -> Hypotheses:
    def chain(offsets: list[np.ndarray]) -> np.ndarray:
        return np.cumsum(np.concatenate([[0], *map(np.diff, offsets)]))

    texts = Strings(
        np.concatenate([part.texts.data for part in parts]),
        chain([part.texts.offsets for part in parts]),
    )
    lists = chain([part.offsets for part in parts])
    return Hypotheses(texts, lists, np.concatenate([part.error_features for part in parts]))
