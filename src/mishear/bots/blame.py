"""Which mishearings are at fault: over the whole run, and in one failure."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from mishear.bots.calls import BotCalls
from mishear.bots.edits import Stretch, find_stretches, plain_form, with_edits
from mishear.bots.report import CostlyWord
from mishear.bots.trials import Sample, Trial

MOST_CALLS = 8
"""The new calls that the search for one case's smallest mishearing may make."""

_ROUNDS = 20
_SAMPLES_AT_ONCE = 2000


def word_costs(trials: Sequence[Trial]) -> list[CostlyWord]:
    """Share each failure among the words that were edited in it, costliest word first.

    This fits a noisy-OR by EM: an edit of a word breaks the bot with a chance of that word's own.
    So "the", which is often misheard beside the culprit and harmless alone, gets little.
    """
    samples = [s for trial in trials for s in trial.samples if not s.answer.error]
    times: Counter[str] = Counter()
    failures = []
    for sample, stretches in _with_stretches(samples):
        edits = {plain_form(part.said): part for part in stretches if part.edited}
        times.update(edits.keys())
        failures += [] if sample.passed else [edits]
    risks = dict.fromkeys(times, 0.5)
    for _ in range(_ROUNDS):
        costs: dict[str, float] = defaultdict(float)
        for edits in failures:
            for word, share in _shares(edits, risks).items():
                costs[word] += share
        risks = {word: cost / (times[word] + 1) for word, cost in costs.items()}
    written: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for edits in failures:
        for word, edit in edits.items():
            written[word][edit.said.strip(), edit.heard.strip()] += 1
    found = []
    for word in sorted(costs, key=lambda word: (-costs[word], word)):
        pairs = [pair for pair, _ in written[word].most_common()]
        heard = list(dict.fromkeys(heard for _, heard in pairs))[:3]
        found.append(CostlyWord(pairs[0][0], round(costs[word], 2), times[word], heard))
    return found


def smallest_failure(
    trial: Trial, calls: BotCalls, costs: Sequence[CostlyWord]
) -> tuple[Sample, list[Stretch]]:
    """Of the worst kind of failure, the one with the fewest edits, less those that it can spare.

    Edits are added, the likeliest culprit first, until the bot fails; then the earlier ones are
    taken out in turn. That usually takes one call, and none where a single edit was seen to fail.
    """
    worst, stretches = min(
        _with_stretches(trial.failures),
        key=lambda it: (_kind(it[0]), len(_places(it[1])), len(it[0].heard)),
    )
    risks = {plain_form(word.said): word.failures / word.times for word in costs}
    places = sorted(
        _places(stretches), key=lambda at: -risks.get(plain_form(stretches[at].said), 0)
    )
    smallest, limit = worst, len(calls.answers) + MOST_CALLS

    def fails(chosen: list[int]) -> bool:
        nonlocal smallest
        text = with_edits(stretches, chosen)
        if text not in calls.answers and len(calls.answers) >= limit:
            return False
        calls.ask([text])
        sample = trial.judge(text, calls.answers[text])
        if sample.passed or _kind(sample) != _kind(worst):
            return False
        smallest = sample
        return True

    needed = next((places[:n] for n in range(1, len(places)) if fails(places[:n])), places)
    for place in needed[:-1]:
        if fails(fewer := [at for at in needed if at != place]):
            needed = fewer
    return next(_with_stretches([smallest]))


def _kind(failure: Sample) -> tuple[bool, bool]:
    """Sorts wrong values first, and last the bot's errors, which may owe nothing to the text."""
    return bool(failure.answer.error), not failure.wrong_value


def _with_stretches(samples: Sequence[Sample]) -> Iterator[tuple[Sample, list[Stretch]]]:
    for start in range(0, len(samples), _SAMPLES_AT_ONCE):
        batch = samples[start : start + _SAMPLES_AT_ONCE]
        pairs = dict.fromkeys((sample.said, sample.heard) for sample in batch)
        found = dict(zip(pairs, find_stretches(pairs, batch[0].case.language), strict=True))
        yield from ((sample, found[sample.said, sample.heard]) for sample in batch)


def _places(stretches: list[Stretch]) -> list[int]:
    return [at for at, part in enumerate(stretches) if part.edited]


def _shares(edits: Mapping[str, Stretch], risks: Mapping[str, float]) -> dict[str, float]:
    total = sum(risks[word] for word in edits)
    return {word: risks[word] / total for word in edits}
