"""Run every detector that the turns allow."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from mishear.evaluation.alignment import AlignedTurns, align_turns
from mishear.evaluation.detector import listening, views
from mishear.evaluation.detector.classifier import FOLDS, cross_validate
from mishear.evaluation.detector.features import Features
from mishear.evaluation.detector.giveaways import find_giveaways
from mishear.evaluation.report import Giveaway
from mishear.language.scoring import ARPA_FILE, BINARY_FILE, LanguageModel
from mishear.model.folder import Model
from mishear.phonetics.pronounce import pronouncer_of
from mishear.reporting.estimate import Estimate

FEWEST_TURNS = 100

_WITH_WORDS = ("auc_listener", "auc_with_confidence")


@dataclass(frozen=True)
class Detection:
    """Of the same turns, as really heard and as simulated. Detectors go by their AUC's name."""

    real: pl.DataFrame
    simulated: pl.DataFrame
    model: Model

    @cached_property
    def both(self) -> AlignedTurns:
        # What either side lacks is hidden on both, or its absence would give that side away.
        shown = [
            pl.when(self.real[name].is_not_null() & self.simulated[name].is_not_null()).then(name)
            for name in ("confidence", "alternatives")
        ]
        return align_turns(pl.concat(s.with_columns(shown) for s in (self.real, self.simulated)))

    @cached_property
    def aucs(self) -> dict[str, Estimate]:
        return {
            name: cross_validate(
                seen + self._features["auc_words"] if name in _WITH_WORDS else seen,
                self.real["bucket"],
            )
            for name, seen in self._features.items()
        }

    def giveaways(self) -> dict[str, list[Giveaway]]:
        """For each detector that beats chance, the best first."""
        return {
            name: find_giveaways(self._features[name], self.both, self.real["bucket"])
            for name, auc in sorted(self.aucs.items(), key=lambda item: -item[1].value)
            if auc.low > 0.5
        }

    @cached_property
    def _features(self) -> dict[str, Features]:
        if self.real.height < FEWEST_TURNS or self.real["bucket"].n_unique() < FOLDS:
            return {}
        both = self.both
        found = {
            "auc_words": views.words(both),
            "auc_listener": self._listen(),
            "auc_written": views.written_form(both),
        }
        if both.turns["confidence"].count():
            found["auc_with_confidence"] = views.confidence(both)
        if both.turns["alternatives"].list.len().sum():
            found["auc_lists"] = views.lists(both)
        return found

    def _listen(self) -> Features:
        sound = listening.sound(self.both, pronouncer_of(self.model))
        if (self.model.manifest["language"] or "en").partition("-")[0] == "en":
            return sound + listening.english_fluency(self.both)
        if self.model.files.keys() & {ARPA_FILE, BINARY_FILE}:
            return sound + listening.own_fluency(self.both, LanguageModel.of(self.model.files))
        return sound
