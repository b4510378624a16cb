"""The contextual channel, from a model's tables to the arrays that its loop reads."""

import threading
from functools import cached_property
from typing import ClassVar

from mishear.channels.base import Channel, Counter, DrawingChannel, Grammar
from mishear.channels.contextual import draw
from mishear.channels.contextual.calibration import calibrate
from mishear.channels.contextual.factors import load_factors
from mishear.channels.contextual.learn import fit_contextual, profiles, to_ids, with_traits
from mishear.channels.contextual.pairs import count_heard_pairs, load_pairs
from mishear.channels.contextual.patterns import commonness, load_invention
from mishear.channels.contextual.recall import load_recall
from mishear.channels.contextual.sound_alikes import SoundAlikeFinder
from mishear.channels.contextual.steps import (
    count_errors,
    count_misheard_words,
)
from mishear.channels.contextual.whole_turns import load_whole_turns
from mishear.compiled.pinned import pin
from mishear.confidence.cells import BY_CONDITION, BY_SENTENCE, BY_SHAPE
from mishear.corpus.evidence import Evidence
from mishear.model.folder import Model
from mishear.phonetics.pronounce import pronouncer_of
from mishear.text.spelling import Speller, build_speller


class ContextualChannel(DrawingChannel):
    counters: ClassVar[dict[str, Counter]] = {
        "errors": count_errors,
        "misheard_words": count_misheard_words,
        "word_pairs": count_heard_pairs,
    }
    confidence_levels = (BY_SENTENCE, BY_CONDITION, BY_SHAPE)
    loop = staticmethod(draw.loop)
    _tables: draw.Tables

    @classmethod
    def fit(cls, evidence: Evidence) -> Model:
        fitted = fit_contextual(evidence)
        if not {"dialogue", "condition", "task"} & set(fitted.tables["context_factors"]["field"]):
            return fitted
        channel = cls(evidence.model | fitted)
        return calibrate(fitted, evidence.sample, channel._with_factors)

    def _with_factors(self, model: Model) -> Channel:
        self._tables = self._tables._replace(factors=load_factors(model))
        self.thread = threading.local()
        return self

    def __init__(self, model: Model, as_published: bool = False) -> None:
        super().__init__(model, as_published)
        tables, fitted, ids = model.tables, model.manifest["contextual"], self.speller.ids
        known = commonness(tables["errors"], tables["vocabulary"])
        errors, pairs = with_traits(tables["errors"], ids, known), to_ids(tables["word_pairs"], ids)
        invention = load_invention(self.speller, known, tables["error_patterns"], pairs, errors)
        self._finder = SoundAlikeFinder(pronouncer_of(model), tables["sounds"], known)
        self._tables = draw.Tables(
            load_factors(model),
            profiles(tables["vocabulary"]["said"].to_numpy(), tables["word_rates"]),
            load_pairs(pairs, ids),
            load_recall(errors, self.speller.rows, fitted),
            invention,
            load_whole_turns(tables["whole_turns"]),
            self._finder.neighbours(),
        )

    @cached_property
    def speller(self) -> Speller:
        dictionary = self.model.tables["dictionary"]["spelling"]
        return build_speller(self.model.tables["vocabulary"], dictionary)

    def tables(self, grammar: Grammar) -> draw.Tables:
        try:
            return self.thread.tables
        except AttributeError:
            self.thread.tables = pin(self._tables._replace(neighbours=self._finder.neighbours()))
            return self.thread.tables

    def supply(self, word: str, word_id: int) -> None:
        self._finder.supply(word, word_id)
