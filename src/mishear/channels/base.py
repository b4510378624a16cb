"""The interface that every channel has."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import polars as pl

from mishear.channels.batch import Hypotheses, References, room_for_hypotheses
from mishear.channels.driver import DONE, NEEDS_ROOM, TOO_LONG, Job, Lattice, room_to_work
from mishear.compiled.jit import Compiled, bind
from mishear.compiled.pinned import pin
from mishear.compiled.strings import Strings
from mishear.confidence.cells import BY_ACT, Cells, load_cells
from mishear.corpus.aligned import Aligned
from mishear.corpus.evidence import Evidence
from mishear.errors import MishearError
from mishear.model.folder import Model
from mishear.text.spelling import Speller, build_speller
from mishear.text.style import Style
from mishear.text.tokens import MAX_WORDS

Counter = Callable[[Aligned], pl.DataFrame]
Grammar = Sequence[str] | None
Listener = Callable[[float, Grammar], Hypotheses]
"""Hears one batch, as its arrays stand, given the odds and the grammar."""


class Channel(ABC):
    """Learns from evidence what words become, and then draws it."""

    counters: ClassVar[dict[str, Counter]] = {}
    """The count tables that `fit` needs, by name. Channels may share one."""
    uses_language_model: ClassVar[bool] = False
    confidence_levels: ClassVar[tuple[int, ...]] = (BY_ACT,)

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
        self.style = Style(**model.manifest["style"])

    @cached_property
    def speller(self) -> Speller:
        return build_speller(self.model.tables["vocabulary"], self.style)

    def cells(self, grammar: Grammar) -> Cells | None:
        """The distributions that confidence is drawn from."""
        return self._learned_cells

    @cached_property
    def _learned_cells(self) -> Cells | None:
        return load_cells(self.model, self.confidence_levels)

    @abstractmethod
    def listener(self, batch: References, nbest: int) -> Listener:
        """Prepare to hear a batch on this thread.

        A single call refills one small batch and calls its listener again, so a listener reads
        the batch afresh each time, and may reuse its output arrays.
        """

    def hear(
        self, batch: References, nbest: int = 1, odds: float = 1.0, grammar: Grammar = None
    ) -> Hypotheses:
        return self.listener(batch, nbest)(odds, grammar)


class DrawingChannel(Channel):
    """A channel that is a `draw` function in the driver's loop."""

    loop: ClassVar[Compiled]
    """A `staticmethod` kernel `(tables, job, odds, first)` that calls `driver.hear_rows`."""

    def __init__(self, model: Model, as_published: bool = False) -> None:
        super().__init__(model, as_published)
        self.lattice = Lattice(**model.manifest.get("lattice", {}))
        self.thread = threading.local()
        self._bound: Compiled | None = None

    @abstractmethod
    def tables(self, grammar: Grammar) -> Any:
        """What `draw` reads: a pinned NamedTuple of arrays, of the same types at every call."""

    def supply(self, word: str, word_id: int) -> None:
        """Add a word's sound-alikes to this thread's tables, when `draw` has asked for them."""
        raise NotImplementedError

    def listener(self, batch: References, nbest: int) -> Listener:
        longest = int(np.diff(batch.texts.offsets).max(initial=0))
        scratch, out = room_to_work(longest, nbest), room_for_hypotheses(batch, nbest)
        job = pin(Job(self.speller, batch, nbest, self.lattice, scratch, out))

        def listen(odds: float, grammar: Grammar) -> Hypotheses:
            nonlocal job
            row = 0
            while True:
                tables = self.tables(grammar)
                if self._bound is None:
                    self._bound = bind(self.loop, tables, job, 1.0, 0)
                row, reason = self._bound(tables, job, odds, row)
                if reason == DONE:
                    return job.out
                if reason == TOO_LONG:
                    raise MishearError(f"text {row + 1} has more than {MAX_WORDS:,} words")
                if reason == NEEDS_ROOM:
                    data, offsets = job.out.texts
                    texts = Strings(np.concatenate([data, np.empty_like(data)]), offsets)
                    out = job.out._replace(texts=texts)
                    job = pin(Job(self.speller, batch, nbest, self.lattice, scratch, out))
                else:
                    start, stop = scratch.words.starts[reason], scratch.words.stops[reason]
                    self.supply(
                        batch.texts.data[start:stop].tobytes().decode(), scratch.words.ids[reason]
                    )

        return listen
