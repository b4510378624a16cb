"""Fit each cell's distribution to the logged scores."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import polars as pl

from mishear.confidence.cells import (
    ALL,
    BAND_STEP,
    BY_ACT,
    BY_SENTENCE,
    BY_WORDS,
    GAP,
    QUANTILES,
    cell_key,
    cell_of,
)
from mishear.confidence.scale import Scale, find_scale
from mishear.corpus.aligned import Aligned
from mishear.corpus.privacy import Privacy
from mishear.corpus.sample import column_hashes
from mishear.model.folder import Model

_FEWEST_SCORES = {ALL: 1, BY_WORDS: 1, BY_ACT: 1}
_USUAL_FEWEST = 12


def fit_confidence(sample: Aligned, understood: np.ndarray, privacy: Privacy) -> Model:
    """Nothing, if the corpus has no scores."""
    turns = pl.DataFrame(sample.turns)
    column = turns.get_column("confidence", default=pl.Series([None] * turns.height))
    scores = column.cast(pl.Float64).to_numpy()
    scored = np.isfinite(scores)
    if not scored.any():
        return Model()
    lists = _listed_scores(turns)
    scale = find_scale(scores[scored], lists["total"].to_numpy())
    scored = scale.holds(scores)
    features = sample.heard.signatures(), sample.heard.sizes(), sample.errors()
    context = [column_hashes(sample.turns, name) for name in ("condition", "task")]
    cells: dict[int, np.ndarray] = {}
    # A hash of a rare sentence would confirm a guess at it.
    learnable = {BY_ACT: understood >= 0, BY_SENTENCE: privacy.is_common(sample.heard)}
    for level in range(GAP):
        rows = scored & learnable.get(level, True)
        keys = cell_of(level, *features, *context, understood)
        cells.update(_distributions(keys[rows], scores[rows], _FEWEST_SCORES.get(level)))
    edges = np.quantile(scores[scored], QUANTILES[BAND_STEP:-1:BAND_STEP], method="hazen")
    cells.update(_gaps(lists, scale, edges))
    table = pl.DataFrame({"cell": list(cells), "quantiles": [q.tolist() for q in cells.values()]})
    return Model({"confidence": asdict(scale)}, {"confidence": table})


def _distributions(
    keys: np.ndarray, values: np.ndarray, fewest: int | None = None
) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(keys, kind="stable")
    distinct, starts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    for at in np.flatnonzero(counts >= (fewest or _USUAL_FEWEST)):
        cell = values[order[starts[at] : starts[at] + counts[at]]]
        yield int(distinct[at]), np.quantile(cell, QUANTILES, method="hazen")


def _listed_scores(turns: pl.DataFrame) -> pl.DataFrame:
    """One row for each scored entry of an n-best list, with its list's top score and sum."""
    entries = pl.Series("score", [], pl.List(pl.Float64))
    if isinstance(turns.schema.get("nbest"), pl.List):
        entries = turns["nbest"].list.eval(pl.element().struct["confidence"].drop_nulls())
    score = pl.col("score")
    return (
        entries.to_frame("score")
        .filter(score.list.len() > 1)
        .with_columns(
            top=score.list.first(), total=score.list.sum(), rank=pl.int_ranges(score.list.len())
        )
        .explode("score", "rank")
    )


def _gaps(lists: pl.DataFrame, scale: Scale, edges: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    score, rank, top = (lists[name].to_numpy() for name in ("score", "rank", "top"))
    logs = np.log(np.maximum(score, 1e-30)) if scale.ceiling else score
    held = scale.holds(score)
    lower = np.flatnonzero((rank > 0) & held & np.roll(held, 1))
    keys = cell_key(GAP, np.searchsorted(edges, top[lower]), np.minimum(rank[lower], 3))
    return _distributions(keys, logs[lower - 1] - logs[lower])
