"""Whole hypotheses from the logs, which hang together better than any built a word at a time.

Once the walk has settled how many errors a turn has, the logs may hold a hypothesis with just as
many: for the same sentence or, when nothing of the sentence survives, for any of its length.
"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from mishear.channels.contextual.steps import DELETE, KEEP, TARGETS
from mishear.channels.driver import emit
from mishear.compiled.alias import AliasTables, build_alias_tables, draw_from, mass_of
from mishear.compiled.jit import flat, inline
from mishear.compiled.lookup import find
from mishear.compiled.random import mix, uniform
from mishear.corpus.aligned import Aligned
from mishear.text.spelling import KEPT, Hearing
from mishear.text.tokens import END

UNRELATED = 0.4
"""An error that is less alike than this owes nothing to the word that was said."""

_DISCOUNT = 0.4
_FEWEST_GARBLES = 10


class WholeTurns(NamedTuple):
    urns: AliasTables
    """An urn's worth is the chance that a hypothesis is one that it holds."""
    offsets: np.ndarray
    stored: Hearing


@inline
def sentence_key(signature: Any, edits: Any) -> Any:
    return mix(signature, edits)


@inline
def garble_key(said: Any, heard: Any) -> Any:
    return mix(-1 - said, heard)


@inline
def recall_whole(tables: WholeTurns, case: int, key: int, hearing: Hearing, size: int) -> int:
    """Write a stored hypothesis from `size` on, and return its end; or -1 to keep the walk's."""
    urn = find(tables.urns.handles, case)
    if urn < 0 or uniform(key, case) >= mass_of(urn):
        return -1
    row = draw_from(tables.urns, urn, uniform(key, ~case))
    for at in range(tables.offsets[row], tables.offsets[row + 1]):
        size = emit(hearing, size, tables.stored.words[at], tables.stored.origins[at])
    return size


def collect_whole_turns(sample: Aligned, steps: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """`steps` have a `likeness`, and `rows` gives each word `id` its `row` of the vocabulary."""
    kind, errors, sizes = pl.col("kind"), sample.errors(), sample.heard.sizes()
    written = pl.concat_list(
        pl.col(name).replace_strict(rows["id"], rows["row"], default=None, return_dtype=pl.Int64)
        for name in TARGETS
    )
    turns = (
        steps.filter(kind != DELETE, (kind != KEEP) | (pl.col("word") != END))
        .select(
            "row",
            "likeness",
            origins="place",
            words=pl.when(kind == KEEP).then([KEPT]).otherwise(written),
        )
        .explode("words")
        .drop_nulls()
        .group_by("row")
        .agg(
            "words",
            "origins",
            garbled=((pl.col("words") != KEPT) & (pl.col("likeness") < UNRELATED)).all(),
        )
    )
    nothing = pl.lit([], pl.List(pl.Int64))
    cases = pl.DataFrame(
        {
            "sentence": sentence_key(sample.said.signatures(), errors),
            "garble": garble_key(sample.said.sizes(), sizes),
            "size": sizes,
            "repeated": pl.Series(sample.said.signatures()).is_duplicated(),
        }
    )
    turns = (
        cases.with_row_index("row")
        .filter(errors > 0)
        .join(turns, on=pl.col("row").cast(pl.Int64), how="left")
        .with_columns(pl.col("words", "origins").fill_null(nothing))
        .filter(pl.col("words").list.len() == pl.col("size"))  # Unless a word was pruned.
    )
    garbled = turns.filter("garbled", pl.col("size") > 1)
    both = pl.concat(
        part.select("words", "origins", case=name, garbled=name == "garble")
        for part, name in ((turns.filter("repeated"), "sentence"), (garbled, "garble"))
    )
    return (
        both.filter(~pl.col("garbled") | (pl.len().over("case") >= _FEWEST_GARBLES))
        .group_by("case", "garbled", "words", "origins")
        .agg(count=pl.len())
        .sort("case", "words", "origins")
    )


def load_whole_turns(table: pl.DataFrame) -> WholeTurns:
    # A garble is borrowed from another sentence, so it is new however often it was seen.
    weight = pl.col("count") - _DISCOUNT * ~pl.col("garbled")
    coverage = weight.sum() / (pl.col("count").sum() + 0.5)
    weights, worth = table.select(weight, worth=coverage.over("case"))
    sizes = table["words"].list.len().to_numpy()
    stored = (flat(table[name].explode().drop_nulls(), np.int32) for name in ("words", "origins"))
    return WholeTurns(
        build_alias_tables(table["case"], np.arange(table.height), weights, worth),
        flat(np.concatenate([[0], np.cumsum(sizes)])),
        Hearing(*stored),
    )
