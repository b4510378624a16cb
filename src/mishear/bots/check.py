"""Test a bot from inside a test suite."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from mishear.bots.calls import Bot
from mishear.bots.report import BotReport
from mishear.bots.run import BotSettings, BotTest
from mishear.bots.summary import summarise
from mishear.formats import ReadSettings, read_turns
from mishear.plugins import import_function
from mishear.simulation.simulator import Simulator, load
from mishear.storage.files import AnyFiles

_Path = str | os.PathLike[str]


def check_bot(
    model: _Path | Simulator,
    cases: _Path | Iterable[str | Mapping[str, Any]],
    bot: Bot | str,
    *,
    fail_under: float | None = None,
    samples: int = BotSettings.samples,
    concurrency: int = BotSettings.concurrency,
    timeout: float = BotSettings.timeout,
    sweep: Sequence[float] = (),
    baseline: _Path | None = None,
) -> BotReport:
    """Do what `mishear test` does, and return a `BotReport`.

    `model` is a name, a folder, or what `load` returned, which is how to choose a seed or a rate.
    `cases` is a file, folder or glob; a data frame; or a list of sentences, or of dicts with `text`
    and any of `intent`, `slots` and `entities`. Raises AssertionError, with what breaks the bot, if
    the pass rate is under `fail_under` or no case passes on clean text.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line.
    settings = BotSettings(samples, concurrency, timeout, fail_under, sweep)
    sim = model if isinstance(model, Simulator) else load(model)
    function = import_function(bot, "the bot") if isinstance(bot, str) else bot
    report = BotTest(sim, _rows(cases), function, settings, baseline).run()
    if report.interrupted:
        print(summarise(report))
        raise KeyboardInterrupt
    if not report.reaches(fail_under):
        raise AssertionError(summarise(report))
    return report


def _rows(cases: Any) -> Iterable[Any]:
    if isinstance(cases, str | os.PathLike):
        return read_turns(cases, ReadSettings("simulate", "text", files=AnyFiles())).to_pylist()
    return pa.table(cases).to_pylist() if hasattr(cases, "columns") else cases
