"""The sample in folds, each with the record of the rest of the corpus.

A turn whose own errors were in the record would look easier to predict than any new one.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.channels.base import Channel
from mishear.channels.batch import to_references
from mishear.channels.contextual.counts import COUNTERS, NOT_WORDS, to_stored, with_words
from mishear.channels.contextual.lexicon import Lexicon
from mishear.channels.contextual.record import Record
from mishear.channels.contextual.storing import load_record
from mishear.compiled.strings import Strings, to_arrow
from mishear.corpus.aligned import Aligned, align_texts
from mishear.corpus.callers import common_without
from mishear.corpus.counts import subtract
from mishear.corpus.evidence import Evidence
from mishear.model.folder import Model
from mishear.text.align import word_errors


class Fold(NamedTuple):
    turns: np.ndarray
    record: Record


def make_folds(
    evidence: Evidence, tables: Mapping[str, pl.DataFrame], lexicon: Lexicon
) -> list[Fold]:
    return [
        Fold(
            turns, load_record(lexicon, {**tables, **counts_without(evidence, tables, turns, held)})
        )
        for turns, held in evidence.folds(evidence.fewest_folds)
    ]


def counts_without(
    evidence: Evidence, tables: Mapping[str, pl.DataFrame], turns: np.ndarray, held: Aligned
) -> dict[str, pl.DataFrame]:
    """`held` is these `turns` of the sample."""
    ids, privacy, totals = evidence.word_ids, evidence.privacy, evidence.model.manifest["corpus"]
    rest = {
        name: subtract(tables[name], to_stored(evidence.recount(counter, held), ids))
        for name, counter in COUNTERS.items()
    }
    # A held turn also helped its own pairs to be common, and so to be in the record at all. That
    # can be undone only where every caller is in the sample.
    if privacy.withholds_rare_pairs and totals["sampled"] == totals["turns"] and not evidence.base:
        common = common_without(evidence.sample, turns, privacy.min_callers)
        privacy, words = replace(privacy, common_runs=common), np.concatenate([ids, NOT_WORDS])
        for name, counter in COUNTERS.items():
            counts = pl.DataFrame(with_words(rest[name], words))
            rest[name] = to_stored(counter.masked(counts, privacy), ids)
    return rest


@dataclass
class Rehearsal:
    """Hears each fold's references as a channel would that had never seen them."""

    turns: pa.Table
    """In spoken form."""
    folds: list[Fold]
    channel_with: Callable[[Model, Record], Channel]

    def errors(self, part: Model, draws: int) -> np.ndarray:
        """A row of each turn's word errors for each draw."""
        errors = np.zeros((draws, self.turns.num_rows), np.int64)
        for fold, said, heard in self._hear(part, draws):
            errors[:, fold.turns] = word_errors(said, heard)[0].reshape(draws, -1)
        return errors

    def aligned(self, part: Model, draws: int) -> Iterator[tuple[Aligned, Record]]:
        for fold, references, hypotheses in self._hear(part, draws):
            turns = pa.table({"hypothesis": hypotheses})
            yield align_texts(turns, references, hypotheses), fold.record

    def _hear(self, part: Model, draws: int) -> Iterator[tuple[Fold, Strings, pa.Array]]:
        columns = [
            name for name in self.turns.column_names if name not in ("id", "sample", "nbest")
        ]
        for fold in self.folds:
            rows, samples = np.tile(fold.turns, draws), np.repeat(np.arange(draws), len(fold.turns))
            held = self.turns.select(columns).take(rows)
            said = to_references(
                held.append_column("id", [rows]).append_column("sample", [samples]), 0
            )
            heard = self.channel_with(part, fold.record).hear(said)
            yield fold, said.texts, to_arrow(heard.texts, len(rows))
