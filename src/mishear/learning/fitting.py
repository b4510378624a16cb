"""Run the blocks of learning: one at a time for a pipeline, or all in one process."""

import operator
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

import polars as pl
import pyarrow as pa

from mishear.corpus.aligned import align_pairs
from mishear.corpus.counts import Sum, merge_bounded, ordered
from mishear.corpus.evidence import Evidence
from mishear.corpus.settings import LearnSettings
from mishear.learning.blocks import BLOCKS, Block
from mishear.learning.survey import survey, survey_counters
from mishear.model.folder import Model


def learn(tables: Iterable[pa.Table], settings: LearnSettings | None = None) -> Model:
    """All of learning in one process. The pipeline runs the same blocks, and gives the same."""
    settings = settings or LearnSettings()
    counts = count_corpus(tables, settings)
    return fit_blocks(survey(counts, settings), counts)


def count_corpus(tables: Iterable[pa.Table], settings: LearnSettings) -> dict[str, pl.DataFrame]:
    counters = survey_counters(settings)
    for block in BLOCKS:
        counters |= block.counters(settings)
    sums = {name: Sum(counter) for name, counter in counters.items()}
    for turns in tables:
        batch = align_pairs(turns, settings.language)
        for name, counter in counters.items():
            sums[name].add(counter.of(batch, settings.min_callers))
    return {
        name: pl.concat(counter.prune(part) for _, part in counter.partition(sums[name].total()))
        for name, counter in counters.items()
        if sums[name].tables
    }


def fit_blocks(evidence: Evidence, counts: dict[str, pl.DataFrame]) -> Model:
    parts: dict[str, Model] = {}
    for block in BLOCKS:
        parts[block.name] = fit_block(block, evidence, counts, [parts[n] for n in block.needs])
    return join_parts(evidence, parts.values())


def fit_block(
    block: Block, evidence: Evidence, counts: dict[str, pl.DataFrame], needed: Iterable[Model]
) -> Model:
    """A block's part of the model. Here, for every block, counts meet the privacy rule."""
    base, own = evidence.base, {}
    for name, counter in block.counters(evidence.settings).items():
        own[name] = counter.masked(counts[name], evidence.privacy)
        if counter.stored:
            earlier = base.part(name).tables.values() if base else ()
            own[name] = ordered(merge_bounded([own[name], *earlier]))
    inherited = base.part(*block.inherits) if base else Model()
    if evidence.base_outweighs and not own and not inherited.is_empty():
        return inherited
    part = block.fit(replace(evidence, counts=own, model=join_parts(evidence, needed)))
    return inherited if part.is_empty() else part


def join_parts(evidence: Evidence, parts: Iterable[Model]) -> Model:
    return reduce(operator.or_, parts, evidence.model)
