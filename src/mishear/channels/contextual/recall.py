"""Errors that the logs showed: which context to recall one from, or whether to invent one.

Each context that has seen this kind of error competes, with a weight that depends on how much it
has seen and how varied that was. Invention competes too. The weights are fitted by predicting each
logged error from all the others, so errors are new as often as they are in held-out logs.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from mishear.channels.contextual.pairs import Pairs, expect_pair, familiarity, written_word
from mishear.channels.contextual.steps import INSERT, KINDS, LAST_TARGET, MERGE, TARGETS, Step
from mishear.compiled.alias import AliasTables, build_alias_tables, draw_from, mass_of
from mishear.compiled.jit import flat, inline, subroutine
from mishear.compiled.lookup import Index, build_index, expect, find, find_many
from mishear.compiled.random import mix, uniform

LEVELS = 4
TRAITS = 4
"""An error's familiarity with the words before and after it, its likeness and its commonness."""

_CANDIDATES = 5
_KEENNESS = 1.5  # Choosing among so few follows the preferences only part of the way.
_COUNT_EDGES = np.array([2, 3, 5, 9, 20, 60])
_VARIETY_EDGES = np.array([0.3, 0.6, 0.99])
_GATES = (2, LEVELS, len(_COUNT_EDGES) + 1, len(_VARIETY_EDGES) + 1)
_DISCOUNT = 0.7
_ROUNDS = 40


class Recall(NamedTuple):
    urns: AliasTables
    """For each context, rows of the table of errors. Its worth is the context's weight."""
    invention: np.ndarray
    """The weight of a new error, by kind, after a right step and after a wrong one."""
    preferences: np.ndarray
    """Weights of the TRAITS, for other errors and for insertions."""
    targets: np.ndarray
    """The rows of the vocabulary that each error writes, padded with -1, and again the last."""
    traits: np.ndarray
    """The likeness and commonness of each."""


@inline
def contexts(kind: Any, before: Any, word: Any, right: Any) -> tuple[Any, ...]:
    """From the narrowest to the widest."""
    source = mix(word + kind, right * (kind == MERGE))
    after = mix(source, before)
    # An insertion belongs as much to the word before it as to the word after.
    sideways = mix(source * (kind != INSERT), before * (kind == INSERT) + right * (kind != INSERT))
    return mix(after, right), after, mix(sideways, 1), source


@inline
def find_urns(tables: Recall, kind: int, before: int, word: int, right: int) -> tuple[int, ...]:
    """Each context's urn, or -1."""
    index, keys = tables.urns.handles, contexts(kind, before, word, right)
    for key in keys:
        expect(index, key)
    return find(index, keys[0]), find(index, keys[1]), find(index, keys[2]), find(index, keys[3])


@inline
def _total_weight(urns: tuple[int, ...]) -> float:
    return mass_of(urns[0]) + mass_of(urns[1]) + mass_of(urns[2]) + mass_of(urns[3])


@inline
def draw_error(tables: Recall, urns: tuple[int, ...], key: int) -> int:
    chance, chosen = uniform(key, 0) * _total_weight(urns), -1
    for urn in urns:
        chosen = urn if (urn >= 0) & (chance >= 0) else chosen
        chance -= mass_of(urn)
    return draw_from(tables.urns, chosen, uniform(key, 1))


@subroutine
def recall(tables: Recall, pairs: Pairs, scratch: np.ndarray, step: Step, key: int) -> int:
    """A row of the table of errors, or -1 to invent one."""
    urns = find_urns(tables, step.kind, step.before.id, step.word, step.right)
    stored = _total_weight(urns)
    if uniform(key, -1) * (stored + tables.invention[step.kind, step.wrong]) >= stored:
        return -1
    # In three short loops, so that the candidates wait for memory together.
    varied = False
    for at in range(_CANDIDATES):
        scratch[at] = draw_error(tables, urns, mix(key, at))
        varied |= scratch[at] != scratch[0]
    if not varied:
        return scratch[0]
    for at in range(_CANDIDATES):
        expect_pair(pairs, step.before, written_word(pairs, tables.targets[scratch[at], 0]))
        expect_pair(pairs, written_word(pairs, tables.targets[scratch[at], 3]), step.after)
    prefer, sort = tables.preferences, int(step.kind == INSERT)
    chosen, total = -1, 0.0
    for at in range(_CANDIDATES):
        row = scratch[at]
        first, last = tables.targets[row, 0], tables.targets[row, 3]
        appeal = math.exp(
            prefer[sort, 0] * familiarity(pairs, step.before, written_word(pairs, first))
            + prefer[sort, 1] * familiarity(pairs, written_word(pairs, last), step.after)
            + prefer[sort, 2] * tables.traits[row, 0]
            + prefer[sort, 3] * tables.traits[row, 1]
        )
        total += appeal
        chosen = row if uniform(key, -2 - at) * total < appeal else chosen
    return chosen


def load_recall(errors: pl.DataFrame, rows: Index, fitted: dict[str, Any]) -> Recall:
    """`errors` has word ids, and the traits `likeness` and `commonness`; `rows` is by id."""
    stored = _by_context(errors)
    gates = _gate(*(stored[name].to_numpy() for name in ("insert", "level", "total", "distinct")))
    worth = np.array(fitted["gates"])[gates]
    return Recall(
        build_alias_tables(stored["context"], stored["row"], stored["count"] - _DISCOUNT, worth),
        np.array(fitted["invention"]),
        np.array(fitted.get("preferences", np.zeros((2, TRAITS)))) * _KEENNESS,
        flat(
            np.transpose(
                [find_many(rows, ids) for ids in errors.select(*TARGETS, last=LAST_TARGET)]
            ),
            np.int32,
        ),
        flat(errors.select("likeness", "commonness"), np.float32),
    )


def fit_recall(errors: pl.DataFrame, sampled: pl.DataFrame) -> tuple[dict[str, Any], np.ndarray]:
    """The weights, and which of the `sampled` errors no other error would have predicted."""
    stored = _by_context(errors)
    kind, wrong = sampled["kind"].to_numpy(), sampled["wrong"].to_numpy()
    keys, target = _contexts_of(sampled), _target_of(sampled)
    by_target = build_index(mix(stored["context"].to_numpy(), stored["target"].to_numpy()))
    by_context = build_index(stored["context"])
    counts, totals, distincts = (
        np.append(stored[name].to_numpy(), 0) for name in ("count", "total", "distinct")
    )
    own = find_many(by_target, mix(keys[0], target)) >= 0  # Pruning may have dropped it.

    gates, chances = np.zeros((2, LEVELS + 1, len(kind)))
    for level, key in enumerate(keys):
        count = counts[find_many(by_target, mix(key, target))] - own
        found = find_many(by_context, key)
        total, distinct = totals[found] - own, distincts[found] - (own & (count == 0))
        gates[level] = np.where(total > 0, _gate(kind == INSERT, level, total, distinct), -1)
        np.divide(count - _DISCOUNT, total - _DISCOUNT * distinct, chances[level], where=count > 0)
    new = chances[LEVELS] = chances.sum(axis=0) == 0
    size = math.prod(_GATES)
    gates[LEVELS] = size + 2 * kind + wrong
    weights = _fit_weights(gates.astype(np.int64), chances, size + 2 * KINDS).round(5) + 1e-5
    return {
        "gates": weights[:size].tolist(),
        "invention": weights[size:].reshape(-1, 2).tolist(),
    }, new


def _fit_weights(gates: np.ndarray, chances: np.ndarray, size: int) -> np.ndarray:
    """Expectation maximisation, with a prior that trusts a context more the more it has seen."""
    prior = np.ones(size + 1)
    _, _, amount, variety = np.indices(_GATES).reshape(len(_GATES), -1)
    prior[: len(amount)] = 0.25 * (1 + amount) * 2.0 ** (len(_VARIETY_EDGES) - variety)
    weights, slots = prior.copy(), (gates % len(prior)).ravel()
    for _ in range(_ROUNDS):
        weights[-1] = 0
        competing = weights[gates]
        credit = competing * chances
        won = np.bincount(slots, (credit / credit.sum(axis=0)).ravel(), len(prior))
        offered = np.bincount(slots, np.tile(1 / competing.sum(axis=0), len(gates)), len(prior))
        weights = (won + 1) / (offered + 1 / prior)
    return weights[:-1]


def _gate(insert: Any, level: Any, total: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    amount = np.searchsorted(_COUNT_EDGES, total, "right")
    variety = np.searchsorted(_VARIETY_EDGES, distinct / np.maximum(total, 1))
    return np.ravel_multi_index((insert.astype(int), level, amount, variety), _GATES)


def _contexts_of(errors: pl.DataFrame) -> tuple[np.ndarray, ...]:
    return contexts(*(errors[name].to_numpy() for name in ("kind", "before", "word", "right")))


def _target_of(errors: pl.DataFrame) -> np.ndarray:
    first, second, third = (errors[name].to_numpy() for name in TARGETS)
    return mix(mix(first, second), third)


def _by_context(errors: pl.DataFrame) -> pl.DataFrame:
    """Each target's count in each context, with that context's total and distinct targets."""
    common = errors.with_row_index("row").select(
        "row", "count", insert=pl.col("kind") == INSERT, target=pl.Series(_target_of(errors))
    )
    levels = [
        common.with_columns(context=pl.Series(key), level=level)
        for level, key in enumerate(_contexts_of(errors))
    ]
    return (
        pl.concat(levels)
        .group_by("context", "target", maintain_order=True)
        .agg(pl.col("count").sum(), pl.col("row", "insert", "level").first())
        .with_columns(
            total=pl.col("count").sum().over("context"),
            distinct=pl.len().over("context").cast(pl.Int64),
        )
    )
