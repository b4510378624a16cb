"""How the question changes the wording: "thai" answers `request(food)`, but opens no call."""

import numpy as np
import polars as pl

from mishear.compiled.random import mix
from mishear.compiled.strings import hash_strings
from mishear.semantics.keys import act_keys

ANY_UTTERANCE = -1
"""Drawn in place of an answer, for an utterance of the act whatever the question."""


def fit_answers(said: pl.DataFrame, utterances: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """From counts by `question`, `act` and `reference`. Only the model's utterances are kept."""
    answers = said.filter(pl.col("question") != "").join(utterances, ["act", "reference"], "semi")
    answers = answers.with_columns(question=pl.Series(hash_strings(answers["question"])))
    answers = answers.select("question", "act", "reference", "count").sort(pl.all())
    return {"answers": answers} if answers.height else {}


def answer_choices(answers: pl.DataFrame, utterances: pl.DataFrame) -> pl.DataFrame:
    """Under a `key` for each act and question, the rows of `utterances` and their counts.

    By Witten and Bell's rule, ANY_UTTERANCE counts once for each distinct answer.
    """
    rows = utterances.select("act", "reference", row=np.arange(utterances.height))
    answers = answers.join(rows, ["act", "reference"], maintain_order="left")
    keys = mix(act_keys(answers["act"]), answers["question"].to_numpy())
    seen = answers.select("row", "count", key=pl.Series(keys))
    unseen = seen.group_by("key", maintain_order=True).agg(row=ANY_UTTERANCE, count=pl.len())
    return pl.concat([seen, unseen], how="diagonal_relaxed")
