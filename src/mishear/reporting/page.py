"""Fill a page's template. Every value is escaped, so text from a user stays text."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from mishear.reporting.estimate import Estimate


@dataclass(frozen=True)
class Axis:
    """Places values between two coordinates."""

    ticks: list[float]
    start: float
    stop: float

    def __call__(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return round(self.start + (value - low) / (high - low) * (self.stop - self.start), 1)


def axis(
    estimates: Iterable[Estimate | None], start: float, stop: float, including: Sequence[float]
) -> Axis:
    """An axis with round ends that hold every interval."""
    ends = [*including, *(end for e in estimates if e for end in (e.low, e.high))]
    return Axis(round_steps(min(ends), max(ends), most=5), start, stop)


def round_steps(low: float, high: float, most: int) -> list[float]:
    """Round numbers, evenly spaced, that span the range in about `most` steps or fewer."""
    least = (high - low) / most or 1 / most
    power = 10 ** math.floor(math.log10(least))
    step = next(power * size for size in (1, 2, 2.5, 5, 10) if power * size >= least * (1 - 1e-9))
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    return [round(step * at, 12) for at in range(first, last + 1)]


def fill_page(template: Path, **values: Any) -> str:
    """The template may extend `base.html` and import `charts.html`, which sees `values` too."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    environment.globals.update(values, axis=axis)
    environment.filters["as"] = format
    return environment.get_template(template.name).render()
