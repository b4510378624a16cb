"""Fit the phonetic model's constants to logs, by maximum likelihood."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from mishear.channels.phonetic.choices import (
    DELETION,
    DISTANCE,
    FIRST,
    GAIN,
    INSERTION,
    KIND,
    KINDS,
    MERGE,
    MOST_CHOICES,
    NOTHING,
    SILENCE,
    SPLIT,
    SUBSTITUTION,
    ChoiceCache,
    ChoiceTables,
    Lexicon,
    list_choices,
)
from mishear.channels.phonetic.drawing import WEIGHTS, weights_of
from mishear.compiled.jit import flat, kernel
from mishear.compiled.lookup import find_many
from mishear.compiled.pinned import pin
from mishear.compiled.strings import hash_strings
from mishear.confidence.scale import Scale
from mishear.corpus.aligned import Aligned
from mishear.corpus.evidence import Evidence
from mishear.language.learn import language_without
from mishear.phonetics.constants import Constants
from mishear.phonetics.pronounce import pronouncer_of

_WORDS = 6_000
_RIGHT = -1
_EDITS = np.array([2 if kind in ("merge", "split") else 1 for kind in KINDS])
_MOST_STAND_INS = 8
_WIDEST_SHIFT = 20.0
_PRIOR = 2.0
"""How firmly the defaults hold against the evidence: the precision of a Gaussian prior."""
_LEAST = np.array([{"sharpness": 0.5, "lm_weight": 0.0}.get(name, -np.inf) for name in WEIGHTS])
_FEWEST_SCORES = 20


class Decisions(NamedTuple):
    """Each word that was said, and each gap between words, with what became of it."""

    history: np.ndarray
    spelling: np.ndarray
    word: np.ndarray
    following: np.ndarray
    kind: np.ndarray
    heard: np.ndarray


def fit_errors(evidence: Evidence, merges: pl.DataFrame, constants: Constants) -> Constants:
    """The weights come from a few thousand words, and the error rate from the whole sample."""
    sample = evidence.sample
    logged = sample.logged()
    sizes = sample.said.sizes() * logged
    if not sizes.any():
        return constants
    chosen = logged & (np.cumsum(sizes) - sizes < min(_WORDS, sizes.sum() / 3))
    part = sample.take(np.flatnonzero(chosen))
    lexicon = Lexicon(language_without(evidence, part), pronouncer_of(evidence.model))
    cache = ChoiceCache(lexicon, merges)
    for word in part.said.spellings().unique().to_pylist():
        cache.add(word)
    decisions = _decisions(part, cache.tables)
    choices = np.full((len(decisions.word), MOST_CHOICES, GAIN + 1), -1.0)
    _list_all(pin(cache.tables), decisions, choices)

    owners, places = np.nonzero(choices[:, :, KIND] >= 0)
    listed = choices[owners, places]
    kinds = listed[:, KIND].astype(int)
    features = np.column_stack([np.eye(len(KINDS))[kinds], -listed[:, DISTANCE], listed[:, GAIN]])
    happened = (kinds == decisions.kind[owners]) & (listed[:, FIRST] == decisions.heard[owners])
    # Leaving out the errors that were not listed leaves a logit's slopes unbiased.
    seen = ((decisions.kind == _RIGHT) | (np.bincount(owners, happened, len(choices)) > 0))[owners]
    weights = _maximise(features[seen], owners[seen], happened[seen], weights_of(constants))

    counts = np.bincount(decisions.kind[decisions.kind != _RIGHT], minlength=len(KINDS)) + 0.1
    # Where few real merges sound alike, the listed ones must not stand in for them all.
    counts = np.minimum(counts, _MOST_STAND_INS * (np.bincount(kinds, happened, len(KINDS)) + 0.1))
    errors = sample.errors().sum() / sizes.sum() * len(part.said.ids) + 0.1
    counts *= errors / (counts @ _EDITS)
    weights[: len(KINDS)] += _shifts(np.exp(features @ weights), owners, kinds, counts)
    fitted = replace(constants, **dict(zip(WEIGHTS, weights.round(3).tolist(), strict=True)))
    return replace(fitted, grammar_sharpness=fitted.sharpness, grammar_bias=fitted.substitution)


def fit_curves(sample: Aligned, scale: Scale, distance: float, constants: Constants) -> Constants:
    scores = pl.Series(sample.turns["confidence"]).cast(pl.Float64).to_numpy()
    scored, right = np.isfinite(scores), sample.errors() == 0
    for name, rows in {"right": scored & right, "wrong": scored & ~right}.items():
        if rows.sum() >= _FEWEST_SCORES:
            shares = np.clip([*map(scale.probability, scores[rows].tolist())], 0, 1)
            constants = replace(
                constants, **{name: getattr(constants, name).fitted(shares, distance)}
            )
    return constants


def _decisions(part: Aligned, tables: ChoiceTables) -> Decisions:
    unknown, start = len(tables.language.unigrams) - 2, len(tables.language.unigrams) - 1
    heard = find_many(tables.language.rows, part.heard.ids)
    heard = np.append(np.where(heard < 0, unknown, heard), NOTHING)
    links = part.links
    opens = links.heard_at == part.heard.offsets[links.row]
    history = np.where(opens, start, heard[links.heard_at - 1])
    kind = np.select(
        [part.right(), links.said_size == 0, links.heard_size == 0, links.said_size > 1],
        [_RIGHT, INSERTION, DELETION, MERGE],
        np.where(links.heard_size > 1, SPLIT, SUBSTITUTION),
    )
    spoken = kind != INSERTION
    word = np.where(spoken, np.append(part.said.ids, SILENCE)[links.said_at], SILENCE)
    following = np.where(spoken, np.append(part.said.after(), SILENCE)[links.said_at], SILENCE)
    made = [
        history,
        np.where(spoken, np.append(hash_strings(part.said.spellings()), 0)[links.said_at], SILENCE),
        word,
        following,
        kind,
        np.where(kind == DELETION, NOTHING, heard[links.heard_at]),
    ]

    # Nothing was inserted in the other gaps: one before each word, and one at each end.
    ends = np.where(part.heard.sizes() > 0, heard[part.heard.offsets[1:] - 1], start)
    before = np.append(history[spoken], ends)
    quiet = [
        before,
        *(np.full_like(before, value) for value in (SILENCE, SILENCE, SILENCE, _RIGHT, NOTHING)),
    ]
    return Decisions(*(flat(np.append(*both)) for both in zip(made, quiet, strict=True)))


@kernel
def _list_all(tables: ChoiceTables, decisions: Decisions, choices: np.ndarray) -> None:
    for row in range(len(choices)):
        history, spelling, word = (
            decisions.history[row],
            decisions.spelling[row],
            decisions.word[row],
        )
        for at in range(list_choices(tables, history, spelling, word, decisions.following[row])):
            for column in range(GAIN + 1):
                choices[row, at, column] = tables.choices[at, column]


def _maximise(
    features: np.ndarray, owners: np.ndarray, happened: np.ndarray, defaults: np.ndarray
) -> np.ndarray:
    """Fit a multinomial logit in which hearing right scores 0."""
    from scipy.optimize import minimize  # Here, so that hearing does not wait for SciPy.

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs, moved = features @ weights, weights - defaults
        totals = 1 + np.bincount(owners, np.exp(logs))
        surprise = np.log(totals).sum() - logs @ happened + _PRIOR / 2 * moved @ moved
        return surprise, (np.exp(logs) / totals[owners] - happened) @ features + _PRIOR * moved

    bounds = [(least, None) for least in _LEAST]
    return minimize(loss, defaults, jac=True, bounds=bounds, tol=1e-13).x


def _shifts(
    odds: np.ndarray, owners: np.ndarray, kinds: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """What to add to each kind's bias so that it is expected `counts` times, if it can be."""
    from scipy.optimize import least_squares

    listed = np.isin(np.arange(len(KINDS)), kinds)

    def gaps(shifts: np.ndarray) -> np.ndarray:
        scaled = odds * np.exp(shifts)[kinds]
        expected = np.bincount(
            kinds, scaled / (1 + np.bincount(owners, scaled))[owners], len(KINDS)
        )
        return np.where(listed, np.log(expected / counts + 1e-300), shifts)

    return least_squares(gaps, np.zeros(len(KINDS)), bounds=(-_WIDEST_SHIFT, _WIDEST_SHIFT)).x
