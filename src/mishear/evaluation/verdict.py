"""Say in plain words how far to trust a channel."""

from dataclasses import replace

from mishear.evaluation.detector.detection import FEWEST_TURNS
from mishear.evaluation.report import DETECTORS, ChannelScores, Scores, Verdict
from mishear.reporting.estimate import Estimate

LIMITS = {"close": (0.60, 0.10), "fair": (0.70, 0.25)}
"""For each grade, the highest AUC and the largest relative gap in word error rate."""

HEADLINES = {
    "close": "The simulated {} are hard to tell from the real ones.",
    "fair": "The simulated {} are like the real ones, with some differences.",
    "poor": "The simulated {} are not like the real ones.",
    "too few turns": "There are too few turns to judge the model.",
    "not held out": "The model learned from these turns, so they cannot test it.",
}

_NOTICED_OVERLAP, _SPOILING_OVERLAP = 0.02, 0.2
_ENOUGH_TO_PASS, _AMPLE_TURNS = 500, 1000


def judge(
    real: Scores, channels: dict[str, ChannelScores], channel: str, turns: int, learned: float
) -> Verdict:
    scores = channels[channel]
    grade = _grade(real, scores)
    if grade != "poor" and turns < _ENOUGH_TO_PASS:
        grade = "too few turns"
    if learned >= _SPOILING_OVERLAP:
        grade = "not held out"
    reasons = [_detection(scores), _error_rates(real, scores), *_rival(channels, channel)]
    warnings = []
    if learned >= _NOTICED_OVERLAP:
        warnings.append(
            f"The model learned from about {learned:.0%} of these turns, which flatters every "
            "figure here. Evaluate it on logs that were kept out of learning."
        )
    if scores.highest_auc and turns < _AMPLE_TURNS:
        warnings.append(
            f"With only {turns:,} turns to learn from, the detector may miss real differences. "
            f"Give it {_AMPLE_TURNS:,} or more."
        )
    return Verdict(grade, HEADLINES[grade].format(_weak_part(real, scores)), reasons, warnings)


def _grade(real: Scores, scores: ChannelScores) -> str:
    if not scores.highest_auc:
        return "too few turns"
    auc = scores.highest_auc.value
    gap = 0.0 if _may_be_zero(scores.wer_difference) else abs(scores.wer_difference.value)
    for grade, (highest_auc, widest_gap) in LIMITS.items():
        if round(auc, 2) <= highest_auc and gap <= widest_gap * real.wer.value:
            return grade
    return "poor"


def _weak_part(real: Scores, scores: ChannelScores) -> str:
    others = (auc for name, auc in scores.aucs().items() if name != "auc_lists")
    unlisted = replace(scores, highest_auc=next(others, None))
    return "errors" if _grade(real, unlisted) == _grade(real, scores) else "n-best lists"


def _may_be_zero(difference: Estimate) -> bool:
    return difference.low <= 0 <= difference.high


def _error_rates(real: Scores, scores: ChannelScores) -> str:
    rates = f"The word error rate is {scores.wer.value:.1%} simulated and {real.wer.value:.1%} real"
    if not (scores.highest_auc and real.wer.value):
        return f"{rates}."
    if _may_be_zero(scores.wer_difference):
        return f"{rates}, a gap that chance can explain."
    amount = "many" if scores.wer_difference.value > 0 else "few"
    gap = abs(scores.wer_difference.value) / real.wer.value
    return f"{rates}: the model makes {gap:.0%} too {amount} errors."


def _detection(scores: ChannelScores) -> str:
    if not scores.highest_auc:
        return f"The detector needs {FEWEST_TURNS} turns. With fewer, even the intervals are rough."
    (name, auc), (_, second), *_ = scores.aucs().items()
    others = f", and no other detector more than {second.value:.0%}" * (second.high < auc.low)
    return (
        f"Shown a real turn and a simulated one, a detector that goes by {DETECTORS[name]} "
        f"picks the real one {auc.value:.0%} of the time{others}. Guessing gets 50%."
    )


def _rival(channels: dict[str, ChannelScores], channel: str) -> list[str]:
    aucs = {name: scores.highest_auc for name, scores in channels.items() if scores.highest_auc}
    best = min(aucs, key=lambda name: aucs[name].value, default=None)
    if best is None or aucs[best].high >= aucs[channel].low:
        return []
    return [f"The {best} channel is harder to detect than {channel}: try --channel {best}."]
