"""Keep a bounded table of fragments, and calibrate resampling on turns that it has not seen."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein

from mishear.channels.fragment.calibration import Trial, match_moments
from mishear.channels.fragment.counting import count_fragments
from mishear.channels.fragment.sampling import Candidates, build_confusions, confuse, split
from mishear.channels.fragment.weights import features
from mishear.compiled.random import mix
from mishear.corpus.aligned import Aligned, align_pairs
from mishear.corpus.evidence import Evidence
from mishear.corpus.sample import column_hashes
from mishear.language.learn import fit_language
from mishear.language.ngrams import count_ngrams
from mishear.language.scoring import LanguageModel
from mishear.model.folder import Model
from mishear.text.tokens import Tokens, tokenise

MOST_ROWS = 100_000
"""Beyond this, the rarest fragments of several words are left out."""

_FOLDS = 5
_ENOUGH_WORDS = 30_000


def fit_fragments(evidence: Evidence) -> Model:
    table = _bounded(evidence.counts["fragments"])
    heard = tokenise(table["heard"])
    unspellable = heard.rows()[~np.isin(heard.ids, evidence.word_ids)]
    table = table.filter(np.bincount(unspellable, minlength=table.height) == 0)
    weights = match_moments([_trial(evidence, held) for held in _folds(evidence.sample)])
    return Model({"fragment": weights._asdict()}, {"fragments": table})


def _bounded(counts: pl.DataFrame) -> pl.DataFrame:
    several = pl.col("said").str.contains(" ", literal=True)
    table = counts.with_columns(frequency=pl.col("count").sum().over("said"))
    too_rare = table.filter(several)["frequency"].sort(descending=True).slice(MOST_ROWS).max()
    return table.filter(~several | (pl.col("frequency") > (too_rare or 0))).drop("frequency")


def _folds(sample: Aligned) -> Iterator[Aligned]:
    """Whole dialogues where there are any, and only as many folds as it takes."""
    dialogues = column_hashes(sample.turns, "dialogue")
    folds = np.where(dialogues != 0, dialogues, np.arange(len(dialogues))) % _FOLDS
    words = 0
    for fold in range(_FOLDS):
        held = (folds == fold) & sample.logged()
        if held.any() and words < _ENOUGH_WORDS:
            words += sample.said.sizes()[held].sum()
            yield align_pairs(sample.turns.select(["reference", "hypothesis"]).filter(held))


def _trial(evidence: Evidence, held: Aligned) -> Trial:
    """Over-generate for the held turns, from what the rest of the corpus counted."""
    counts, files = evidence.counts, evidence.model.files
    confusions = build_confusions(_bounded(_without(counts["fragments"], count_fragments(held))))
    if evidence.settings.lm is None:
        files = fit_language(_without(counts["ngrams"], count_ngrams(held.said))).files
    language = LanguageModel.of(files)

    keys = mix(held.said.signatures(), np.arange(held.turns.num_rows))
    found = confuse(confusions, held.said, split(confusions, held.said, keys), keys, 1.0)
    return Trial(
        real=np.column_stack([held.heard.sizes(), held.errors()]),
        sizes=np.diff(found.offsets),
        drawn=np.column_stack([np.diff(found.bounds), _errors(held.said, found)]),
        features=features(language, found.ids, found.bounds, found.edits),
        draws=found.draws,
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


def _without(counts: pl.DataFrame, part: pl.DataFrame) -> pl.DataFrame:
    keys = [name for name in counts.columns if name != "count"]
    left = pl.col("count") - pl.col("count_right").fill_null(0)
    rest = counts.join(part, on=keys, how="left", maintain_order="left")
    return rest.select(*keys, left).filter(pl.col("count") > 0)
