"""Fit the odds of each kind of step as a product of factors, one for each feature.

A factor is the ratio of observed to expected steps, shrunk towards 1. Each turn is predicted with
itself left out, so that the shrinkage, and the factors of features such as "a word never seen",
are those that suit new text.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from mishear.channels.contextual.features import (
    ABSENT,
    SHAPE_FEATURES,
    WORD_FEATURES,
    History,
    Surroundings,
    advance,
    sentence_feature,
    shape_features,
    word_features,
)
from mishear.channels.contextual.steps import INSERT, KEEP, KIND_NAMES, KINDS, MERGE
from mishear.compiled.jit import flat, inline, kernel
from mishear.compiled.lookup import build_index, find_many
from mishear.corpus.aligned import Aligned
from mishear.corpus.keys import CONTEXT
from mishear.corpus.sample import column_hashes
from mishear.text.spelling import Said
from mishear.text.tokens import Tokens, Words

_SWEEPS = 5
_TRIAL_STEPS = 60_000
_BOLDNESS = 0.5
_FIRST_STRENGTH, _STRENGTH_STEP = 6.0, 1.8


class _Steps(NamedTuple):
    offsets: np.ndarray
    """Turn `i` has the steps `offsets[i]` to `offsets[i + 1]`."""
    kinds: np.ndarray
    chances: np.ndarray
    """Of each kind at each step, under the factors so far."""


class _Family(NamedTuple):
    """Features of which each step has one, such as the word or the speaker."""

    keys: np.ndarray
    features: np.ndarray
    """Each step's place in `keys`, or -1."""
    factors: np.ndarray
    """Each step's factors, as the other turns give them."""
    tallies: np.ndarray
    """By feature: observed kinds, expected kinds, and the number of steps."""
    repeats: np.ndarray
    """By feature: its steps for each turn that has it."""
    fewest: int
    """A feature with fewer steps is not kept."""


def fit_odds(
    sample: Aligned, steps: pl.DataFrame, around: tuple[np.ndarray, ...]
) -> tuple[list[float], pl.DataFrame, pl.DataFrame]:
    """The base rate of each kind, the factors of features, and those of CONTEXT values.

    `around` has each field of `Surroundings`, for every step.
    """
    row, place, kinds, before = (flat(steps[n]) for n in ("row", "place", "kind", "before"))
    offsets = np.searchsorted(row, np.arange(sample.turns.num_rows + 1))
    keys = np.empty((SHAPE_FEATURES + WORD_FEATURES, len(row)), np.int64)
    signatures = sample.said.signatures()
    _describe(sample.said, signatures, around, offsets, place, kinds, before, keys)
    keys[:SHAPE_FEATURES] += 1  # Row 0 is not ABSENT.

    base = np.bincount(kinds, minlength=KINDS) / len(kinds) + 1e-9
    remaining = sample.said.sizes()[row] - place
    chances = np.tile(base, (len(kinds), 1))
    chances[remaining < 1] *= np.isin(range(KINDS), [KEEP, INSERT])
    chances[remaining < 2, MERGE] = 0
    fitted = _Steps(offsets, kinds, flat(chances / chances.sum(1, keepdims=True), np.float32))

    context = {name: column_hashes(sample.turns, name) for name in reversed(CONTEXT)}
    context = {name: values for name, values in context.items() if values.any()}
    features = [_family(k, row, 1 if at <= SHAPE_FEATURES else 2) for at, k in enumerate(keys)]
    _, sentence, times = np.unique(signatures, return_inverse=True, return_counts=True)
    features.append(
        _family(np.where(times[sentence] > 1, sentence_feature(signatures), 0)[row], row, 1)
    )
    settings = {name: _family(values[row], row, 1) for name, values in context.items()}
    tables = _fit_families(fitted, [*features, *settings.values()])

    turns = [np.unique(values[values != 0], return_counts=True)[1] for values in context.values()]
    by_setting = [
        table.with_columns(field=pl.lit(name), turns=count)
        for name, table, count in zip(settings, tables[len(features) :], turns, strict=True)
    ]
    nothing = tables[0].clear().with_columns(field=pl.lit(""), turns=pl.lit(0, pl.Int64))
    return base.tolist(), pl.concat(tables[: len(features)]), pl.concat([nothing, *by_setting])


def _family(keys: np.ndarray, row: np.ndarray, fewest: int) -> _Family:
    steps = pl.DataFrame({"key": keys, "row": row}).filter(pl.col("key") != ABSENT)
    kept = (
        steps.group_by("key")
        .agg(steps=pl.len(), repeats=pl.len() / pl.col("row").n_unique())
        .filter(pl.col("steps") >= fewest)
        .sort("key")
    )
    return _Family(
        flat(kept["key"]),
        find_many(build_index(kept["key"]), keys),
        np.ones((len(keys), KINDS), np.float32),
        np.zeros((kept.height, 2 * KINDS + 1)),
        flat(kept["repeats"], np.float64),
        fewest,
    )


def _fit_families(steps: _Steps, families: list[_Family]) -> list[pl.DataFrame]:
    strengths = [_FIRST_STRENGTH] * len(families)
    for sweep in range(_SWEEPS):
        for at, family in enumerate(families):
            _tally(steps, family)
            if sweep < _SWEEPS - 1:
                trials = [strengths[at] * _STRENGTH_STEP**power for power in (0, -1, 1)]
                strengths[at] = max(trials, key=lambda s: _predict(steps, family, s, False))
            _predict(steps, family, strengths[at], True)
    tables = []
    for family, strength in zip(families, strengths, strict=True):
        observed, expected, count = np.split(family.tallies, [KINDS, 2 * KINDS], axis=1)
        factors = _factor(
            observed, np.maximum(expected, 0), count, family.repeats[:, None], strength
        ).astype(np.float32)
        columns = dict(zip(KIND_NAMES, factors.T, strict=True))
        tables.append(pl.DataFrame({"feature": family.keys} | columns))
    return tables


@inline
def _factor(observed: Any, expected: Any, count: Any, repeats: Any, strength: float) -> Any:
    """A rare kind varies more between features than a common one, so it is shrunk less.

    So is one that is far from what was expected. But steps of one turn are not independent, and
    one long run of errors must not pass for a habit.
    """
    surprise = (observed - expected) ** 2 / (observed + expected + 1) / repeats
    prior = strength * repeats * np.sqrt(expected / count) / (1 + _BOLDNESS * surprise) + 1e-6
    return (observed + prior) / (expected + prior)


@kernel
def _describe(
    tokens: Tokens,
    signatures: np.ndarray,
    around: tuple[np.ndarray, ...],
    offsets: np.ndarray,
    places: np.ndarray,
    kinds: np.ndarray,
    before: np.ndarray,
    keys: np.ndarray,
) -> None:
    word, right, joins, bridges, likeness = around
    for row in range(len(signatures)):
        first, size = tokens.offsets[row], tokens.offsets[row + 1] - tokens.offsets[row]
        words = Words(tokens.ids[first:], tokens.starts[first:], tokens.stops[first:])
        said, history = (
            Said(tokens.texts.data, 0, 0, words, words.ids, size),
            History(KINDS, 0, 0, 0, 0),
        )
        for step in range(offsets[row], offsets[row + 1]):
            place = places[step]
            here = Surroundings(word[step], right[step], joins[step], bridges[step], likeness[step])
            shapes = shape_features(said, place, history, here)
            hashes = word_features(said, place, history, before[step], signatures[row])
            for at in range(SHAPE_FEATURES):
                keys[at, step] = shapes[at]
            for at in range(WORD_FEATURES):
                keys[SHAPE_FEATURES + at, step] = hashes[at]
            history = advance(history, kinds[step])


@inline
def _count(steps: _Steps, family: _Family, first: int, last: int, sign: float) -> None:
    for step in range(first, last):
        feature = family.features[step]
        if feature >= 0:
            family.tallies[feature, steps.kinds[step]] += sign
            family.tallies[feature, 2 * KINDS] += sign
            for kind in range(KINDS):
                expected = steps.chances[step, kind] / family.factors[step, kind]
                family.tallies[feature, KINDS + kind] += sign * expected


@kernel
def _tally(steps: _Steps, family: _Family) -> None:
    for feature in range(len(family.tallies)):
        for column in range(2 * KINDS + 1):
            family.tallies[feature, column] = 0
    _count(steps, family, 0, len(steps.kinds), 1.0)


@kernel
def _predict(steps: _Steps, family: _Family, strength: float, adopt: bool) -> float:
    """The log likelihood gained by each turn taking its factors from the other turns."""
    gain, tallies = 0.0, family.tallies
    for row in range(len(steps.offsets) - 1):
        first, last = steps.offsets[row], steps.offsets[row + 1]
        if first > _TRIAL_STEPS and not adopt:
            break
        _count(steps, family, first, last, -1.0)
        for step in range(first, last):
            feature = family.features[step]
            if feature < 0 or tallies[feature, 2 * KINDS] < family.fewest:
                continue
            total = happened = 0.0
            for kind in range(KINDS):
                expected = max(tallies[feature, KINDS + kind], 0.0)
                count, repeats = tallies[feature, 2 * KINDS], family.repeats[feature]
                factor = _factor(tallies[feature, kind], expected, count, repeats, strength)
                change = factor / family.factors[step, kind]
                total += steps.chances[step, kind] * change
                if kind == steps.kinds[step]:
                    happened = change
                if adopt:
                    steps.chances[step, kind] *= change
                    family.factors[step, kind] = factor
            gain += math.log(happened / total)
        _count(steps, family, first, last, 1.0)
        if adopt:
            _normalise(steps.chances, first, last)
    return gain


@inline
def _normalise(chances: np.ndarray, first: int, last: int) -> None:
    for step in range(first, last):
        total = np.float32(0)
        for kind in range(KINDS):
            total += chances[step, kind]
        for kind in range(KINDS):
            chances[step, kind] /= total
