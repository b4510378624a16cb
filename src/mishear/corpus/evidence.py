"""Everything that the last step of learning can draw on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from mishear.corpus.aligned import Aligned
from mishear.corpus.settings import LearnSettings
from mishear.model.folder import Model
from mishear.text.tokens import tokenise


@dataclass
class Evidence:
    counts: dict[str, pl.DataFrame]
    """The whole corpus, counted and pruned."""
    sample: Aligned
    """A bounded part of the same corpus, shuffled, with whole dialogues and no ids."""
    settings: LearnSettings
    model: Model
    """The parts fitted so far."""

    @property
    def has_logs(self) -> bool:
        """False when the corpus is sentences alone, with no hypotheses."""
        return bool(self.model.manifest["corpus"]["pairs"])

    @cached_property
    def word_ids(self) -> np.ndarray:
        """The id of each row of the vocabulary."""
        return tokenise(self.model.tables["vocabulary"]["word"]).ids
