"""Turn the counts of logged lists into tables to draw from."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mishear.channels.lists.contexts import (
    DEEPEST,
    EDIT_RANKS,
    edit_contexts,
    rescue_contexts,
    shape_contexts,
)
from mishear.compiled.alias import AliasTables, build_alias_tables, draw_from, mass_of
from mishear.compiled.jit import flat, inline
from mishear.compiled.lookup import find, find_many
from mishear.compiled.random import mix, uniform
from mishear.model.folder import Model
from mishear.schemas import arrow_schema
from mishear.text.spelling import Speller

MOST_CHANGES = 2
"""Of each sort in one entry: old ones, new edits and new rescues."""

UNKNOWN_WORDS = -1
"""As the number of words that an edit adds: the channel is to draw them."""

NO_EDIT, UNSEEN, UNWRITABLE = -1, -2, -1

_PRIOR = 4.0  # A context that was seen this often shares its say equally with the wider ones.
_OFTEN = 3
_WORDS_SHOWN = (2, 2, 1, 0)  # By each of `edit_contexts`, from the site on.

Counts = dict[str, np.ndarray]
Outcomes = tuple[Any, np.ndarray, np.ndarray]
"""For some rows of counts: the keys of their contexts, their outcomes and their weights."""


class ListTables(NamedTuple):
    outcomes: AliasTables
    """By context. A table's mass is the chance that it is used, rather than a wider context's."""
    edits: np.ndarray
    """Rows of the words removed, the words added, and the first two of those in the speller."""
    commonness: np.ndarray
    """How often the recogniser wrote the first rows of the speller, and last any other word."""


def build_list_tables(model: Model, speller: Speller) -> ListTables:
    names = ("list_edits", "list_rescues", "list_shapes")
    edits, rescues, shapes = (_counts(model, name) for name in names)
    listed = [edits["first"], edits["second"], rescues["said"][rescues["rank"] > 0]]
    commonness = _commonness(model, find_many(speller.rows, np.concatenate(listed)))
    if len(edits["count"]):  # Logged lists show enough of the vocabulary to judge a channel's own.
        commonness = np.append(commonness[find_many(speller.rows, speller.ids)], commonness[-1])
    table, parts = _edit_outcomes(edits, speller)
    parts += [_rescue_outcomes(rescues, speller, commonness), _shape_outcomes(shapes)]
    return ListTables(_backed_off(parts), table, commonness)


@cache
def no_list_tables() -> ListTables:
    """For a run that makes no lists."""
    return ListTables(build_alias_tables([], [], []), np.zeros((0, 4), np.int64), flat([]))


@inline
def draw_outcome(tables: ListTables, contexts: Any, key: int) -> int:
    """From the first context that has its say, or UNSEEN if none has."""
    for at in range(len(contexts)):
        handle = find(tables.outcomes.handles, contexts[at])
        if uniform(key, at) < mass_of(handle):
            return draw_from(tables.outcomes, handle, uniform(key, -1))
    return UNSEEN


def _counts(model: Model, name: str) -> Counts:
    schema = arrow_schema(name)
    table = pa.table(model.tables[name]) if name in model.tables else schema.empty_table()
    return {column: flat(table[column]) for column in schema.names}


def _commonness(model: Model, listed: np.ndarray) -> np.ndarray:
    """A band of frequency, or UNWRITABLE.

    A word that the logs do not show the recogniser writing is writable only if it was hardly ever
    said, and the recogniser's vocabulary is open: it wrote most of the words that were said once.
    """
    said, heard = (np.append(model.tables["vocabulary"][side], 0) for side in ("said", "heard"))
    written = heard > 0
    is_open = 2 * np.count_nonzero(written[said == 1]) >= np.count_nonzero(said == 1) > 0
    written[listed[listed >= 0]] = True
    bands = np.log1p(heard).astype(np.int64)
    return np.where(written | (is_open & (said < _OFTEN)), bands, UNWRITABLE)


def _edit_outcomes(counts: Counts, speller: Speller) -> tuple[np.ndarray, list[Outcomes]]:
    """In each list that has a site, each rank either edits it or leaves it."""
    rank, removed, added = counts["rank"], counts["removed"], counts["added"]
    words = [find_many(speller.rows, counts[name]) for name in ("first", "second")]
    unspellable = ((added > 0) & (words[0] < 0)) | ((added > 1) & (words[1] < 0))
    described = np.column_stack([removed, added, *words])
    described[unspellable | (added == UNKNOWN_WORDS)] = 0, UNKNOWN_WORDS, -1, -1
    packed = mix(mix(mix(described[:, 0], described[:, 1]), described[:, 2]), described[:, 3])
    _, firsts, edit = np.unique(packed, return_index=True, return_inverse=True)

    # An edit holds only in contexts that show what it replaces or respells. Any word can be lost.
    needed = np.where((added == 0) & (removed < 2), 1 - removed, removed)
    site = [counts[name] for name in ("gap", "state", "before", "word", "after")]
    parts: list[Outcomes] = []
    for band in range(1, EDIT_RANKS + 1):
        rows = (rank == band) | (rank == 0)
        contexts = edit_contexts(band, *(column[rows] for column in site))
        made, pooled = rank[rows] > 0, DEEPEST - band + 1 if band == EDIT_RANKS else 1
        weights = counts["count"][rows] / np.where(made, pooled, 1)
        parts.append((contexts, np.full(len(made), NO_EDIT), np.where(made, -weights, weights)))
        for keys, shown in zip(contexts, _WORDS_SHOWN, strict=True):
            outcomes = np.where(needed <= shown, edit, UNSEEN)[rows]
            parts.append(([keys[made]], outcomes[made], weights[made]))
    return flat(described[firsts]), parts


def _rescue_outcomes(counts: Counts, speller: Speller, commonness: np.ndarray) -> Outcomes:
    """The rank at which an error is put right, or 0. Unwritable words would only dilute these."""
    common = np.where(counts["said_size"], commonness[find_many(speller.rows, counts["said"])], 0)
    sizes = (counts[name] for name in ("errors", "said_size", "heard_size"))
    contexts = rescue_contexts(*sizes, common, counts["said"], counts["heard"])
    return contexts, counts["rank"], counts["count"] * (common != UNWRITABLE)


def _shape_outcomes(counts: Counts) -> Outcomes:
    contexts = shape_contexts(*(counts[name] for name in ("rank", "rescues", "errors", "words")))
    return contexts, counts["rival"] << 4 | counts["old"] << 2 | counts["edits"], counts["count"]


def _backed_off(parts: list[Outcomes]) -> AliasTables:
    rows = [(keys, items, weights) for contexts, items, weights in parts for keys in contexts]
    keys, items, weights = map(np.concatenate, zip(*rows, strict=True))
    _, firsts, pair = np.unique(mix(keys, items), return_index=True, return_inverse=True)
    weights = np.bincount(pair, weights)
    kept = weights > 1e-9
    keys, items, weights = keys[firsts][kept], items[firsts][kept], weights[kept]
    context = np.unique(keys, return_inverse=True)[1]
    seen = np.bincount(context, weights)[context]
    return build_alias_tables(keys, items, weights, seen / (seen + _PRIOR))
