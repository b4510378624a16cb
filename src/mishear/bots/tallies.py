"""From trials to the figures of a report."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mishear.bots.answers import Answer
from mishear.bots.blame import word_costs
from mishear.bots.cases import Case
from mishear.bots.rates import pass_rate
from mishear.bots.report import (
    BotError,
    BotReport,
    CaseResult,
    CleanFailure,
    Failure,
    IntentRate,
    IntentSwap,
    SlotRate,
)
from mishear.bots.trials import Sample, Trial
from mishear.reporting.estimate import Estimate
from mishear.text.align import word_errors
from mishear.text.pairs import spoken_pairs


def tally(trials: Sequence[Trial], settings: dict[str, Any]) -> BotReport:
    measured, samples = worst_first(trials), samples_of(trials)
    swaps = Counter(
        (trial.intent, sample.answer.intent)
        for trial in measured
        for sample in trial.failures
        if not (sample.right_intent or sample.answer.error)
    )
    failures = [s for s in samples if not (s.passed or s.answer.error)]
    return BotReport(
        settings=settings,
        pass_rate=share_passed(samples),
        intent_rate=pass_rate((sample.said, sample.right_intent) for sample in samples),
        wer=error_rate(samples),
        samples=len(samples),
        wrong_values=sum(sample.wrong_value for sample in failures),
        written_form_failures=sum(not sample.misheard for sample in failures),
        intents=_intent_rates(measured),
        slots=_slot_rates(samples),
        swaps=[IntentSwap(*pair, count) for pair, count in swaps.most_common()],
        words=word_costs(measured),
        clean_failures=[
            CleanFailure(t.case.id, t.case.text, _context(t.case), t.case.labels, str(t.clean))
            for t in trials
            if not t.samples
        ],
        cases=[case_result(trial) for trial in measured],
    )


def worst_first(trials: Iterable[Trial]) -> list[Trial]:
    """Those with samples. A wrong value is acted on, so it counts as two failures."""

    def harm(trial: Trial) -> float:
        return sum(1 + sample.wrong_value for sample in trial.failures) / len(trial.samples)

    return sorted((trial for trial in trials if trial.samples), key=harm, reverse=True)


def samples_of(trials: Iterable[Trial]) -> list[Sample]:
    return [sample for trial in trials for sample in trial.samples]


def share_passed(samples: Iterable[Sample]) -> Estimate | None:
    return pass_rate((sample.said, sample.passed) for sample in samples)


def error_rate(samples: Sequence[Sample]) -> float:
    said, heard = [sample.said for sample in samples], [sample.heard for sample in samples]
    language = samples[0].case.language if samples else None
    errors, words = word_errors(*spoken_pairs(said, heard, language))
    return float(errors.sum() / max(words.sum(), 1))


def case_result(trial: Trial) -> CaseResult:
    case, heard = trial.case, repr([sample.heard for sample in trial.samples])
    counts = Counter(sample.heard for sample in trial.failures)
    failures = [
        Failure(s.heard, str(s.answer), counts[s.heard], s.wrong_value, bool(s.answer.error))
        for s in {sample.heard: sample for sample in trial.failures}.values()
    ]
    return CaseResult(
        id=case.id,
        said=case.text,
        context=_context(case),
        intent=trial.intent,
        expected=str(trial.clean),
        samples=len(trial.samples),
        passed=len(trial.samples) - counts.total(),
        noise=hashlib.sha256(heard.encode()).hexdigest()[:12],
        failures=sorted(failures, key=lambda it: (not it.wrong_value, -it.samples)),
    )


def bot_errors(answers: Mapping[str, Answer]) -> list[BotError]:
    texts = defaultdict(list)
    for text, answer in answers.items():
        if answer.error:
            texts[answer.error].append(text)
    errors = (BotError(cause, len(each), min(each)) for cause, each in texts.items())
    return sorted(errors, key=lambda error: (-error.texts, error.cause))


def _context(case: Case) -> dict[str, str]:
    return {name: str(value) for name, value in case.context.items()}


def _intent_rates(trials: Iterable[Trial]) -> list[IntentRate]:
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.intent].append(trial)
    rates = [
        IntentRate(intent, len(group), rate)
        for intent, group in groups.items()
        if (rate := share_passed(samples_of(group)))
    ]
    return sorted(rates, key=lambda it: (it.pass_rate.value, it.intent))


def _slot_rates(samples: Iterable[Sample]) -> list[SlotRate]:
    groups = defaultdict(list)
    for sample in samples:
        for slot, outcome in sample.slots.items():
            groups[slot].append((sample.said, outcome))
    rates = []
    for slot, group in groups.items():
        counts = Counter(outcome for _, outcome in group)
        wanted = [(said, outcome == "right") for said, outcome in group if outcome != "invented"]
        faults = counts["wrong_value"], counts["no_value"], counts["invented"]
        rates.append(SlotRate(slot, len(wanted), pass_rate(wanted), *faults))
    return sorted(rates, key=lambda it: (it.pass_rate.value if it.pass_rate else 1, it.slot))
