"""Fit which recalled errors suit a place, by telling real errors from recalled stand-ins.

An error recalled from a wide context knows nothing of its new neighbours. So a few are recalled,
and one is chosen with weights that come from this contrast on held-out turns.
"""

import numpy as np
import polars as pl

from mishear.channels.contextual.pairs import PairsElsewhere
from mishear.channels.contextual.recall import TRAITS, Recall, draw_error, find_urns, load_recall
from mishear.channels.contextual.steps import INSERT, LAST_TARGET, MERGE, TARGETS
from mishear.compiled.jit import flat, kernel
from mishear.compiled.lookup import build_index
from mishear.compiled.pinned import pin
from mishear.compiled.random import mix
from mishear.corpus.counts import merge, ordered

_HELD_OUT = 4  # One turn in this many.
_MOST_ERRORS = 5000
_STAND_INS = 8
_RIDGE = 3.0


def fit_preferences(
    errors: pl.DataFrame, sampled: pl.DataFrame, fitted: dict, familiarity: PairsElsewhere
) -> list[list[float]]:
    """Weights of the TRAITS, for other errors and for insertions. Both tables have word ids."""
    held = sampled.filter(pl.col("row") % _HELD_OUT == 0).head(_MOST_ERRORS)
    removed = (
        held.with_columns(count=pl.lit(-1, pl.Int64)).select(errors.columns).cast(errors.schema)
    )
    rest = ordered(merge([errors, removed]).filter(pl.col("count") > 0))
    partner = (pl.col("right") * (pl.col("kind") == MERGE)).alias("partner")
    same = ["kind", "word", "partner", *TARGETS]
    held = held.with_columns(partner).join(
        rest.with_columns(partner), on=same, how="semi", maintain_order="left"
    )
    recalled = np.empty((_STAND_INS, held.height), np.int64)
    where = (flat(held[name]) for name in ("kind", "before", "word", "right"))
    _recall_all(pin(load_recall(rest, build_index([]), fitted)), *where, recalled)
    choices = [held, *(rest[rows] for rows in recalled)]
    traits = np.stack([_traits(choice, held, familiarity) for choice in choices], axis=1)
    inserted = held["kind"].to_numpy() == INSERT
    return [_contrast(traits[inserted == sort]).round(4).tolist() for sort in (False, True)]


def _traits(choice: pl.DataFrame, place: pl.DataFrame, familiarity: PairsElsewhere) -> np.ndarray:
    follows = familiarity(place["row"], place["before"], choice["first"])
    precedes = familiarity(place["row"], choice.select(LAST_TARGET).to_series(), place["after"])
    return np.column_stack([follows, precedes, choice["likeness"], choice["commonness"]])


def _contrast(traits: np.ndarray) -> np.ndarray:
    """Conditional logistic regression by Newton's method. The real choice is the first."""
    weights = np.zeros(TRAITS)
    for _ in range(8):
        chances = np.exp(traits @ weights)
        chances /= chances.sum(axis=1, keepdims=True)
        centred = traits - np.einsum("nc,nct->nt", chances, traits)[:, None]
        curvature = np.einsum("nc,nct,ncu->tu", chances, centred, centred) + _RIDGE * np.eye(TRAITS)
        weights += np.linalg.solve(curvature, centred[:, 0].sum(axis=0) - _RIDGE * weights)
    return weights


@kernel
def _recall_all(
    tables: Recall,
    kind: np.ndarray,
    before: np.ndarray,
    word: np.ndarray,
    right: np.ndarray,
    recalled: np.ndarray,
) -> None:
    for at in range(len(kind)):
        urns = find_urns(tables, kind[at], before[at], word[at], right[at])
        for draw in range(len(recalled)):
            recalled[draw, at] = draw_error(tables, urns, mix(at, draw))
