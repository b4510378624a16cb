"""Each word is equally likely to be misheard, and what it becomes does not depend on it."""

from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.channels.base import Channel, Grammar
from mishear.channels.driver import Job, Utterance, emit, hear_rows
from mishear.channels.task.learning import count_edits, count_task_words, fit_rates
from mishear.channels.task.settings import DEFAULT
from mishear.compiled.jit import inline, kernel
from mishear.compiled.lookup import Index, build_index, find
from mishear.compiled.pinned import pin
from mishear.compiled.random import pick, uniform
from mishear.compiled.strings import hash_strings
from mishear.confidence.cells import BY_TASK, BY_WORDS, QUANTILES, Cells, cell_key, load_cells
from mishear.corpus.counts import Counter
from mishear.corpus.evidence import Evidence
from mishear.model.folder import Model
from mishear.text.spelling import KEPT, Hearing, Speller, build_speller

_RETRIES = 4  # For a substitute that is not the word itself.


class Rates(NamedTuple):
    """By class of task. Class 0 is the default."""

    classes: Index
    wer: np.ndarray
    deletions: np.ndarray
    insertions: np.ndarray
    pools: np.ndarray
    """Class `i` draws the words `pools[i]` to `pools[i + 1]`, or the default's if it has none."""
    cumulative: np.ndarray
    ids: np.ndarray
    first_row: int
    """Where the pools' words start in the speller."""


@inline
def _draw(
    rates: Rates,
    turn: Utterance,
    start: int,
    stop: int,
    key: int,
    odds: float,
    hearing: Hearing,
    size: int,
) -> int:
    task = max(find(rates.classes, turn.task), 0)
    wer = rates.wer[task]
    chance = odds * wer / (1 - wer + odds * wer) if odds else 0.0
    lost = False
    for place in range(start, min(stop, turn.said.size)):
        counter = (_RETRIES + 2) * place
        if uniform(key, counter) >= chance:
            size, lost = emit(hearing, size, KEPT, place), False
            continue
        kind = uniform(key, counter + 1)
        word = _other_word(rates, task, turn.said.words.ids[place], key, counter + 2)
        if kind < rates.deletions[task] or word < 0:
            lost = True
            continue
        size = emit(hearing, size, rates.first_row + word, place)
        # An insertion beside a deletion would count as one error, not two.
        if kind > 1 - rates.insertions[task] and not lost:
            size = emit(hearing, size, KEPT, place)
    return size


@inline
def _other_word(rates: Rates, task: int, said: int, key: int, counter: int) -> int:
    """A word of the task's pool other than `said`, or -1."""
    pool = task if rates.pools[task] < rates.pools[task + 1] else 0
    first, last = rates.pools[pool], rates.pools[pool + 1]
    for retry in range(_RETRIES if first < last else 0):
        word = pick(rates.cumulative, first, last, uniform(key, counter + retry))
        if rates.ids[word] != said:
            return word
    for word in range(first, last):
        if rates.ids[word] != said:
            return word
    return -1


@kernel
def _hear(rates: Rates, job: Job, odds: float, first: int) -> tuple[int, int]:
    return hear_rows(_draw, rates, job, odds, first)


class TaskChannel(Channel):
    """An error rate and two distributions of confidence for each class of task."""

    counters: ClassVar[dict[str, Counter]] = {
        "task_edits": Counter(count_edits),
        "task_words": Counter(count_task_words),
    }
    confidence_levels: ClassVar[tuple[int, ...]] = (BY_TASK,)
    loop = staticmethod(_hear)

    @classmethod
    def lacks(cls, evidence: Evidence) -> str | None:
        named = evidence.settings.tasks or evidence.counts["task_words"].height
        return None if named else "a task field or --tasks"

    @classmethod
    def fit(cls, evidence: Evidence) -> Model:
        return fit_rates(evidence)

    @cached_property
    def classes(self) -> list[dict[str, Any]]:
        """The rows of the table `tasks`."""
        return pa.table(self.model.tables["tasks"]).to_pylist()

    @cached_property
    def speller(self) -> Speller:
        words = pl.Series([word for row in self.classes for word in row["words"]], dtype=pl.String)
        return build_speller(self.model.tables["vocabulary"], words)

    def tables(self, grammar: Grammar) -> Rates:
        return self._rates

    def knows(self, field: str, value: object) -> bool:
        return field == "task" and any(row["task"] == str(value) for row in self.classes)

    def cells(self, grammar: Grammar) -> Cells | None:
        return self._cells

    @cached_property
    def _rates(self) -> Rates:
        rows, first_row = self.classes, self.model.tables["vocabulary"].height
        rates = Rates(
            build_index(hash_strings([row["task"] for row in rows])),
            np.array([row["wer"] for row in rows]),
            np.array([row["deletions"] for row in rows]),
            np.array([row["insertions"] for row in rows]),
            np.cumsum([0, *(len(row["words"]) for row in rows)]),
            np.concatenate([np.cumsum(row["weights"], dtype=np.float64) for row in rows]),
            self.speller.ids[first_row:],
            first_row,
        )
        return pin(rates)

    @cached_property
    def _cells(self) -> Cells | None:
        """The learned distributions, overlaid with those that settings gave."""
        given: dict[int, np.ndarray] = {}
        for right, name in enumerate(("wrong", "right")):
            curves = {row["task"]: _curve(row[name]) for row in self.classes if row[name]}
            for task, curve in zip(hash_strings(list(curves)), curves.values(), strict=True):
                given[int(cell_key(BY_TASK, task, right))] = curve
            if DEFAULT in curves or (curves and "confidence" not in self.model.tables):
                usual = [curves[DEFAULT]] if DEFAULT in curves else list(curves.values())
                given[int(cell_key(BY_WORDS, 0, right))] = np.mean(usual, axis=0)
        levels = (BY_TASK,) if given else self.confidence_levels
        return load_cells(self.model, levels, given)


def _curve(scores: list[float]) -> np.ndarray:
    return np.interp(QUANTILES, np.linspace(0, 1, len(scores)), scores)
