"""The phonetic channel: free speech under the language model, or phrases under a grammar."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property, lru_cache

import numpy as np

from mishear.channels.base import Channel, Grammar, Listener
from mishear.channels.batch import Hypotheses, References
from mishear.channels.phonetic import drawing, menu
from mishear.channels.phonetic.choices import ChoiceCache, Lexicon
from mishear.channels.phonetic.fitting import fit_curves, fit_errors
from mishear.channels.phonetic.menu import Menu, MenuListener
from mishear.compiled.pinned import pin
from mishear.confidence.cells import BY_WORDS, QUANTILES, Cells, cell_key, load_cells
from mishear.confidence.scale import scale_of
from mishear.corpus.evidence import Evidence
from mishear.errors import MishearError
from mishear.model.folder import Model
from mishear.phonetics import grammar as grammars
from mishear.phonetics import kanji
from mishear.phonetics.constants import Constants
from mishear.phonetics.pronounce import pronouncer_of
from mishear.text.spelling import Speller, build_speller

_LEAST_SCORE = 1e-6
_LOG = logging.getLogger(__name__)


class PhoneticChannel(Channel):
    uses_language_model = True
    confidence_levels = ()
    takes_grammar = True
    loop = staticmethod(drawing.loop)

    @classmethod
    def lacks(cls, evidence: Evidence) -> str | None:
        return kanji.lacking_for(evidence.model.manifest["language"])

    @classmethod
    def fit(cls, evidence: Evidence) -> Model:
        model, constants = evidence.model, Constants()
        lexicon = Lexicon(model, pronouncer_of(model))
        merges, distance = lexicon.find_merges(), round(lexicon.rivals.mean_distance(), 4)
        if evidence.has_logs:
            constants = fit_errors(evidence, merges, constants)
        if "confidence" in model.tables:
            constants = fit_curves(evidence.sample, scale_of(model), distance, constants)
        fitted = {"constants": asdict(constants), "mean_distance": distance}
        return Model({"phonetic": fitted}, {"merges": merges})

    def __init__(self, model: Model, as_published: bool = False) -> None:
        super().__init__(model, as_published)
        self.constants = Constants.of(model)
        self._pronouncer = pronouncer_of(model)
        if missing := kanji.lacking_for(self._pronouncer.language):
            raise MishearError(f"the phonetic channel needs {missing}")
        self._label_due = "confidence" not in model.tables
        self._prepared = lru_cache(menu.REMEMBERED_GRAMMARS)(self._prepare)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.model, self._pronouncer)

    @cached_property
    def speller(self) -> Speller:
        vocabulary = self.model.tables["vocabulary"]
        return build_speller(vocabulary, self._lexicon.spellings[vocabulary.height :])

    def tables(self, grammar: Grammar) -> drawing.Weighted:
        try:
            return self.thread.tables
        except AttributeError:
            cache = self.thread.cache = ChoiceCache(self._lexicon, self.model.tables["merges"])
            weights = drawing.weights_of(self.constants)
            self.thread.tables = pin(drawing.Weighted(cache.tables, weights))
            return self.thread.tables

    def supply(self, word: str, word_id: int) -> None:
        self.thread.cache.add(word)

    def listener(self, references: References, nbest: int) -> Listener:
        free = super().listener(references, nbest)
        under_grammar = MenuListener(self.driver(references, nbest, menu.loop), references)

        def listen(odds: float, grammar: Grammar) -> Hypotheses:
            if grammar is None:
                return free(odds, None)
            return under_grammar.hear(self._menu(grammar)[0], odds)

        return listen

    def cells(self, grammar: Grammar) -> Cells | None:
        return self._free_cells if grammar is None else self._menu(grammar)[1]

    @cached_property
    def _free_cells(self) -> Cells | None:
        """Scores are predicted, unless logs show that this recogniser gives none."""
        if self.model.manifest["corpus"]["pairs"] and "confidence" not in self.model.tables:
            return None
        return self._curves(self.model.manifest["phonetic"]["mean_distance"])

    def _menu(self, grammar: Sequence[str]) -> tuple[Menu, Cells | None]:
        try:
            return self._prepared(grammar if isinstance(grammar, str) else tuple(grammar))
        except TypeError as error:
            raise MishearError("a grammar is a list of phrases, each a string") from error

    def _prepare(self, phrases: tuple[str, ...]) -> tuple[Menu, Cells | None]:
        grammar = grammars.Grammar(phrases, self._pronouncer, self.constants)
        return Menu(grammar), self._curves(grammar.mean_distance)

    def _curves(self, distance: float) -> Cells | None:
        if self._label_due:
            self._label_due = False
            _LOG.warning("Confidence is predicted from sound: this model learned from no scores.")
        ceiling, cells = scale_of(self.model).ceiling, {}
        for right, family in enumerate([self.constants.wrong, self.constants.right]):
            shares = np.maximum(family.at(distance).quantiles(QUANTILES), _LEAST_SCORE)
            cells[int(cell_key(BY_WORDS, 0, right))] = (
                ceiling * shares if ceiling else np.log(shares)
            )
        return load_cells(Model(self.model.manifest), self.confidence_levels, cells)
