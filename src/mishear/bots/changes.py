"""What changed since an earlier run, case by case."""

import json
import os
from dataclasses import asdict
from typing import Any, NamedTuple

from mishear.bots.rates import mean_change
from mishear.bots.report import BotReport, CaseChange, Changes
from mishear.errors import MishearError
from mishear.storage.files import read_file


class _Score(NamedTuple):
    rate: float | None
    """None for a case that failed on clean text."""
    noise: str | None


Scores = dict[tuple[str, str], _Score]
"""By a case's text and context, which outlast its place in a file."""


def read_baseline(path: str | os.PathLike[str]) -> Scores:
    content = read_file(os.fspath(path))
    try:
        return _scores(json.loads(content))
    except (ValueError, LookupError, TypeError, ArithmeticError):
        raise MishearError(f"{path} is not the output of mishear test --json") from None


def compare(before: Scores, report: BotReport) -> Changes:
    after = _scores(asdict(report))
    shared = [(key[0], before[key], after[key]) for key in sorted(before.keys() & after.keys())]
    steps = [
        (said, new.rate - old.rate)
        for said, old, new in shared
        if old.rate is not None and new.rate is not None
    ]
    changed = sorted((CaseChange(said, old.rate, new.rate) for said, old, new in shared), key=_gain)
    return Changes(
        change=mean_change(steps),
        compared=len(steps),
        heard_differently=sum(
            None not in (old.noise, new.noise) and old.noise != new.noise for _, old, new in shared
        ),
        added=len(after.keys() - before.keys()),
        removed=0 if report.interrupted else len(before.keys() - after.keys()),
        worse=[change for change in changed if _gain(change) < 0],
        better=[change for change in reversed(changed) if _gain(change) > 0],
    )


def _gain(change: CaseChange) -> float:
    """Failing on clean text is worse than any pass rate."""
    before, after = (-1 if rate is None else rate for rate in (change.before, change.after))
    return after - before


def _scores(report: dict[str, Any]) -> Scores:
    def key(case: dict[str, Any]) -> tuple[str, str]:
        return case["said"], json.dumps(case["context"], sort_keys=True)

    return {key(case): _Score(None, None) for case in report["clean_failures"]} | {
        key(case): _Score(case["passed"] / case["samples"], case["noise"])
        for case in report["cases"]
    }
