"""The interface that every channel has."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from mishear.channels.batch import Hypotheses, References, room_for_hypotheses
from mishear.channels.driver import DONE, NEEDS_ROOM, TOO_LONG, Job, room_to_work
from mishear.channels.lists.tables import ListTables, build_list_tables, no_list_tables
from mishear.compiled.jit import Compiled, bind
from mishear.compiled.pinned import pin
from mishear.compiled.strings import Strings, to_arrow
from mishear.confidence.cells import BY_ACT, Cells, load_cells
from mishear.corpus.counts import Counter
from mishear.corpus.evidence import Evidence
from mishear.errors import MishearError
from mishear.model.folder import Model
from mishear.text.spelling import Speller, build_speller
from mishear.text.tokens import MAX_WORDS

Grammar = Sequence[str] | None
Listener = Callable[[float, Grammar], Hypotheses]
"""Hears one batch, as its arrays stand, given the odds and the grammar."""


class Channel(ABC):
    """Learns from evidence what words become, and then draws it."""

    loop: ClassVar[Compiled]
    """A `staticmethod` kernel `(tables, job, odds, first)` that calls `driver.hear_rows`."""
    counters: ClassVar[dict[str, Counter]] = {}
    """The count tables that `fit` needs, by name. Channels may share one."""
    uses_language_model: ClassVar[bool] = False
    confidence_levels: ClassVar[tuple[int, ...]] = (BY_ACT,)
    takes_grammar: ClassVar[bool] = False

    @classmethod
    def lacks(cls, evidence: Evidence) -> str | None:
        """What this corpus lacks for the channel, if anything."""
        return None if evidence.has_logs else "a hypothesis for each reference"

    @classmethod
    @abstractmethod
    def fit(cls, evidence: Evidence) -> Model:
        """The channel's own part of the model."""

    def __init__(self, model: Model, as_published: bool = False) -> None:
        self.model = model
        self.as_published = as_published
        self.thread = threading.local()

    @cached_property
    def speller(self) -> Speller:
        return build_speller(self.model.tables["vocabulary"])

    def knows(self, field: str, value: object) -> bool:
        """Whether this `condition` or `task` changes anything in the channel."""
        return False

    def cells(self, grammar: Grammar) -> Cells | None:
        """The distributions that confidence is drawn from."""
        return self._learned_cells

    @cached_property
    def _learned_cells(self) -> Cells | None:
        return load_cells(self.model, self.confidence_levels)

    def hear(
        self, references: References, nbest: int = 1, odds: float = 1.0, grammar: Grammar = None
    ) -> Hypotheses:
        return self.listener(references, nbest)(odds, grammar)

    def tables(self, grammar: Grammar) -> Any:
        """What `draw` reads: a pinned NamedTuple of arrays, of the same types at every call."""
        raise NotImplementedError

    def supply(self, word: str, word_id: int) -> None:
        """Add a word's sound-alikes to this thread's tables, when `draw` has asked for them."""
        raise NotImplementedError

    @cached_property
    def _lists(self) -> ListTables:
        return build_list_tables(self.model, self.speller)

    def driver(self, references: References, nbest: int, loop: Compiled | None = None) -> "Driver":
        lists = self._lists if nbest > 1 else no_list_tables()
        return Driver(loop or self.loop, self.speller, lists, references, nbest)

    def listener(self, references: References, nbest: int) -> Listener:
        """Prepare to hear a batch on this thread.

        A single call refills one small batch and calls its listener again, so a listener reads
        the batch afresh each time, and may reuse its output arrays.
        """
        driver = self.driver(references, nbest)

        def listen(odds: float, grammar: Grammar) -> Hypotheses:
            row, reason = driver.run(self.tables(grammar), odds, 0)
            while reason != DONE:
                self.supply(*driver.word_at(reason))
                row, reason = driver.run(self.tables(grammar), odds, row)
            return driver.out

        return listen


class Driver:
    """Runs a channel's loop over one batch, in buffers that it reuses."""

    def __init__(
        self,
        loop: Compiled,
        speller: Speller,
        lists: ListTables,
        references: References,
        nbest: int,
    ) -> None:
        longest = references.longest()
        self.out = room_for_hypotheses(references, nbest)
        self._fields = Job(
            speller, lists, references, nbest, room_to_work(longest, nbest), self.out
        )
        self._job, self._loop = pin(self._fields), loop
        self._bound: Compiled | None = None

    def run(self, tables: Any, odds: float, row: int) -> tuple[int, int]:
        """From `row` on. Returns where it stopped, with DONE or the position that `tables` lack."""
        if self._bound is None:
            self._bound = bind(self._loop, tables, self._job, 1.0, 0)
        row, reason = self._bound(tables, self._job, odds, row)
        if reason == TOO_LONG:
            text = to_arrow(self._fields.references.texts)[row].as_py()
            raise MishearError(
                f"the text that begins {text[:40]!r} has more than {MAX_WORDS:,} words"
            )
        if reason == NEEDS_ROOM:
            data, offsets = self.out.texts
            self.out = self.out._replace(texts=Strings(np.tile(data, 2), offsets))
            self._job = pin(self._fields._replace(out=self.out))
            return self.run(tables, odds, row)
        return row, reason

    def word_at(self, position: int) -> tuple[str, int]:
        """The spelling and the id of a word of the turn at which the loop stopped."""
        ids, starts, stops = self._fields.scratch.words
        data = self._fields.references.texts.data
        return data[starts[position] : stops[position]].tobytes().decode(), ids[position]
