"""Start from an earlier model: its words and totals are added to those of the new logs."""

import polars as pl

from mishear.corpus.settings import LearnSettings
from mishear.migration import upgrade
from mishear.model.folder import Model
from mishear.storage.models import read_model
from mishear.text.tokens import tokenise


def open_base(settings: LearnSettings) -> Model | None:
    base = settings.base
    if base is None:
        return None
    return upgrade(base if isinstance(base, Model) else read_model(base))


def add_base(model: Model, base: Model | None) -> Model:
    """Callers are never added up: a word is common only if it is so in one of the two."""
    if base is None:
        return model
    both = pl.concat(
        [model.tables["vocabulary"], base.tables["vocabulary"]], how="diagonal_relaxed"
    )
    vocabulary = (
        both.with_columns(id=tokenise(both["word"]).ids)
        .sort("heard", "said", descending=True, maintain_order=True)
        .group_by("id")
        .agg(pl.first("word"), pl.sum("said", "heard"), pl.any("common", "ordinary"))
        .sort(-pl.col("said") - pl.col("heard"), "word")
        .drop("id")
    )
    return model | Model({"base": all_learned(base)}, {"vocabulary": vocabulary})


def all_learned(model: Model) -> dict[str, int]:
    """The totals of a model's own logs and of all its bases'."""
    earlier = model.manifest.get("base", {})
    return {name: count + earlier.get(name, 0) for name, count in model.manifest["corpus"].items()}
