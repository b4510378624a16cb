"""Sort turns into bins, and turn them into a figure with one series a side."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from mishear.evaluation.intervals import ratio, share
from mishear.evaluation.report import Figure, LeftOutError
from mishear.reporting.estimate import Estimate

FEWEST_IN_BIN = 5

Frames = Mapping[str, pl.DataFrame]


@dataclass(frozen=True)
class Bins:
    labels: list[str]
    place: pl.Expr
    """Each row's bin, counted from 0."""


def cut(measure: pl.Expr, floors: Mapping[str, float]) -> Bins:
    """A bin for each label, from its floor up to the next. The first also takes what is below."""
    over = (measure >= floor - 1e-9 for floor in list(floors.values())[1:])
    return Bins(list(floors), pl.sum_horizontal(over))


def ranges(measure: pl.Expr, edges: Sequence[float], suffix: str = "") -> Bins:
    return cut(measure, {f"{low:g}–{high:g}{suffix}": low for low, high in pairwise(edges)})


def counts(measure: pl.Expr, floors: Sequence[int]) -> Bins:
    """Bins of whole numbers, each from its floor, the last with no end."""
    labels = [f"{a}" if b == a + 1 else f"{a}–{b - 1}" for a, b in pairwise(floors)]
    return cut(measure, dict(zip([*labels, f"{floors[-1]}+"], floors, strict=True)))


def categories(column: str, frames: Frames, most: int = 6) -> Bins:
    """The values that are commonest on any side, and one bin for the rest."""
    shares = pl.concat(
        frame[column].alias("value").value_counts(normalize=True) for frame in frames.values()
    )
    ranked = shares.group_by("value").max().sort(-pl.col("proportion"), "value")["value"].to_list()
    common = ranked if len(ranked) <= most + 1 else ranked[:most]
    place = pl.col(column).replace_strict(common, range(len(common)), default=len(common))
    return Bins(common + ["(others)"] * (common != ranked), place)


def distribution(frames: Frames, bins: Bins) -> Figure:
    """The share of each side's rows that fall in each bin."""
    if any(frame.is_empty() for frame in frames.values()):
        raise LeftOutError("one side has no such turns")
    places = range(len(bins.labels))
    return Figure(
        bins.labels,
        {name: [share(frame, bins.place == at) for at in places] for name, frame in frames.items()},
    )


def trend(
    frames: Frames,
    bins: Bins,
    top: pl.Expr,
    bottom: pl.Expr | None = None,
    estimate: Callable[..., Estimate] = ratio,
) -> Figure:
    """A ratio within each bin that holds enough."""

    def within(frame: pl.DataFrame, at: int) -> Estimate | None:
        rows = frame.filter(bins.place == at)
        empty = bottom is not None and not rows.select(bottom.sum()).item()
        return None if empty or rows.height < FEWEST_IN_BIN else estimate(rows, top, bottom)

    places = range(len(bins.labels))
    series = {name: [within(frame, at) for at in places] for name, frame in frames.items()}
    if not any(series["real"]):
        raise LeftOutError("the logs hold too few such turns")
    return Figure(bins.labels, series)
