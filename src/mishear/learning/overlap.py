"""Tell whether a file was learned from, which would flatter an evaluation."""

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.compiled.random import mix
from mishear.corpus.aligned import Aligned, align_pairs
from mishear.corpus.sample import column_hashes
from mishear.model.folder import Model

_DISTINCTIVE_WORDS = 6


def fit_fingerprints(sample: Aligned) -> pl.DataFrame:
    return pl.DataFrame({"fingerprint": _fingerprints(sample)})


def learned_share(model: Model, turns: pa.Table) -> float:
    """An estimate of the share of `turns` that the model learned from."""
    found = _fingerprints(align_pairs(turns))
    corpus = model.manifest["corpus"]
    matches = np.isin(found, model.tables["fingerprints"]["fingerprint"].to_numpy()).sum()
    return min(1.0, float(matches / max(len(found), 1)) * corpus["turns"] / corpus["sampled"])


def _fingerprints(batch: Aligned) -> np.ndarray:
    """Of misheard turns that are not short: others recur in any two files by chance."""
    hashes = mix(batch.said.signatures(), batch.heard.signatures())
    hashes = mix(hashes, column_hashes(batch.turns, "confidence"))
    long = batch.said.sizes() + batch.heard.sizes() >= _DISTINCTIVE_WORDS
    return np.unique(hashes[long & (batch.errors() > 0)])
