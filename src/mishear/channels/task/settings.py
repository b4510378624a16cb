"""The settings file that gives each class of task its error rate and confidence scores."""

import tomllib
from dataclasses import dataclass, fields
from typing import Any

from mishear.confidence.scale import Scale
from mishear.corpus.settings import UserFile
from mishear.errors import MishearError
from mishear.text.spelling import LONGEST_WORD
from mishear.text.tokens import tokenise

DEFAULT = "default"
"""The class of a turn whose task is missing or unknown, and the only class of `fixed`."""


@dataclass(frozen=True)
class TaskSettings:
    """What is left out is learned."""

    wer: float | None = None
    right: list[float] | None = None
    """Scores of right hypotheses at evenly spaced quantiles, from the lowest to the highest."""
    wrong: list[float] | None = None
    words: list[str] | None = None
    """What a word can be misheard as."""


def read_tasks(file: UserFile, scale: Scale) -> dict[str, TaskSettings]:
    try:
        sections = tomllib.loads(file.content.decode("utf-8-sig"))
    except ValueError as error:
        raise MishearError(f"{file.name} is not a TOML file in UTF-8: {error}") from error
    if not sections:
        raise MishearError(f"{file.name} lists no task")
    for name, section in sections.items():
        if fault := _fault(section, scale):
            raise MishearError(f"{file.name}: {name}: {fault}")
    return {name: TaskSettings(**section) for name, section in sections.items()}


def _fault(section: Any, scale: Scale) -> str | None:
    if not isinstance(section, dict):
        return "settings belong under a task's heading, such as [digits]"
    known = [field.name for field in fields(TaskSettings)]
    for key in section:
        if key not in known:
            return f"unknown setting {key} (choose from {', '.join(known)})"
    if not _rising([section.get("wer", 0)], 0, 1):
        return "wer must be a number from 0 to 1"
    if ("right" in section) != ("wrong" in section):
        return "give both right and wrong, or neither"
    low, high = (0.0, scale.ceiling) if scale.ceiling else (-1e9, 1e9)
    for key in ("right", "wrong"):
        if key in section and not _rising(section[key], low, high):
            return f"{key} must list scores from {low:g} to {high:g}, the lowest first"
    if "words" in section and not _single_words(section["words"]):
        return "words must list single words, each in quotes"
    return None


def _rising(values: Any, low: float, high: float) -> bool:
    return (
        isinstance(values, list)
        and bool(values)
        and all(type(value) in (int, float) and low <= value <= high for value in values)
        and values == sorted(values)
    )


def _single_words(values: Any) -> bool:
    return (
        isinstance(values, list)
        and bool(values)
        and all(isinstance(value, str) and len(value.encode()) <= LONGEST_WORD for value in values)
        and bool((tokenise(values).sizes() == 1).all())
    )
