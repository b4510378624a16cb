"""Everything that a test found. `dataclasses.asdict` of it is the JSON."""

from dataclasses import dataclass, field
from typing import Any

from mishear.bots.edits import Stretch
from mishear.reporting.estimate import Estimate


@dataclass(frozen=True)
class IntentRate:
    intent: str
    cases: int
    pass_rate: Estimate


@dataclass(frozen=True)
class SlotRate:
    slot: str
    samples: int
    """Those in which the slot should have been filled."""
    pass_rate: Estimate | None
    wrong_value: int
    no_value: int
    invented: int
    """Other samples, in which it was filled though the clean text left it empty."""


@dataclass(frozen=True)
class IntentSwap:
    expected: str
    answered: str
    samples: int


@dataclass(frozen=True)
class CostlyWord:
    said: str
    """Empty for words that the recogniser added."""
    failures: float
    """Its share of the failures of samples in which it was misheard or written otherwise."""
    times: int
    heard: list[str]


@dataclass(frozen=True)
class Failure:
    heard: str
    answer: str
    samples: int
    wrong_value: bool
    error: bool
    """Whether the bot raised or overran. If so, `answer` is the cause."""


@dataclass(frozen=True)
class CaseResult:
    id: str
    said: str
    context: dict[str, str]
    intent: str
    expected: str
    samples: int
    passed: int
    noise: str
    """A digest of all that was heard, which tells whether two runs compare like with like."""
    failures: list[Failure]


@dataclass(frozen=True)
class CleanFailure:
    id: str
    said: str
    context: dict[str, str]
    expected: str
    answer: str


@dataclass(frozen=True)
class WorstCase:
    case: CaseResult
    smallest: list[Stretch]
    """The smallest mishearing that was found to break it."""
    answer: str


@dataclass(frozen=True)
class BotError:
    cause: str
    texts: int
    example: str


@dataclass(frozen=True)
class CurvePoint:
    setting: float
    wer: float
    """As measured on the cases."""
    pass_rate: Estimate


@dataclass(frozen=True)
class CaseChange:
    said: str
    before: float | None
    """Its pass rate, or None if it failed on clean text."""
    after: float | None


@dataclass(frozen=True)
class Changes:
    change: Estimate | None
    """In the pass rate, over the cases that both runs measured."""
    compared: int
    heard_differently: int
    added: int
    removed: int
    worse: list[CaseChange]
    better: list[CaseChange]


@dataclass
class BotReport:
    """What a test found. Its fields are the keys of `mishear test --json`.

    Rates cover `cases`, and leave out `clean_failures`. Lists have the worst first.
    """

    settings: dict[str, Any]
    pass_rate: Estimate | None
    """Its `value`, and the `low` and `high` ends of a 95% Wilson interval for sentences like these.

    One sentence's samples fail alike, so they count for less than their number. None if no case
    passed on clean text.
    """
    intent_rate: Estimate | None
    """The same, leaving slots aside."""
    wer: float
    samples: int
    wrong_values: int
    """Samples in which a slot got a wrong or invented value."""
    written_form_failures: int
    """Samples that failed with every word heard right."""
    intents: list[IntentRate]
    slots: list[SlotRate]
    """For each, how often it got a `wrong_value` or `no_value`, or was `invented`."""
    swaps: list[IntentSwap]
    """Which intent was taken for which."""
    words: list[CostlyWord]
    """A failure is shared among its misheard words, by how often each breaks the bot elsewhere."""
    clean_failures: list[CleanFailure]
    """The cases whose clean text got an error, or an answer that contradicts a label."""
    cases: list[CaseResult]
    worst: list[WorstCase] = field(default_factory=list)
    """The ten worst cases, each cut to its smallest mishearing, in at most eight more calls."""
    curve: list[CurvePoint] = field(default_factory=list)
    """The pass rate at each rate of `sweep`. Each costs up to a run's calls."""
    changes: Changes | None = None
    """What changed since the `baseline`, with cases matched by their text."""
    errors: list[BotError] = field(default_factory=list)
    """Why calls raised or overran."""
    calls: int = 0
    interrupted: bool = False
    """After Ctrl-C, the report holds what had been measured, on a fair sample of the cases."""

    def reaches(self, rate: float | None) -> bool:
        return self.pass_rate is not None and self.pass_rate.value >= (rate or 0)
