"""The report's figures. Those with numbers are from section 6 of Schatzmann et al. (2007)."""

from collections.abc import Callable

import numpy as np
import polars as pl

from mishear.dialogue import SUCCESS_REWARD
from mishear.evaluation import bins
from mishear.evaluation.alignment import folded
from mishear.evaluation.bins import Frames, distribution, trend
from mishear.evaluation.entities import holds, mentions
from mishear.evaluation.intervals import ratio, share
from mishear.evaluation.meaning import act_type, unit_count
from mishear.evaluation.report import Figure, LeftOutError
from mishear.evaluation.trial import BASELINE, Trial
from mishear.reporting.estimate import Estimate
from mishear.reporting.page import round_steps
from mishear.text.align import word_errors

_WORDS, _ERRORS, _ACCURACY = pl.col("words"), pl.col("errors"), pl.col("accuracy")
_ERROR_RATE = _ERRORS / _WORDS.clip(1)
_DEPTHS = 1, 2, 3, 5, 10
_DIALOGUE_BINS = bins.cut(
    pl.col("dialogue_accuracy"),
    {"<50%": 0, "50–60": 0.5, "60–70": 0.6, "70–80": 0.7, "80–90": 0.8, "90–100": 0.9},
)


def edit_mix(trial: Trial) -> Figure:
    if not all(frame["errors"].sum() for frame in trial.heard.values()):
        raise LeftOutError("one side made no errors")
    kinds = ["substitutions", "insertions", "deletions"]
    return Figure(
        kinds,
        {
            name: [share(frame, pl.col(kind), _ERRORS) for kind in kinds]
            for name, frame in trial.heard.items()
        },
    )


def turn_error_rates(trial: Trial) -> Figure:
    floors = {"0%": 0, "1–24": 1e-6, "25–49": 0.25, "50–74": 0.5, "75–99": 0.75, "100+": 1}
    return distribution(trial.heard, bins.cut(_ERROR_RATE, floors))


def conditions(trial: Trial) -> Figure:
    frames = _having(trial.heard, "condition")
    return trend(frames, bins.categories("condition", frames), _ERRORS, _WORDS)


def bursts(trial: Trial) -> Figure:
    wrong = _ERRORS > 0
    frames = {
        name: frame.with_columns(previous=wrong.shift().over("dialogue")).drop_nulls("previous")
        for name, frame in _having(trial.heard, "dialogue", "turn").items()
    }
    after = bins.Bins(["after a right turn", "after a wrong turn"], pl.col("previous").cast(int))
    return trend(frames, after, wrong, estimate=share)


def entities(trial: Trial) -> Figure:
    frames = {name: mentions(frame) for name, frame in trial.heard.items()}
    if frames["real"].is_empty():
        raise LeftOutError("the logs have no entities or slot values")
    return trend(frames, bins.categories("entity", frames, 12), pl.col("kept"), estimate=share)


def oracle_error_rates(trial: Trial) -> Figure:
    """Of the best entry among the first so many."""
    depths = [depth for depth in _DEPTHS if depth <= trial.list_length]
    series = {}
    for name, turns in trial.listed.items():
        entries = turns.with_columns(entry=pl.concat_list("hypothesis", "alternatives"))
        entries = entries.explode("entry")
        entries = entries.with_columns(
            errors=word_errors(entries["reference"], entries["entry"])[0]
        )
        lists = entries.group_by("row", "bucket", "words").agg(_ERRORS)
        series[name] = [ratio(lists, _ERRORS.list.head(n).list.min(), _WORDS) for n in depths]
    return Figure(list(map(str, depths)), series)


def rescues(trial: Trial) -> Figure:
    """How often what the top entry got wrong is right further down."""
    entry = pl.col("alternatives")
    series = {}
    for name, turns in trial.listed.items():
        values, sentences = mentions(turns).filter(~pl.col("kept")), turns.filter(_ERRORS > 0)
        series[name] = [
            _share_listed(values, holds(entry, pl.col("value"))),
            _share_listed(sentences, folded(entry) == folded(pl.col("reference"))),
        ]
    if not any(series["real"]):
        raise LeftOutError("the logs hold too few such turns")
    return Figure(["a misheard value", "the whole sentence"], series)


def _share_listed(missed: pl.DataFrame, right: pl.Expr) -> Estimate | None:
    entries = missed.with_row_index().explode("alternatives", empty_as_null=True)
    lists = entries.group_by("index", "bucket").agg(rescued=right.any())
    return share(lists, pl.col("rescued")) if len(lists) >= bins.FEWEST_IN_BIN else None


def act_types(trial: Trial) -> Figure:
    """Fig. 3a."""
    return _types({"real": trial.acts, "simulated": trial.dialogues}, "act")


def semantic_units(trial: Trial) -> Figure:
    """Fig. 3b."""
    frames = _with_units({"real": trial.acts, "simulated": trial.dialogues})
    return distribution(frames, bins.counts(pl.col("units"), range(1, 7)))


def utterance_lengths(trial: Trial) -> Figure:
    """Fig. 3c."""
    return distribution({"real": trial.acts, "simulated": trial.utterances}, _lengths(trial))


def units_by_length(trial: Trial) -> Figure:
    """Fig. 3d."""
    frames = _with_units({"real": trial.acts, "simulated": trial.utterances})
    return trend(frames, _lengths(trial), pl.col("units"))


def decoded_act_types(trial: Trial) -> Figure:
    return _types(trial.decoded, "heard_act")


def semantic_by_word_accuracy(trial: Trial) -> Figure:
    """Fig. 4a."""
    frames = dict(trial.decoded)
    if BASELINE in trial.channels and trial.channel != BASELINE:
        frames["random"] = trial.understood(BASELINE)
    floors = {"<20%": 0, "20–40": 0.2, "40–60": 0.4, "60–80": 0.6, "80–99": 0.8, "100": 1}
    return trend(frames, bins.cut(1 - _ERROR_RATE, floors), _ACCURACY)


def success(trial: Trial) -> Figure:
    """Fig. 4b."""
    return trend(_outcomes(trial), _DIALOGUE_BINS, pl.col("success"), estimate=share)


def reward(trial: Trial) -> Figure:
    """Fig. 4c."""
    earned = SUCCESS_REWARD * pl.col("success") - pl.col("turns")
    return trend(_outcomes(trial), _DIALOGUE_BINS, earned)


def fully_right(trial: Trial) -> Figure:
    """Half of Fig. 4d."""
    return trend(
        _by_dialogue(trial.decoded), _DIALOGUE_BINS, pl.col("right"), pl.col("turns"), share
    )


def misunderstood(trial: Trial) -> Figure:
    """The other half of Fig. 4d."""
    return trend(
        _by_dialogue(trial.decoded), _DIALOGUE_BINS, pl.col("lost"), pl.col("turns"), share
    )


def confidence(trial: Trial) -> Figure:
    """Fig. 5."""
    return _confidence(trial, pl.lit(True))


def confidence_when_right(trial: Trial) -> Figure:
    return _confidence(trial, _ERRORS == 0)


def confidence_when_wrong(trial: Trial) -> Figure:
    return _confidence(trial, _ERRORS > 0)


FIGURES: list[Callable[[Trial], Figure]] = [
    *(edit_mix, turn_error_rates, conditions, bursts, entities, oracle_error_rates, rescues),
    *(confidence, confidence_when_right, confidence_when_wrong),
    *(decoded_act_types, semantic_by_word_accuracy),
    *(success, reward, fully_right, misunderstood),
    *(act_types, semantic_units, utterance_lengths, units_by_length),
]


def _having(frames: Frames, *fields: str) -> Frames:
    for field in fields:
        if frames["real"][field].is_null().all():
            raise LeftOutError(f"the logs have no {field} field")
    return {name: frame.drop_nulls(fields) for name, frame in frames.items()}


def _types(frames: Frames, column: str) -> Figure:
    typed = {name: _describe(frame, column, "type", act_type) for name, frame in frames.items()}
    return distribution(typed, bins.categories("type", typed))


def _with_units(frames: Frames) -> Frames:
    return {name: _describe(frame, "act", "units", unit_count) for name, frame in frames.items()}


def _describe(frame: pl.DataFrame, column: str, name: str, of: Callable) -> pl.DataFrame:
    known = {act: of(act) for act in frame[column].unique()}
    return frame.with_columns(pl.col(column).replace_strict(known).alias(name))


def _lengths(trial: Trial) -> bins.Bins:
    """Up to eight bins that cover all but the longest real utterances."""
    longest = np.quantile(trial.acts["words"].to_numpy(), 0.95)
    step = max(int(np.ceil(longest / 12)), 1)
    return bins.counts(_WORDS, [1, *(1 + step * at for at in (1, 2, 3, 4, 6, 8, 12))])


def _by_dialogue(frames: Frames) -> Frames:
    return {
        name: frame.group_by("dialogue", maintain_order=True).agg(
            pl.col("bucket").first(),
            turns=pl.len().cast(pl.Int64),
            dialogue_accuracy=_ACCURACY.mean(),
            right=(_ACCURACY == 1).sum(),
            lost=(_ACCURACY == 0).sum(),
            success=pl.col("success").drop_nulls().last(),
        )
        for name, frame in _having(frames, "dialogue").items()
    }


def _outcomes(trial: Trial) -> Frames:
    real = _having(trial.decoded, "dialogue")["real"]
    if real["success"].is_null().all():
        raise LeftOutError("the logs have no success field of true or false")
    frames = _by_dialogue({"real": real, "simulated": trial.dialogues})
    return _having(frames, "success")


def _confidence(trial: Trial, chosen: pl.Expr) -> Figure:
    frames = _having(trial.heard, "confidence")
    if frames["simulated"].is_empty():
        raise LeftOutError("the model gives no confidence scores")
    scores = np.concatenate([frame["confidence"].to_numpy() for frame in frames.values()])
    low, high = np.quantile(scores, [0.01, 0.99]).tolist()
    edges = round_steps(low, high, most=10)
    frames = {name: frame.filter(chosen) for name, frame in frames.items()}
    return distribution(frames, bins.ranges(pl.col("confidence"), edges))
