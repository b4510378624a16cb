"""Find the odds of error at which a channel gives a chosen word error rate on given text."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from mishear.channels.batch import References
from mishear.compiled.strings import to_arrow
from mishear.corpus.sample import sample_turns
from mishear.errors import MishearError
from mishear.simulation.blocks import Run
from mishear.simulation.columns import repeat_turns
from mishear.simulation.stages import BEFORE_CHANNEL, as_spoken, run_stages
from mishear.text.align import word_errors
from mishear.text.tokens import tokenise

TUNING_WORDS = 100_000
"""The rate is measured over at least this many words, repeating a smaller input."""

_WIDEST = 16.0  # In log odds.
_CLOSE_ENOUGH = 0.002
_TOLERANCE = 0.03


def find_odds(run: Run, turns: pa.Table, wer: float) -> float:
    if "id" not in turns.column_names:
        turns = turns.add_column(0, "id", [np.arange(turns.num_rows)])
    turns = sample_turns([repeat_turns(turns)])
    words = len(tokenise(_said(replace(run, samples=1), turns).texts).ids)
    if not words or not wer:
        return float(wer > 0)
    # A small input is tuned on the very draws that it will get, and on more if they are few.
    least = math.ceil(TUNING_WORDS / words)
    batch = _said(replace(run, samples=max(least, min(run.samples, 3 * least))), turns)

    def rate(log_odds: float) -> float:
        heard = run.blocks.channel.hear(batch, 1, math.exp(log_odds), run.grammar)
        errors, words = word_errors(batch.texts, to_arrow(heard.texts, len(batch.keys)))
        return float(errors.sum() / words.sum())

    log_odds, reached = _solve(rate, wer)
    if abs(reached - wer) > _TOLERANCE * wer:
        raise MishearError(
            f"this channel cannot reach a word error rate of {wer:g} on this input: "
            f"the nearest is {reached:.3g}"
        )
    return math.exp(log_odds)


def _said(run: Run, turns: pa.Table) -> References:
    return as_spoken(run, run_stages(run, turns, BEFORE_CHANNEL))


def _solve(rate: Callable[[float], float], target: float) -> tuple[float, float]:
    """The secant method on the logarithm of a rising rate, kept within a bracket."""
    low, high, point, slope = -_WIDEST, _WIDEST, 0.0, 1.0
    tried: list[tuple[float, float]] = []
    for _ in range(20):
        reached = max(rate(point), 1e-9)
        if tried:
            slope = math.log(reached / tried[-1][1]) / (point - tried[-1][0])
        tried.append((point, reached))
        low, high = (point, high) if reached < target else (low, point)
        if abs(reached / target - 1) < _CLOSE_ENOUGH or high - low < 1e-3:
            break
        point += float(np.clip(math.log(target / reached) / max(slope, 0.02), -5, 5))
        if not low < point < high:
            point = (low + high) / 2
    return min(tried, key=lambda trial: abs(trial[1] - target))
