"""A whole test, from cases to a report."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from mishear.bots import tallies
from mishear.bots.blame import smallest_failure
from mishear.bots.calls import Bot, BotCalls
from mishear.bots.cases import read_cases
from mishear.bots.changes import compare, read_baseline
from mishear.bots.report import BotReport, CurvePoint, WorstCase
from mishear.bots.trials import Trial, run_trials
from mishear.errors import MishearError
from mishear.simulation.simulator import Simulator

WORST_CASES = 10


@dataclass(frozen=True)
class BotSettings:
    samples: int = 10
    concurrency: int = 1
    timeout: float = 30.0
    fail_under: float | None = None
    sweep: Sequence[float] = ()
    """Further word error rates at which to measure the pass rate."""

    def __post_init__(self) -> None:
        if self.samples < 1:
            raise MishearError(f"samples must be at least 1, not {self.samples}")
        if self.fail_under is not None and not 0 <= self.fail_under <= 1:
            raise MishearError(
                f"the rate to fail under must be from 0 to 1 (0.9 is 90%), not {self.fail_under:g}"
            )


class BotTest:
    """Whatever can be refused is refused here, before any call is paid for."""

    def __init__(
        self,
        sim: Simulator,
        rows: Iterable[Any],
        bot: Bot,
        settings: BotSettings,
        baseline: str | os.PathLike[str] | None = None,
    ) -> None:
        self.sim, self.settings = sim, settings
        self.cases = read_cases(rows, sim.model.manifest.get("language") or "en")
        self.calls = BotCalls(bot, settings.concurrency, settings.timeout)
        self._baseline = None if baseline is None else read_baseline(baseline)
        self._sweep = {
            wer: Simulator(sim.model, replace(sim.settings, wer=wer))
            for wer in sorted(settings.sweep)
        }
        for each in (sim, *self._sweep.values()):
            each.odds()
        self.jobs_done, self.jobs = 0, len(self.cases) * (1 + len(self._sweep))
        """Progress, in cases."""

    def run(self) -> BotReport:
        """After Ctrl-C, the report has what was measured, and is marked as interrupted."""
        trials: list[Trial] = []
        report = None
        try:
            trials.extend(self._trials(self.sim))
            report = self._tally(trials)
            report.worst.extend(self._worst_cases(trials, report))
            report.curve.extend(self._curve())
        except KeyboardInterrupt:
            report = report or self._tally(trials)
            report.interrupted = True
        finally:
            self.calls.close()
        report.calls = len(self.calls.answers)
        report.errors = tallies.bot_errors(self.calls.answers)
        if self._baseline is not None:
            report.changes = compare(self._baseline, report)
        return report

    def _trials(self, sim: Simulator) -> Iterator[Trial]:
        for trial in run_trials(sim, self.cases, self.calls, self.settings.samples):
            self.jobs_done += 1
            yield trial

    def _tally(self, trials: list[Trial]) -> BotReport:
        places = {id(case): place for place, case in enumerate(self.cases)}
        trials.sort(key=lambda trial: places[id(trial.case)])
        noise = {"channel": self.sim.channel_name, "seed": self.sim.settings.seed}
        return tallies.tally(trials, noise | {"wer": self.sim.settings.wer} | asdict(self.settings))

    def _worst_cases(self, trials: list[Trial], report: BotReport) -> Iterator[WorstCase]:
        failing: dict[str, Trial] = {}
        for trial in tallies.worst_first(trials):
            if trial.failures:
                failing.setdefault(trial.case.text, trial)
        for trial in list(failing.values())[:WORST_CASES]:
            smallest, stretches = smallest_failure(trial, self.calls, report.words)
            yield WorstCase(tallies.case_result(trial), stretches, str(smallest.answer))

    def _curve(self) -> Iterator[CurvePoint]:
        for wer, sim in self._sweep.items():
            samples = tallies.samples_of(self._trials(sim))
            if rate := tallies.share_passed(samples):
                yield CurvePoint(wer, tallies.error_rate(samples), rate)
