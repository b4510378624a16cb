"""Read the table of fragments, for people."""

from typing import NamedTuple

import polars as pl

from mishear.corpus.privacy import WITHHELD

_SHARE = pl.col("count") / pl.col("count").sum().over("said")
_COMMONEST_FIRST = -pl.col("count"), "said", "heard"


class Step(NamedTuple):
    fragment: str
    word: str
    phi: float
    """The chance that the word, where it follows the fragment, joins it (Eq. 7)."""


def commonest_confusions(table: pl.DataFrame, count: int) -> pl.DataFrame:
    """Of single words, and of two that merge: `said`, `heard`, `count` and `share`."""
    said, heard = pl.col("said").str.split(" "), pl.col("heard").str.split(" ")
    wrong = _ranked(table).filter(pl.col("said") != pl.col("heard"), pl.col("said") != "")
    wrong = wrong.filter(~pl.concat_str("said", "heard").str.contains(WITHHELD, literal=True))
    merges = wrong.filter(
        said.list.len() == 2,
        heard.list.len() == 1,
        ~pl.col("heard").is_in(said.list.concat(pl.lit(""))),
    )
    # The table also shows a merge as one word replaced and one dropped.
    halves = merges.select(said, pl.concat_list("heard", pl.lit("")), merged="count")
    halves = halves.explode("said").explode("heard").group_by("said", "heard").max()
    singles = (
        wrong.filter(said.list.len() == 1)
        .join(halves, on=["said", "heard"], how="left")
        .filter(pl.col("count") > 2 * pl.col("merged").fill_null(0))
    )
    return pl.concat([merges, singles.drop("merged")]).sort(*_COMMONEST_FIRST).head(count)


def confusions_of(table: pl.DataFrame, fragment: str) -> pl.DataFrame:
    """`heard`, `count` and `share`, the commonest first."""
    return _ranked(table.filter(said=fragment)).drop("said")


def phi_along(table: pl.DataFrame, fragment: str) -> list[Step]:
    """Each step by which the fragment is built up, as far as the first that was never seen."""
    words, steps = fragment.split(), []
    for size in range(1, len(words)):
        before, word = " ".join(words[:size]), words[size]
        known = {step.word: step for step in continuations_of(table, before)}
        steps.append(known.get(word, Step(before, word, 0.0)))
        if word not in known:
            break
    return steps


def continuations_of(table: pl.DataFrame, fragment: str) -> list[Step]:
    """The words that can join the fragment, the likeliest first."""
    frequency = table.filter(said=fragment)["count"].sum()
    longer = (
        table.filter(pl.col("said").str.starts_with(f"{fragment} "))
        .group_by(word=pl.col("said").str.strip_prefix(f"{fragment} "))
        .agg(pl.col("count").sum())
        .filter(~pl.col("word").str.contains(" "), frequency > 0)
        .sort(-pl.col("count"), "word")
    )
    return [Step(fragment, word, min(n / frequency, 1.0)) for word, n in longer.iter_rows()]


def _ranked(table: pl.DataFrame) -> pl.DataFrame:
    merged = table.group_by("said", "heard").agg(pl.col("count").sum())
    return merged.with_columns(share=_SHARE).sort(*_COMMONEST_FIRST)
