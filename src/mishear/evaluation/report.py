"""What an evaluation finds. `--json` prints these records, and the page shows them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mishear.evaluation.intervals import Estimate

DETECTORS = {
    "auc_words": "words",
    "auc_listener": "sound and fluency",
    "auc_written": "written form",
    "auc_with_confidence": "confidence",
    "auc_lists": "n-best lists",
}
"""What each one sees. Those for sound and for confidence also see the words."""


class LeftOutError(Exception):
    """A part of the report cannot be made from these turns. The message says why."""


@dataclass(frozen=True)
class Scores:
    """How the real recogniser, or one channel, heard the turns."""

    wer: Estimate
    spoken_wer: Estimate
    ser: Estimate
    act_accuracy: Estimate | None


@dataclass(frozen=True)
class ChannelScores(Scores):
    wer_difference: Estimate
    highest_auc: Estimate | None
    auc_words: Estimate | None = None
    auc_listener: Estimate | None = None
    auc_written: Estimate | None = None
    auc_with_confidence: Estimate | None = None
    auc_lists: Estimate | None = None

    def aucs(self) -> dict[str, Estimate]:
        """Of the detectors that ran, the highest first."""
        found = {name: auc for name in DETECTORS if (auc := getattr(self, name))}
        return dict(sorted(found.items(), key=lambda item: -item[1].value))


@dataclass(frozen=True)
class Verdict:
    grade: str
    headline: str
    reasons: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Figure:
    """A value in each bin for each series, or None where the bin holds too little."""

    bins: list[str]
    series: Mapping[str, Sequence[Estimate | None]]


@dataclass(frozen=True)
class Confusion:
    said: str
    heard: str
    real: int
    simulated: int


@dataclass(frozen=True)
class Phrase:
    """A stretch of a hypothesis. If it is wrong, `said` has the words that it stands for."""

    heard: str
    said: str | None = None


@dataclass(frozen=True)
class Transcript:
    phrases: list[Phrase]
    confidence: float | None
    act: str | None
    alternatives: list[str]


@dataclass(frozen=True)
class Example:
    reference: str
    act: str | None
    real: Transcript
    simulated: Transcript


@dataclass(frozen=True)
class Giveaway:
    """A feature, and the share of each side's turns that have it."""

    feature: str
    real: float
    simulated: float
    examples: list[Example]


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    channel: str
    real: Scores
    channels: dict[str, ChannelScores]
    untested_channels: list[str]
    logged_act_accuracy: Estimate | None
    turns: int
    words: int
    sampled_turns: int
    resampled_by: str
    learned_share: float
    seed: int
    as_published: bool
    giveaways: dict[str, list[Giveaway]]
    figures: dict[str, Figure]
    left_out: dict[str, str]
    confusions: dict[str, list[Confusion]]
    examples: list[Example]
