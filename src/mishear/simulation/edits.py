"""Follow what a user's own step, between two stages, did to the reference or the hypothesis."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mishear.compiled.jit import flat
from mishear.compiled.random import mix
from mishear.corpus.aligned import align_pairs
from mishear.corpus.sample import column_hashes
from mishear.simulation.blocks import Run
from mishear.simulation.columns import (
    FEATURES,
    error_features,
    hypotheses_of,
    list_offsets,
    put,
    put_error_features,
    put_result,
    whole,
)
from mishear.simulation.stages import Stage

_TEXTS = "_features_of"
"""A hash of the texts that `FEATURES` describes."""


def run_after_edits(stage: Stage, run: Run, turns: pa.Table) -> pa.Table:
    if _TEXTS in turns.column_names:
        edited = flat(turns[_TEXTS]) != _hash_texts(turns)
        turns = turns.drop_columns(_TEXTS)
        if edited.any():
            turns = _renew_features(run, _lead_lists_with_hypothesis(turns), edited)
    turns = stage(run, turns)
    return put(turns, _TEXTS, _hash_texts(turns)) if FEATURES in turns.column_names else turns


def _lead_lists_with_hypothesis(turns: pa.Table) -> pa.Table:
    entries, offsets = hypotheses_of(turns), list_offsets(turns)
    leads = np.isin(np.arange(len(entries)), offsets)
    best = whole(turns["hypothesis"]).cast(entries.type)
    return put_result(turns, "hypothesis", pc.replace_with_mask(entries, leads, best))


def _renew_features(run: Run, turns: pa.Table, stale: np.ndarray) -> pa.Table:
    pairs = turns.select(["reference", "hypothesis"]).filter(stale)
    aligned = align_pairs(pairs, run.blocks.model.manifest.get("language"))
    features = error_features(turns).copy()
    features[stale] = np.c_[aligned.heard.signatures(), aligned.heard.sizes(), aligned.errors()]
    return put_error_features(turns, features)


def _hash_texts(turns: pa.Table) -> np.ndarray:
    return mix(column_hashes(turns, "reference"), column_hashes(turns, "hypothesis"))
