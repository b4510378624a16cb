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
    """Rates cover `cases`, and leave out `clean_failures`. Lists have the worst first."""

    settings: dict[str, Any]
    pass_rate: Estimate | None
    """None if no case passed on clean text."""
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
    swaps: list[IntentSwap]
    words: list[CostlyWord]
    clean_failures: list[CleanFailure]
    cases: list[CaseResult]
    worst: list[WorstCase] = field(default_factory=list)
    curve: list[CurvePoint] = field(default_factory=list)
    changes: Changes | None = None
    errors: list[BotError] = field(default_factory=list)
    calls: int = 0
    interrupted: bool = False

    def reaches(self, rate: float | None) -> bool:
        return self.pass_rate is not None and self.pass_rate.value >= (rate or 0)
