"""Derive the contextual channel's tables from those of format 1, which held no networks."""

import numpy as np
import polars as pl

from mishear.channels.contextual import ContextualChannel
from mishear.channels.contextual.calibration import calibrate
from mishear.channels.contextual.counts import HEARD, NOT_WORDS
from mishear.channels.contextual.folds import Fold, Rehearsal
from mishear.channels.contextual.given_model import NO_PAIRS
from mishear.channels.contextual.lexicon import own_words
from mishear.channels.contextual.moves import DELETE, KEEP
from mishear.channels.contextual.storing import NETWORKS, UNFITTED, store_network
from mishear.corpus.aligned import align_pairs
from mishear.corpus.counts import merge, ordered
from mishear.corpus.privacy import Privacy
from mishear.model.folder import Model
from mishear.schemas import arrow_schema
from mishear.text.tokens import tokenise

RETIRED = (
    *("factors", "context_factors", "word_rates", "errors", "word_pairs", "error_patterns"),
    *("whole_turns", "sounds", "dictionary"),
)
_KINDS = ("keep", "delete", "swap", "insert", "merge", "split")
_INSERT, _MERGE = _KINDS.index("insert"), _KINDS.index("merge")
_OTHER, _NONE = -len(NOT_WORDS), -1
_TRIAL_WORDS = 60_000


def upgrade_contextual(stored: Model, model: Model, privacy: Privacy) -> Model:
    if "errors" not in stored.tables:
        return Model()
    words = stored.tables["vocabulary"]["word"]
    # Format 1 learned written forms as errors. Those are no longer the channel's.
    written = words.str.contains(r"\d").arg_true().to_list()
    errors = stored.tables["errors"].rename(
        dict(zip(("first", "second", "third"), HEARD, strict=True))
    )
    errors = errors.filter(~pl.any_horizontal(pl.col(HEARD).is_in(written)))
    pairs = stored.tables["word_pairs"].filter(
        ~pl.any_horizontal(pl.col("before", "word").is_in(written))
    )
    tables = {
        "moves": _moves(stored, errors),
        "confusions": _confusions(errors, privacy),
        "heard_pairs": pairs.with_columns(common=pl.col("count") >= privacy.min_callers),
        "given_pairs": NO_PAIRS,
        "slips": pl.DataFrame(schema=pl.Schema(arrow_schema("slips"))),
        "own_words": own_words(model, pl.Series(dtype=pl.String)),
        "effects": _effects(stored),
        **{name: store_network(prior()) for name, prior in NETWORKS.items()},
    }
    return _calibrated(stored, model, Model({"contextual": UNFITTED}, tables))


def _moves(stored: Model, errors: pl.DataFrame) -> pl.DataFrame:
    """For each word, whatever its neighbours. Deletions were stored only as a factor."""
    vocabulary, rates = stored.tables["vocabulary"], stored.manifest["contextual"]["rates"]
    wrong = errors.group_by("word").agg(wrong=pl.sum("count"))
    words = (
        pl.DataFrame({"feature": tokenise(vocabulary["word"]).ids, "said": vocabulary["said"]})
        .with_columns(word=pl.int_range(pl.len(), dtype=pl.Int32))
        .join(stored.tables["factors"], "feature", how="left")
        .join(wrong, "word", how="left")
        .with_columns(
            odds=(pl.col("delete") / pl.col("keep")).fill_null(1) * rates[DELETE] / rates[KEEP],
            rest=(pl.col("said") - pl.col("wrong").fill_null(0)).clip(0),
        )
    )
    # Rounding each word down would lose the deletions of all the rare ones.
    expected = (pl.col("rest") * pl.col("odds") / (1 + pl.col("odds"))).cum_sum().round()
    words = words.sort("word").with_columns(
        deleted=(expected - expected.shift(fill_value=0)).cast(pl.Int64)
    )
    ends = {"word": [-3], "kind": [KEEP], "count": [stored.manifest["corpus"]["pairs"]]}
    moves = merge(
        [
            errors.select("word", "kind", "count"),
            words.select("word", kind=DELETE, count="deleted"),
            words.select("word", kind=KEEP, count=pl.col("rest") - pl.col("deleted")),
            pl.DataFrame(ends),
        ]
    )
    return ordered(
        moves.filter(pl.col("count") > 0).with_columns(state=0, before=_OTHER, after=_OTHER)
    )


def _confusions(errors: pl.DataFrame, privacy: Privacy) -> pl.DataFrame:
    confusions = errors.select(
        *HEARD,
        "count",
        inserted=pl.col("kind") == _INSERT,
        before=pl.when(heard_3=_NONE).then("before").otherwise(_NONE),
        said_1="word",
        said_2=pl.when(kind=_MERGE).then("right").otherwise(_NONE),
        said_3=_NONE,
        common=pl.sum("count").over(HEARD) >= privacy.min_callers,
    )
    return ordered(merge([confusions]))


def _effects(stored: Model) -> pl.DataFrame:
    rates = dict(zip(_KINDS, stored.manifest["contextual"]["rates"], strict=True))
    wrong = pl.sum_horizontal(rates[kind] * pl.col(kind) for kind in _KINDS[1:])
    usual = sum(rates[kind] for kind in _KINDS[1:])
    effect = (wrong / (usual * pl.col("keep"))).log().cast(pl.Float64)
    factors = stored.tables["context_factors"]
    return factors.select("field", value="feature", turns="turns", effect=effect, shift=0.0)


def _calibrated(stored: Model, model: Model, part: Model) -> Model:
    """To the logs' word error rate, on the stored references."""
    corpus = stored.manifest["corpus"]
    batch = align_pairs(stored.tables["references"].to_arrow(), model.manifest["language"])
    channel = ContextualChannel(model | part)
    rehearsal = Rehearsal(
        batch.spoken(), [Fold(np.arange(batch.turns.num_rows), channel.record)], channel.varied
    )
    draws = int(np.clip(_TRIAL_WORDS // max(len(batch.said.ids), 1), 1, 50))
    real = batch.said.sizes() * corpus["errors"] / corpus["words"]
    return calibrate(part, batch.turns, real, lambda p: rehearsal.errors(p, draws))
