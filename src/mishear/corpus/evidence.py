"""Everything that a block is fitted on."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from mishear.compiled.random import mix, uniform
from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import Counter
from mishear.corpus.privacy import Privacy
from mishear.corpus.sample import column_hashes
from mishear.corpus.settings import LearnSettings
from mishear.model.folder import Model
from mishear.text.tokens import tokenise

_AMPLE_TURNS = 20_000
_FOLDS, _DIALOGUES_PER_FOLD = 5, 10
_SMALL_SHARE = 0.1  # Of a corpus. The rest then predicts about as well as the whole.
_STOCK_PHRASE, _NEW_SENTENCES = 10, 0.8


@dataclass
class Evidence:
    counts: dict[str, pl.DataFrame]
    """The block's own count tables: of the whole corpus, pruned, and masked by the privacy rule.

    Only those that are `stored` come in the same order on every runner.
    """
    sample: Aligned
    """A bounded part of the same corpus, shuffled, with whole dialogues and no ids.

    It is not masked. A block that stores any of its wording must first ask `privacy`.
    """
    settings: LearnSettings
    model: Model
    """The vocabulary, and the parts of the blocks that this one needs."""
    privacy: Privacy = field(default_factory=Privacy)
    base: Model | None = None
    """The model that this one is learned on top of."""

    @property
    def has_logs(self) -> bool:
        """False when the corpus is sentences alone, with no hypotheses."""
        return bool(self.model.manifest["corpus"]["pairs"])

    @property
    def base_outweighs(self) -> bool:
        """Whether the logs are too few to replace what the base fitted on its own sample."""
        if self.base is None:
            return False
        earlier = self.model.manifest["base"]["turns"]
        return 4 * self.sample.turns.num_rows < min(earlier, _AMPLE_TURNS)

    @property
    def fewest_folds(self) -> int:
        """A small sample of a corpus can be held out in fewer parts, and each costs a refit."""
        totals = self.model.manifest["corpus"]
        return min(math.ceil(totals["sampled"] / (_SMALL_SHARE * totals["turns"])), _FOLDS)

    def folds(self, count: int = _FOLDS) -> Iterator[tuple[np.ndarray, Aligned]]:
        """Rows of the sample to hold out in turn, each as new to the rest as later speech will be.

        So a dialogue stays whole, as do the readings of most sentences that are not stock phrases.
        """
        turns, sentence = self.sample.turns, self.sample.said.signatures()
        _, which, times = np.unique(sentence, return_inverse=True, return_counts=True)
        together = (times[which] < _STOCK_PHRASE) & (uniform(sentence, 0) < _NEW_SENTENCES)
        groups = np.where(together, sentence, np.arange(turns.num_rows))
        dialogues = column_hashes(turns, "dialogue")
        if len(np.unique(dialogues)) >= _DIALOGUES_PER_FOLD * _FOLDS:
            groups = np.where(dialogues != 0, dialogues, groups)
        folds = mix(groups, 0) % count
        for rows in (np.flatnonzero(folds == fold) for fold in np.unique(folds)):
            yield rows, self.sample.take(rows)

    def recount(self, counter: Counter, part: Aligned) -> pl.DataFrame:
        """What a part of the sample added to a count table."""
        return counter.masked(counter.of(part, self.privacy.min_callers), self.privacy)

    @cached_property
    def word_ids(self) -> np.ndarray:
        """The id of each row of the vocabulary."""
        return tokenise(self.model.tables["vocabulary"]["word"]).ids
