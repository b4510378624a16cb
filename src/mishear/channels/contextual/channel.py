"""The contextual channel: its model, as the arrays that its loop reads on each thread."""

import copy
import threading
from functools import cached_property

import numpy as np

from mishear.channels.base import Channel, Grammar
from mishear.channels.contextual import draw
from mishear.channels.contextual.counts import COUNTERS
from mishear.channels.contextual.effects import load_effects
from mishear.channels.contextual.lexicon import Guests, load_lexicon
from mishear.channels.contextual.record import Record
from mishear.channels.contextual.storing import NETWORKS, load_network, load_record, load_slips
from mishear.channels.contextual.tables import knowledge
from mishear.compiled.jit import flat
from mishear.compiled.lookup import find_many
from mishear.compiled.pinned import pin
from mishear.compiled.strings import hash_strings
from mishear.confidence.cells import BY_CONDITION, BY_SENTENCE, BY_SHAPE
from mishear.corpus.evidence import Evidence
from mishear.model.folder import Model
from mishear.text.spelling import Speller, build_speller


class ContextualChannel(Channel):
    counters = COUNTERS
    confidence_levels = (BY_SENTENCE, BY_CONDITION, BY_SHAPE)
    loop = staticmethod(draw.loop)

    @classmethod
    def fit(cls, evidence: Evidence) -> Model:
        from mishear.channels.contextual.learn import fit_contextual  # Hearing needs no SciPy.

        return fit_contextual(evidence, lambda model: cls(model).varied)

    def __init__(self, model: Model, as_published: bool = False) -> None:
        super().__init__(model, as_published)
        self.lexicon = load_lexicon(model)

    def varied(self, part: Model, record: Record) -> Channel:
        """The same words, with other networks and effects, and another record."""
        twin = copy.copy(self)
        twin.model, twin.record, twin.speller = self.model | part, record, self.speller
        twin.thread = threading.local()
        return twin

    @cached_property
    def record(self) -> Record:
        return load_record(self.lexicon, self.model.tables)

    @cached_property
    def speller(self) -> Speller:
        """The lexicon's words follow the vocabulary's."""
        return build_speller(self.model.tables["vocabulary"], self.lexicon.spellings)

    def knows(self, field: str, value: object) -> bool:
        effects = self.model.tables["effects"]
        known = zip(effects["field"].to_list(), effects["value"].to_list(), strict=True)
        return (field, hash_strings([value])[0]) in set(known)

    def tables(self, grammar: Grammar) -> draw.Tables:
        try:
            return self.thread.tables
        except AttributeError:
            self.thread.guests = Guests(self.lexicon)
            self.thread.tables = pin(self._tables(self.thread.guests))
            return self.thread.tables

    def supply(self, word: str, word_id: int) -> None:
        self.thread.guests.add([word], [word_id])

    def _tables(self, guests: Guests) -> draw.Tables:
        tables, logged = self.model.tables, find_many(self.speller.rows, self.lexicon.ids)
        fitted = self.model.manifest["contextual"]
        extra = tables["vocabulary"].height + np.arange(len(logged))
        where, what, plausibility = (load_network(tables, name) for name in NETWORKS)
        return draw.Tables(
            knowledge(self.lexicon, self.record, guests),
            where,
            what,
            plausibility,
            float(fitted["tries"]),
            np.array(fitted["dictation"], np.float64),
            load_effects(tables["effects"], fitted["shift"]),
            load_slips(tables["slips"]),
            flat(np.where(logged < 0, extra, logged), np.int32),
        )
