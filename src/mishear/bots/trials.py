"""Mishear each case, and judge the bot's answers against its answer to the clean text."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from mishear.bots.answers import Answer
from mishear.bots.calls import BotCalls
from mishear.bots.cases import Case
from mishear.bots.slots import SlotOutcome, compare_slots, same_meaning
from mishear.errors import MishearError
from mishear.simulation.simulator import Simulator

_CASES_PER_WORKER = 8


@dataclass(frozen=True)
class Sample:
    """The bot's answer to one hearing of a case."""

    case: Case
    heard: str
    expected: Answer
    answer: Answer

    @property
    def said(self) -> str:
        return self.case.text

    @property
    def misheard(self) -> bool:
        """Whether it differs from what was said in more than the way that it is written."""
        return not same_meaning(self.said, self.heard, self.case.language)

    @cached_property
    def right_intent(self) -> bool:
        return self.expected.same_intent(self.answer)

    @cached_property
    def slots(self) -> dict[str, SlotOutcome]:
        return compare_slots(self.expected.slots or {}, self.answer.slots or {}, self.case.language)

    @cached_property
    def passed(self) -> bool:
        return self.right_intent and set(self.slots.values()) <= {"right"}

    @property
    def wrong_value(self) -> bool:
        return not {"wrong_value", "invented"}.isdisjoint(self.slots.values())


@dataclass(frozen=True)
class Trial:
    """One case's samples. It has none if the answer to its clean text was wrong."""

    case: Case
    clean: Answer
    samples: list[Sample] = field(default_factory=list)

    @property
    def intent(self) -> str:
        return self.case.intent or self.clean.intent

    @property
    def failures(self) -> list[Sample]:
        return [sample for sample in self.samples if not sample.passed]

    def judge(self, heard: str, answer: Answer) -> Sample:
        return Sample(self.case, heard, self.clean, answer)


def run_trials(
    sim: Simulator, cases: Sequence[Case], calls: BotCalls, samples: int
) -> Iterator[Trial]:
    """After Ctrl-C, the answers in hand are still yielded.

    Cases go in order of a hash, so that a run cut short has a fair sample of them.
    """
    cases = sorted(cases, key=lambda case: zlib.crc32(case.text.encode(errors="replace")))
    size = _CASES_PER_WORKER * calls.concurrency
    for start in range(0, len(cases), size):
        batch = cases[start : start + size]
        heard = [_hear(sim, case, samples) for case in batch]
        try:
            calls.ask(case.text for case in batch)
            sound = [case.accepts(calls.answers[case.text]) for case in batch]
            calls.ask(t for texts, ok in zip(heard, sound, strict=True) if ok for t in texts)
        finally:
            yield from _answered(batch, heard, calls.answers)


def _hear(sim: Simulator, case: Case, samples: int) -> list[str]:
    """The text is its own id, so that other cases and their order change nothing."""
    try:
        return [
            sim.hear(case.text, id=case.text, sample=sample, **case.context).hypothesis
            for sample in range(samples)
        ]
    except MishearError as error:
        raise MishearError(f"case {case.id}: {error}") from None


def _answered(
    cases: Sequence[Case], heard: list[list[str]], answers: dict[str, Answer]
) -> Iterator[Trial]:
    """Up to the first text with no answer. Those after it that have one are mostly unchanged
    texts, which would flatter the bot."""
    for case, texts in zip(cases, heard, strict=True):
        if case.text not in answers:
            return
        trial = Trial(case, answers[case.text])
        if not case.accepts(trial.clean):
            yield trial
            continue
        known = list(takewhile(answers.__contains__, texts))
        judged = {text: trial.judge(text, answers[text]) for text in set(known)}
        trial.samples.extend(judged[text] for text in known)
        if known:
            yield trial
        if known != texts:
            return
