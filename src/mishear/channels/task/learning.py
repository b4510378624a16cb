"""Learn each class of task's error rate, mix of edits and words."""

from statistics import fmean
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.channels.task.settings import DEFAULT, TaskSettings, read_tasks
from mishear.confidence.scale import scale_of
from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import tally
from mishear.corpus.evidence import Evidence
from mishear.model.folder import Model
from mishear.schemas import arrow_schema

ASSUMED_WER = 0.1
"""Where neither logs nor settings give one."""


def count_edits(batch: Aligned) -> pl.DataFrame:
    """For each `task`, its words `said` and its edits of each `kind`."""
    links = batch.links
    growth = links.heard_size - links.said_size
    kinds = {
        "said": links.said_size,
        "substituted": np.minimum(links.said_size, links.heard_size) - batch.right(),
        "deleted": np.maximum(-growth, 0),
        "inserted": np.maximum(growth, 0),
    }
    return (
        pl.DataFrame({"task": _tasks(batch).gather(links.row), **kinds})
        .filter((batch.logged() & (batch.said.sizes() > 0))[links.row])
        .group_by("task")
        .sum()
        .unpivot(index="task", variable_name="kind", value_name="count")
    )


def count_task_words(batch: Aligned) -> pl.DataFrame:
    """How often each word was heard in each named task."""
    heard = pl.DataFrame({"task": _tasks(batch).gather(batch.heard.rows()), "id": batch.heard.ids})
    return tally(heard.filter(pl.col("task") != DEFAULT))


def _tasks(batch: Aligned) -> pl.Series:
    if "task" not in batch.turns.column_names:
        return pl.repeat(DEFAULT, batch.turns.num_rows, eager=True)
    return pl.Series(batch.turns["task"]).cast(pl.String).fill_null("").replace("", DEFAULT)


def fit_rates(evidence: Evidence) -> Model:
    """One row for each class, the default first. Settings win over the logs."""
    file = evidence.settings.tasks
    given = read_tasks(file, scale_of(evidence.model)) if file else {}
    edits, pools = _edits_by_task(evidence.counts["task_edits"]), _words_by_task(evidence)
    rates = [settings.wer for settings in given.values() if settings.wer is not None]
    inherited = {"wer": fmean(rates or [ASSUMED_WER]), "deletions": 0.0, "insertions": 0.0}
    empty: dict[str, Any] = {"words": [], "weights": [], "right": [], "wrong": []}

    rows: list[dict[str, Any]] = []
    for task in [DEFAULT, *sorted({*edits, *pools, *given} - {DEFAULT})]:
        learned = edits.get(task, {}) | pools.get(task, {})
        rows.append(inherited | empty | learned | _chosen(given.get(task)) | {"task": task})
        inherited = rows[0]
    table = pa.Table.from_pylist(rows, arrow_schema("tasks"))
    return Model(tables={"tasks": pl.DataFrame(table)})


def _edits_by_task(counts: pl.DataFrame) -> dict[str, dict[str, float]]:
    def total(*kinds: str) -> pl.Expr:
        return pl.col("count").filter(pl.col("kind").is_in(kinds)).sum()

    errors = total("substituted", "deleted", "inserted")
    everything = counts.with_columns(task=pl.lit(DEFAULT))
    rates = (
        pl.concat([everything, counts.filter(pl.col("task") != DEFAULT)])
        .group_by("task")
        .agg(
            wer=(errors / total("said")).clip(upper_bound=1),
            deletions=total("deleted") / errors.clip(lower_bound=1),
            insertions=total("inserted") / errors.clip(lower_bound=1),
        )
    )
    return rates.rows_by_key("task", named=True, unique=True)


def _words_by_task(evidence: Evidence) -> dict[str, dict[str, list[Any]]]:
    vocabulary = evidence.model.tables["vocabulary"].with_columns(id=evidence.word_ids)
    vocabulary = vocabulary.filter("common")  # A word of a pool comes out for any input.
    everything = vocabulary.filter(pl.col("heard") > 0).select(
        task=pl.lit(DEFAULT), word="word", count="heard"
    )
    named = evidence.counts["task_words"].join(vocabulary, on="id").select(everything.columns)
    pools = pl.concat([everything, named]).sort("word").group_by("task")
    return pools.agg(words="word", weights="count").rows_by_key("task", named=True, unique=True)


def _chosen(settings: TaskSettings | None) -> dict[str, Any]:
    if settings is None:
        return {}
    chosen = {key: value for key, value in vars(settings).items() if value is not None}
    return chosen | ({"weights": [1] * len(settings.words)} if settings.words else {})
