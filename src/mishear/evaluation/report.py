"""What an evaluation finds. `--json` prints these records, and the page shows them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mishear.reporting.estimate import Estimate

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
    """What an evaluation found. Its fields are the keys of `mishear evaluate --json`.

    Each measurement is a `value` with the `low` and `high` ends of its 95% interval, or None.
    """

    verdict: Verdict
    """A `grade`, a `headline`, `reasons` and `warnings`."""
    channel: str
    """The channel that gets the verdict and the figures."""
    real: Scores
    """The recogniser's `wer`, `spoken_wer`, `ser` and `act_accuracy`."""
    channels: dict[str, ChannelScores]
    """The same for each, with its AUCs and `wer_difference`, which is simulated less real."""
    untested_channels: list[str]
    logged_act_accuracy: Estimate | None
    """How often the logs' `heard_act` is exactly right."""
    turns: int
    words: int
    sampled_turns: int
    """Of all the `turns`, those that the detectors and figures used."""
    resampled_by: str
    """The groups behind the intervals: `speaker`, `dialogue` or `sentence`."""
    learned_share: float
    """The share of the turns that the model learned from, going by its fingerprints."""
    seed: int
    as_published: bool
    giveaways: dict[str, list[Giveaway]]
    """For each detector that beats chance, features that one side has far more often."""
    figures: dict[str, Figure]
    """Each figure's `bins` and `series`."""
    left_out: dict[str, str]
    """Why each other figure is absent, such as a field that the logs lack."""
    confusions: dict[str, list[Confusion]]
    """Each side's commonest."""
    examples: list[Example]
    """Sample turns, as each side heard them."""
