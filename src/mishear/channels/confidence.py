"""Confidence scores, drawn from those that the recogniser gave in like cases (Schatzmann, Eq. 10).

A case is a cell at one of several levels of detail. A channel names the levels that it uses, and a
turn takes the first of them whose cell the logs filled. Scores stay on the recogniser's own scale.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from mishear.channels.batch import (
    CONDITION,
    EDITS,
    LENGTH,
    SCORING,
    SIGNATURE,
    TASK,
    Batch,
    Hypotheses,
)
from mishear.compiled.jit import flat, inline, kernel
from mishear.compiled.lookup import Index, build_index, find
from mishear.compiled.random import mix, uniform
from mishear.corpus.aligned import Aligned
from mishear.corpus.sample import column_hashes
from mishear.model.folder import Model

ALL, BY_WORDS, BY_ACT, BY_TASK, BY_SHAPE, BY_CONDITION, BY_SENTENCE, GAP = range(8)

QUANTILES = np.linspace(0, 1, 65)
"""The shares at which each cell stores its distribution."""

_FEWEST_SCORES = {ALL: 1, BY_WORDS: 1, BY_ACT: 1}
_USUAL_FEWEST = 12
_SMALLEST_GAP = 1e-3
_BAND_STEP = 8  # Quantiles in each band of top scores.


@dataclass(frozen=True)
class Scale:
    ceiling: float = 1.0
    """The score that means certainty, or 0 for log scores."""
    whole: bool = False
    """Scores are whole numbers."""
    shared: bool = True
    """A list's scores are shares of the ceiling."""

    def probability(self, score: float) -> float:
        return score / self.ceiling if self.ceiling else math.exp(min(score, 0.0))


class Cells(NamedTuple):
    rows: Index
    quantiles: np.ndarray
    levels: np.ndarray
    ceiling: float
    whole: bool
    shared: bool


class Scoring(NamedTuple):
    cells: Cells
    batch: Batch
    heard: Hypotheses
    understood: np.ndarray
    """For each turn: 1 if its act was decoded right, 0 if not, and -1 if it has none."""
    scores: np.ndarray
    """Filled with one for each hypothesis."""


def load_cells(
    model: Model, levels: Sequence[int], extra: Mapping[int, np.ndarray] | None = None
) -> Cells | None:
    """The learned cells, overlaid with `extra` QUANTILES by `cell_key`. None if there are none."""
    cells = {}
    if "confidence" in model.tables:
        table = model.tables["confidence"]
        stored = table["quantiles"].explode().to_numpy().reshape(-1, len(QUANTILES))
        cells = dict(zip(table["cell"], stored, strict=True))
    cells |= extra or {}
    if not cells:
        return None
    scale = scale_of(model)
    quantiles = np.array(list(cells.values()), np.float64)
    chain = flat([*levels, BY_WORDS, ALL])
    return Cells(build_index(list(cells)), quantiles, chain, *asdict(scale).values())


def scale_of(model: Model) -> Scale:
    return Scale(**model.manifest.get("confidence", {}))


@inline
def cell_key(level: int, first: Any, second: Any) -> Any:
    return mix(mix(second, level), first)


@inline
def _cell(
    level: int, signature: Any, length: Any, edits: Any, condition: Any, task: Any, understood: Any
) -> Any:
    """Works on one turn in a kernel, and on arrays of turns when learning."""
    right = (edits == 0) * 1
    if level == BY_SENTENCE:
        return cell_key(level, signature, right)
    if level == BY_SHAPE or level == BY_CONDITION:  # noqa: SIM109
        shape = 16 * _band(length) + _band(edits)
        return cell_key(level, condition * (level == BY_CONDITION), shape)
    if level == BY_ACT:
        return cell_key(level, 0 * right, understood)
    return cell_key(level, task * (level == BY_TASK), right * (level != ALL))


@inline
def _band(count: Any) -> Any:
    return np.minimum(count, 4) + (count > 5) + (count > 8) + (count > 13) + (count > 21)


@kernel
def draw_scores(job: Scoring) -> None:
    cells, batch, heard, understood, scores = (
        job.cells,
        job.batch,
        job.heard,
        job.understood,
        job.scores,
    )
    for row in range(len(batch.keys)):
        key, found = mix(mix(batch.keys[row], SCORING), heard.cues[row, SIGNATURE]), -1
        for level in cells.levels:
            if found < 0:
                cell = _cell(
                    level,
                    heard.cues[row, SIGNATURE],
                    heard.cues[row, LENGTH],
                    heard.cues[row, EDITS],
                    batch.context[row, CONDITION],
                    batch.context[row, TASK],
                    understood[row],
                )
                found = find(cells.rows, cell)
        first = heard.offsets[row]
        top = score = _quantile(cells.quantiles, found, uniform(key, 0)) if found >= 0 else np.nan
        left = cells.ceiling - score
        for rank in range(heard.offsets[row + 1] - first):
            if rank:
                gap = _gap(cells, top, rank, uniform(key, rank))
                lower = score * math.exp(-gap) if cells.ceiling else score - gap
                score = min(lower, 0.9 * max(left, 1e-6 * score)) if cells.shared else lower
                left -= score
            scores[first + rank] = np.rint(score) if cells.whole else score


@inline
def _quantile(quantiles: np.ndarray, cell: int, share: float) -> float:
    place = share * (quantiles.shape[1] - 1)
    below = int(place)
    low = quantiles[cell, below]
    return low + (place - below) * (quantiles[cell, below + 1] - low)


@inline
def _gap(cells: Cells, top: float, rank: int, share: float) -> float:
    """The log ratio between neighbours on a list, which is wider under a confident top entry."""
    everything, band = find(cells.rows, cell_key(ALL, 0, 0)), 0
    if everything >= 0:
        for edge in range(_BAND_STEP, len(QUANTILES) - 1, _BAND_STEP):
            band += top > cells.quantiles[everything, edge]
    found = find(cells.rows, cell_key(GAP, band, min(rank, 3)))
    gap = _quantile(cells.quantiles, found, share) if found >= 0 else -math.log(1 - share)
    return max(gap, _SMALLEST_GAP)


def fit_confidence(sample: Aligned, understood: np.ndarray) -> Model:
    """Nothing, if the corpus has no scores."""
    turns = pl.DataFrame(sample.turns)
    column = turns.get_column("confidence", default=pl.Series([None] * turns.height))
    scores = column.cast(pl.Float64).to_numpy()
    scored = np.isfinite(scores)
    if not scored.any():
        return Model()
    cues = sample.heard.signatures(), sample.heard.sizes(), sample.errors()
    context = [column_hashes(sample.turns, name) for name in ("condition", "task")]
    cells: dict[int, np.ndarray] = {}
    for level in range(GAP):
        rows = scored & (understood >= 0) if level == BY_ACT else scored
        keys = _cell(level, *cues, *context, understood)
        cells.update(_distributions(keys[rows], scores[rows], _FEWEST_SCORES.get(level)))
    lists = _listed_scores(turns)
    scale = _scale(scores[scored], lists)
    edges = np.quantile(scores[scored], QUANTILES[_BAND_STEP:-1:_BAND_STEP], method="hazen")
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


def _scale(scores: np.ndarray, lists: pl.DataFrame) -> Scale:
    whole = bool((scores == np.rint(scores)).all() and np.ptp(scores) > 1)
    if scores.min() < 0:
        return Scale(0.0, whole, False)
    ceiling = 10.0 ** math.ceil(math.log10(max(scores.max() / 1.01, 1.0)))
    overfull = int((lists["total"] > 1.02 * ceiling).sum())
    return Scale(ceiling, whole, overfull <= 0.05 * lists.height)


def _gaps(lists: pl.DataFrame, scale: Scale, edges: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    score, rank, top = (lists[name].to_numpy() for name in ("score", "rank", "top"))
    logs = np.log(np.maximum(score, 1e-30)) if scale.ceiling else score
    lower = np.flatnonzero(rank > 0)
    keys = cell_key(GAP, np.searchsorted(edges, top[lower]), np.minimum(rank[lower], 3))
    return _distributions(keys, logs[lower - 1] - logs[lower])
