"""Imitate the logged decoder, and be wrong as often as it was.

The original also saw the n-best list and the dialogue, so it gave one sentence now this act and
now that. An imitation that always gave the usual act would be right too often, so noise is added
to its scores, and decides the close calls.
"""

from functools import reduce

import numpy as np
import polars as pl

from mishear.compiled.random import mix
from mishear.compiled.strings import hash_strings
from mishear.semantics.decoder.features import NOISE
from mishear.semantics.decoder.labels import DecoderTables
from mishear.semantics.decoder.learned import LearnedDecoder
from mishear.semantics.decoder.training import train_decoder
from mishear.semantics.keys import same_acts
from mishear.semantics.ontology import Ontology

_QUESTION_SCALE = 1.0  # A system's failures do hang on what it asked.
_FOLDS = 4
_FEWEST_TURNS = 200
_STRONGEST_NOISE = 2.0
_HALVINGS = 5


def train_imitation(pairs: pl.DataFrame, judged: pl.DataFrame, ontology: Ontology) -> DecoderTables:
    """`pairs` are as for `train_decoder`. `judged` are those that also have a `true_act`."""
    tables = train_decoder(pairs, ontology, _QUESTION_SCALE)
    if judged["count"].sum() < _FEWEST_TURNS:
        return tables
    # A decoder remembers the failures that it learned from, so the noise is set on other turns.
    judged = judged.sort(pl.all())
    keys = reduce(mix, (hash_strings(judged[name]) for name in judged.columns))
    held = (judged["count"].to_numpy() + keys % _FOLDS) // _FOLDS
    rest = judged.with_columns(pl.col("count") - held).filter(pl.col("count") > 0)
    turns = judged[np.repeat(np.arange(judged.height), held)]
    return _with_noise(tables, _find_noise(train_decoder(rest, ontology, _QUESTION_SCALE), turns))


def _find_noise(tables: DecoderTables, turns: pl.DataFrame) -> float:
    """The most noise that leaves the imitation right as often as the original."""
    truth = turns["true_act"].to_arrow()
    logged = same_acts(turns["act"].to_arrow(), truth).sum()
    noise, step = 0.0, _STRONGEST_NOISE
    for _ in range(_HALVINGS):
        step /= 2
        decoder = LearnedDecoder(_with_noise(tables, noise + step))
        acts = decoder.decode_many(turns["text"], turns["question"], 1 + np.arange(turns.height))
        if same_acts(acts, truth).sum() >= logged:
            noise += step
    return noise


def _with_noise(tables: DecoderTables, noise: float) -> DecoderTables:
    weights = tables["decoder_weights"]
    labels = len(tables["decoder_types"]) + len(tables["decoder_items"])
    rows = pl.DataFrame({"feature": NOISE, "label": range(labels), "weight": noise}, weights.schema)
    return tables | {"decoder_weights": pl.concat([weights, rows])}
