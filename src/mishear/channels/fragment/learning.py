"""Calibrate resampling on turns that the table of fragments has not seen."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from mishear.channels.fragment.calibration import Fold, match_moments
from mishear.channels.fragment.confusions import Candidates, build_confusions, confuse, split
from mishear.channels.fragment.counting import FRAGMENTS
from mishear.compiled.random import mix
from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import subtract
from mishear.corpus.evidence import Evidence
from mishear.language.learn import language_without
from mishear.language.scoring import LanguageModel
from mishear.model.folder import Model
from mishear.text.tokens import Tokens

_ENOUGH_WORDS = 30_000


def fit_weights(evidence: Evidence) -> Model:
    weights = match_moments([_overgenerate(evidence, held) for held in _folds(evidence)])
    return Model({"fragment": weights._asdict()})


def _folds(evidence: Evidence) -> Iterator[Aligned]:
    """The turns that have a hypothesis, in only as many folds as it takes."""
    words = 0
    for _, fold in evidence.folds():
        if (logged := fold.logged()).any():
            words += fold.said.sizes()[logged].sum()
            yield fold.take(np.flatnonzero(logged))
        if words >= _ENOUGH_WORDS:
            return


def _overgenerate(evidence: Evidence, held: Aligned) -> Fold:
    """Over-generate for the held turns, from what the rest of the corpus counted."""
    tables = evidence.model.tables
    rest = subtract(tables["fragments"], evidence.recount(FRAGMENTS, held))
    confusions = build_confusions(rest, tables["vocabulary"])
    language = LanguageModel.of(language_without(evidence, held).files)

    keys = mix(held.said.signatures(), np.arange(held.turns.num_rows))
    found = confuse(confusions, held.said, split(confusions, held.said, keys), keys, 1.0)
    return Fold(
        real=np.column_stack([held.heard.sizes(), held.errors()]),
        sizes=np.diff(found.offsets),
        drawn=np.column_stack([np.diff(found.bounds), _errors(held.said, found)]),
        draws=found.draws,
        scores=language.score(found.ids, found.bounds),
        edits=found.edits,
    )


def _errors(said: Tokens, found: Candidates) -> list[int]:
    """Fewer than the fragments' edits add up to, where an insertion meets a deletion."""
    ids, bounds, words = found.ids.tolist(), found.bounds.tolist(), said.ids.tolist()
    turns = zip(pairwise(said.offsets.tolist()), pairwise(found.offsets.tolist()), strict=True)
    return [
        Levenshtein.distance(words[start:stop], ids[bounds[candidate] : bounds[candidate + 1]])
        for (start, stop), candidates in turns
        for candidate in range(*candidates)
    ]
