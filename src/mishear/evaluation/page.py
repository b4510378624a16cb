"""The report as one page, which needs no scripts and no network."""

from collections.abc import Sequence
from pathlib import Path

from mishear.evaluation.report import DETECTORS, Report
from mishear.evaluation.verdict import LIMITS
from mishear.reporting.page import fill_page


def render_page(report: Report, model: str, files: Sequence[str]) -> str:
    """The page, which names `model` and `files` as what was evaluated."""
    template = Path(__file__).with_name("page.html")
    names = {"limits": LIMITS, "detectors": DETECTORS}
    return fill_page(template, report=report, model=model, files=files, **names)
