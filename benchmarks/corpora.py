"""The corpora of docs/realism.md: a folder for each, with learn.jsonl and check.jsonl."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from mishear.corpus.settings import LearnSettings, UserFile
from mishear.dialogue import Domain, read_domain
from mishear.formats import read_turns
from mishear.learning.fitting import learn
from mishear.model.folder import Model
from mishear.text.align import word_errors


def read_corpus(folder: Path) -> tuple[pa.Table, pa.Table]:
    """The turns to learn from, and those to check on."""
    return read_turns(folder / "learn.jsonl"), read_turns(folder / "check.jsonl")


def restaurants(dstc2: Path) -> Domain:
    return read_domain(dstc2 / "ontology.json", dstc2 / "restaurants.csv")


def learn_restaurants(logs: pa.Table, dstc2: Path, channel: str | None = None) -> Model:
    """From public logs, with DSTC2's ontology."""
    ontology = UserFile("ontology.json", (dstc2 / "ontology.json").read_bytes())
    return learn([logs], LearnSettings(channel, ontology=ontology, min_callers=1))


def error_rate(said: Any, heard: Any) -> float:
    errors, words = word_errors(said, heard)
    return errors.sum() / words.sum()
