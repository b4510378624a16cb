"""From the merged tally to the report."""

from collections.abc import Iterable

import polars as pl
import pyarrow as pa

from mishear.errors import MishearError
from mishear.evaluation.detector.detection import Detection
from mishear.evaluation.examples import commonest_confusions, sample_turns
from mishear.evaluation.figures import FIGURES
from mishear.evaluation.intervals import ratio, share
from mishear.evaluation.report import ChannelScores, LeftOutError, Report, Scores
from mishear.evaluation.tally import REAL, Tally, merge, tally
from mishear.evaluation.trial import Converse, Trial
from mishear.evaluation.verdict import judge
from mishear.learning.overlap import learned_share
from mishear.reporting.estimate import Estimate
from mishear.semantics.keys import same_acts
from mishear.simulation.simulator import Simulator


def evaluate(
    simulators: dict[str, Simulator], tables: Iterable[pa.Table], converse: Converse | None = None
) -> Report:
    """Compare the simulators from `load_channels` with tables of real turns, in this process.

    `converse=mishear.dialogue.dialogues_about` adds the figures that need a simulated user.
    """
    return assess(simulators, merge(tally(simulators, table) for table in tables), converse)


def assess(simulators: dict[str, Simulator], counted: Tally, converse: Converse | None) -> Report:
    turns, words = counted.totals_of(REAL).select("turns", "words").sum().row(0)
    if not words:
        raise MishearError("no reference has any words, so there is no error rate to compare")
    trial = Trial(simulators, counted.sampled_turns(), converse)
    model, real = trial.simulator.model, Scores(*_rates(counted, trial, REAL))
    detections = {
        name: Detection(trial.sides[REAL], trial.sides[name], model) for name in simulators
    }
    channels = {
        name: ChannelScores(
            *_rates(counted, trial, name),
            ratio(counted.totals_of(name), pl.col("extra_errors"), pl.col("words")),
            max(detection.aucs.values(), key=lambda auc: auc.value, default=None),
            **detection.aucs,
        )
        for name, detection in detections.items()
    }
    figures, left_out = {}, {}
    for draw in FIGURES:
        try:
            figures[draw.__name__] = draw(trial)
        except LeftOutError as reason:
            left_out[draw.__name__] = str(reason)
    learned = learned_share(model, trial.turns.to_arrow())
    chosen = detections[trial.channel]
    return Report(
        verdict=judge(real, channels, trial.channel, trial.turns.height, learned),
        channel=trial.channel,
        real=real,
        channels=channels,
        untested_channels=[name for name in model.manifest["channels"] if name not in channels],
        logged_act_accuracy=_act_accuracy(trial.turns),
        turns=turns,
        words=words,
        sampled_turns=trial.turns.height,
        resampled_by=counted.unit(),
        learned_share=learned,
        seed=trial.simulator.settings.seed,
        as_published=trial.simulator.settings.as_published,
        giveaways=chosen.giveaways(),
        figures=figures,
        left_out=left_out,
        confusions=commonest_confusions(chosen.both),
        examples=sample_turns(chosen.both),
    )


def _rates(
    counted: Tally, trial: Trial, side: str
) -> tuple[Estimate, Estimate, Estimate, Estimate | None]:
    totals = counted.totals_of(side)
    return (
        ratio(totals, pl.col("errors"), pl.col("words")),
        ratio(totals, pl.col("spoken_errors"), pl.col("spoken_words")),
        share(totals, pl.col("wrong_turns"), pl.col("turns")),
        _act_accuracy(trial.sides[side]),
    )


def _act_accuracy(turns: pl.DataFrame) -> Estimate | None:
    turns = turns.drop_nulls(["act", "heard_act"])
    if turns.is_empty():
        return None
    exact = same_acts(turns["act"].to_arrow(), turns["heard_act"].to_arrow())
    return share(turns.with_columns(exact=exact), pl.col("exact"))
