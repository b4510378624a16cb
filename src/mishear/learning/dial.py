"""Measure each channel's word error rate at a ladder of odds."""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from mishear.channels.base import Channel
from mishear.channels.batch import to_references
from mishear.channels.contextual.folds import counts_without
from mishear.channels.dial_curve import curve_name
from mishear.channels.fragment.counting import FRAGMENTS
from mishear.channels.registry import channel_class
from mishear.channels.task import TaskChannel
from mishear.compiled.strings import to_arrow
from mishear.corpus.counts import subtract
from mishear.corpus.evidence import Evidence
from mishear.language.learn import language_without
from mishear.model.folder import Model
from mishear.text.align import word_errors
from mishear.text.tokens import Tokens

_LOG_ODDS = (16, 12, 9, 7, 5, 4, 3, 2, 1, 0, -1, -2, -3, -4, -6, -8)
_LOWEST_RATE = 0.03  # Below this, the rate is in proportion to the odds.
_ERRORS = 1500  # Measure each rate to within about 4%.
_FEWEST_WORDS, _DISTINCT_WORDS, _MOST_REPEATS = 3_000, 15_000, 40


def fit_dial(evidence: Evidence) -> Model:
    """Measured on references of the sample, which the model does not keep."""
    model, said = _held_out(evidence)
    # From all over the sample, whose dialogues lie together.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(said.sizes()))
    sizes = said.sizes()[rows]
    first = np.cumsum(sizes) - sizes < _DISTINCT_WORDS
    texts, sizes = to_arrow(said.texts).take(rows[first]), sizes[first]
    curves = {}
    for name in evidence.model.manifest["channels"]:
        for published in (False, True) if name == "fragment" else (False,):
            channel = channel_class(name)(model, published)
            points = [[at, float(f"{rate:.3g}")] for at, rate in _rates(channel, texts, sizes)]
            curves[curve_name(name, published)] = points[::-1]
    return Model({"dial": curves})


def _held_out(evidence: Evidence) -> tuple[Model, Tokens]:
    """Sentences, and the model without their counts: it would hear its own too well.

    A small sample is all needed, and is measured as it is.
    """
    (turns, held), model = next(evidence.folds()), evidence.model
    if len(held.said.ids) < _FEWEST_WORDS:
        return model, evidence.sample.said
    model = language_without(evidence, held)
    if "fragments" in model.tables:
        rest = subtract(model.tables["fragments"], evidence.recount(FRAGMENTS, held))
        model |= Model(tables={"fragments": rest})
    if "contextual" in model.manifest["channels"]:
        model |= Model(tables=counts_without(evidence, model.tables, turns, held))
    return model, held.said


def _rates(channel: Channel, texts: pa.Array, sizes: np.ndarray) -> Iterator[tuple[int, float]]:
    """From the highest odds down, on more words as errors grow scarce."""
    rate, spent = 1.0, np.cumsum(np.tile(sizes, _MOST_REPEATS))
    for log_odds in _LOG_ODDS:
        odds = math.exp(log_odds)
        if isinstance(channel, TaskChannel):
            wer = channel.classes[0]["wer"]
            rate = odds * wer / (1 - wer + odds * wer)
        else:
            words = max(_FEWEST_WORDS, 2 * _ERRORS / rate)
            ids = np.arange(min(int(np.searchsorted(spent, words)) + 1, len(spent)))
            batch = to_references(
                pa.table({"id": ids, "reference": texts.take(ids % len(texts))}), 0
            )
            heard = channel.hear(batch, 1, odds)
            errors, said = word_errors(batch.texts, to_arrow(heard.texts, len(ids)))
            rate = float(errors.sum() / said.sum())
        yield log_odds, rate
        if rate < _LOWEST_RATE:
            return
