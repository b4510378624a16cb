"""Fit the channel: store its counts, train its networks, and calibrate it."""

from collections.abc import Callable

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from mishear.channels.base import Channel
from mishear.channels.contextual.calibration import calibrate, pooled_with_base
from mishear.channels.contextual.counts import COUNTERS, add_base_counts, count_slips, to_stored
from mishear.channels.contextual.dictation import fit_rates
from mishear.channels.contextual.effects import keep_base_effects
from mishear.channels.contextual.folds import Fold, Rehearsal, make_folds
from mishear.channels.contextual.given_model import NO_PAIRS, given_pairs
from mishear.channels.contextual.lexicon import Lexicon, load_lexicon, own_words
from mishear.channels.contextual.network import outputs
from mishear.channels.contextual.plausibility import SHARPNESS
from mishear.channels.contextual.record import Record
from mishear.channels.contextual.storing import NETWORKS, UNFITTED, load_network, store_network
from mishear.channels.contextual.training import (
    add_effects,
    collect_examples,
    fit_plausibility,
    fit_what,
    fit_where,
)
from mishear.channels.contextual.where import DICTATED, DICTATED_DIGIT
from mishear.channels.declared import declared_words
from mishear.corpus.counts import merge, ordered
from mishear.corpus.evidence import Evidence
from mishear.language.scoring import LanguageModel
from mishear.model.folder import Model

Builder = Callable[[Model], Callable[[Model, Record], Channel]]
"""From a model, what makes its channel with other networks and another record."""

_FIRMNESS = 10.0
"""The precision of the prior on each weight."""
_FIRMNESS_OF_A_BASE, _AMPLE_ERRORS = 50.0, 400
"""With fewer errors either is firmer still, or the weights would learn the turns by heart."""
_TRIAL_WORDS, _MOST_DRAWS = 150_000, 20
_SIMULATED_PER_REAL_RUN, _AMPLE_RUNS, _MOST_TRIES = 3, 60_000, 3


def fit_contextual(evidence: Evidence, build: Builder) -> Model:
    sample, base = evidence.sample, evidence.base
    base = base if base and "contextual" in base.manifest else None
    part = Model(tables=_counted(evidence, base))
    lexicon = load_lexicon(evidence.model | part)
    folds = make_folds(evidence, part.tables, lexicon)
    rehearsal = Rehearsal(sample.spoken(), folds, build(evidence.model | part))
    with threadpool_limits(1, "blas"):  # Sums in one order, so that every runner gets one model.
        part |= _trained(evidence, base, lexicon, folds, rehearsal)

    draws = int(np.clip(_TRIAL_WORDS // max(len(sample.said.ids), 1), 1, _MOST_DRAWS))
    real = sample.errors().astype(float)
    if base:
        before = rehearsal.errors(base.part("contextual", "effects", *NETWORKS), draws)
        real = pooled_with_base(
            real, before.mean(axis=0), evidence.model.manifest["base"]["errors"]
        )
    part = calibrate(part, sample.turns, real, lambda p: rehearsal.errors(p, draws))
    return part | keep_base_effects(part, base) if base else part


def _counted(evidence: Evidence, base: Model | None) -> dict[str, pl.DataFrame]:
    counts, slips = dict(evidence.counts), count_slips(evidence.sample)
    declared, given = declared_words(evidence.model, evidence.settings), NO_PAIRS
    if base:
        counts = {name: add_base_counts(counts[name], base, name) for name in COUNTERS}
        slips, given = (
            ordered(merge([slips, base.tables["slips"].cast(pl.Int64)])),
            base.tables["given_pairs"],
        )
        declared = pl.concat([declared, base.tables["own_words"].filter("declared")["word"]])
    if evidence.settings.lm:
        words = max(evidence.model.manifest["corpus"]["words"], 10_000)
        given = given_pairs(LanguageModel.of(evidence.model.files), words)
    stored = {name: to_stored(counts[name], evidence.word_ids) for name in COUNTERS}
    return stored | {
        "slips": slips,
        "given_pairs": given,
        "own_words": own_words(evidence.model, declared),
    }


def _trained(
    evidence: Evidence,
    base: Model | None,
    lexicon: Lexicon,
    folds: list[Fold],
    rehearsal: Rehearsal,
) -> Model:
    """A base's networks are the prior, so few logs move them little and many as far as needed."""
    where, what, plausibility = (
        load_network(base.tables, name) if base else prior() for name, prior in NETWORKS.items()
    )
    scarcity = max(1, _AMPLE_ERRORS / (evidence.sample.errors().sum() + 1))
    firmness = float(scarcity * (_FIRMNESS_OF_A_BASE if base else _FIRMNESS))
    examples = collect_examples(evidence.sample, lexicon, folds)
    tables = {
        "effects": add_effects(evidence.sample, examples),
        "where_network": store_network(fit_where(examples, where, firmness)),
        "what_network": store_network(fit_what(examples.choices, what, firmness)),
        "plausibility_network": store_network(NETWORKS["plausibility_network"]()),
    }
    earlier = base.manifest["contextual"] if base else UNFITTED
    dictated = examples.moves[
        examples.steps[:, DICTATED] == DICTATED_DIGIT
    ]  # Letters may be stammers.
    fitted = UNFITTED | {"dictation": fit_rates(dictated, earlier["dictation"])}
    part = Model({"contextual": fitted}, tables)
    draws = int(np.clip(_AMPLE_RUNS // (len(examples.runs) + 1), 1, _SIMULATED_PER_REAL_RUN))
    simulated = [
        collect_examples(batch, lexicon, [Fold(np.arange(batch.turns.num_rows), record)], 0).runs
        for batch, record in rehearsal.aligned(part, draws)
    ]
    runs = np.concatenate(simulated)
    plausibility = fit_plausibility(examples.runs, runs, plausibility, firmness)
    # A run can be made only as much likelier as there are tries, and each try takes time.
    odds = np.quantile(np.exp(SHARPNESS * outputs(plausibility, runs)), 0.92) if len(runs) else 1
    fitted |= {"tries": round(float(np.clip(odds, 1, _MOST_TRIES)), 2)}
    return part | Model(
        {"contextual": fitted}, {"plausibility_network": store_network(plausibility)}
    )
