"""A report as one page."""

from collections.abc import Sequence
from pathlib import Path

from mishear.bots import summary
from mishear.bots.report import BotReport
from mishear.reporting.page import fill_page


def render_page(report: BotReport, bot: str, model: str, files: Sequence[str]) -> bytes:
    """The page, which names `bot`, `model` and `files` as what was tested."""
    template = Path(__file__).with_name("page.html")
    page = fill_page(template, report=report, summary=summary, bot=bot, model=model, files=files)
    return "\n".join(map(summary.legible, page.split("\n"))).encode()
