"""Means over seeds, and tables of them."""

from collections.abc import Iterable

import numpy as np
from scipy import stats


def interval(values: Iterable[float], digits: int = 2) -> str:
    """The mean, with its 95% Student interval."""
    array = np.array(list(values), float)
    if len(array) < 2:
        return f"{array.mean():.{digits}f}"
    return f"{array.mean():.{digits}f} ± {margin(array):.{digits}f}"


def margin(values: np.ndarray) -> float:
    return stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    """As Markdown."""
    header = list(header)
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(row), "|", flush=True)
