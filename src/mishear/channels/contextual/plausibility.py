"""Whether a whole run of errors is like a real one: the features by which a third network tells.

Errors are planned before their words are known, but real ones fall where a rival is at hand. So
more runs are tried than are wanted, and each is kept by its odds of being real.
"""

import numpy as np

from mishear.channels.contextual.network import Network, log2, untrained
from mishear.channels.contextual.record import KNOWN, LOG_HEARD, LOG_SAID, NUMBER, logged_gain
from mishear.channels.contextual.sounds import compare, mark, unmark
from mishear.channels.contextual.tables import Knowledge, Run, in_record
from mishear.compiled.jit import inline, subroutine
from mishear.compiled.vectors import store
from mishear.language.general import END_ROW, START_ROW, gain_after_two, log_alone

FEATURES = 36
SHARPNESS = 1.4
"""A power on the odds, as the prior on the weights and the limit on tries both flatten them."""


def prior() -> Network:
    """Before any logs, every run is as good as another."""
    return untrained(FEATURES, 1)


@subroutine
def describe_run(known: Knowledge, run: Run, stop: int, last: int, recalled: int) -> None:
    """The run takes the said words up to `stop`, and gives the heard words up to `last`.

    `recalled` is how often the record has the rarest of its errors.
    """
    said, heard, traits = known.scratch.said, known.scratch.heard, known.record.traits
    taken, given = stop - run.place, last - run.heard_at
    both, edits = 1.0 * (taken > 0 and given > 0), max(taken, given, 1)
    after = said[stop], said[stop + 1]
    left = heard[run.heard_at - 2], heard[run.heard_at - 1]
    said_gain, said_alone, said_rarest, said_logged = _fluency(
        known, left, said, run.place, stop, after
    )
    gain, alone, rarest, logged = _fluency(known, left, heard, run.heard_at, last, after)

    exact = rough = spelled = longer = 0.0
    if both:
        marked = mark(known.sounds, said, run.place, stop, known.scratch.marks)
        apart = compare(known.sounds, known.scratch.marks, marked, heard, run.heard_at, last)
        unmark(known.sounds, said, run.place, stop, known.scratch.marks)
        exact, rough, spelled = 3 * apart.exact - 1, 3 * apart.rough - 1.5, 3 * apart.spelled - 1
        longer = (apart.phones - marked[0]) / (2 * edits)
    least_said = least_heard = 12.0
    for at in range(run.place, stop):
        least_said = min(least_said, traits[in_record(known, said[at]), LOG_SAID])
    for at in range(run.heard_at, last):
        word = in_record(known, heard[at])
        least_heard = min(least_heard, traits[word, LOG_HEARD] * traits[word, KNOWN])
    first = in_record(known, said[run.place])
    shape = (
        1.0,
        both,
        taken == 0,
        log2(1 + taken) - 1.0,
        log2(1 + given) - 1.0,
        taken == 2,
        taken == given,
        left[1] == START_ROW,
        after[0] == END_ROW,
        log2(1 + run.size) / 2 - 1.5,
        2 * run.wrong - 0.5,
        run.odds,
        2 * run.likeness - 1,
        traits[first, NUMBER],
        (least_said / 4 - 1) * (taken > 0),
        (least_heard / 4 - 1) * (given > 0),
        log2(1 + recalled) / 2,
        recalled > 0,
    )
    sound = exact, rough, spelled, longer, abs(longer), exact * (edits > 1), rough * (edits > 1)
    language = (
        _squashed(gain - said_gain) / 3,
        (gain - said_gain) / edits / 3,
        _squashed(gain + alone - said_gain - said_alone) / 4,
        gain / (given + 1) / 2,
        said_gain / (taken + 1) / 2,
        (rarest / 3 + 3) * (given > 0),
        (said_rarest / 3 + 3) * (taken > 0),
        (alone / max(given, 1) / 3 + 3) * (given > 0),
        logged / (given + 1) / 3,
        said_logged / (taken + 1) / 3,
        _squashed(logged - said_logged) / 4,
    )
    store(known.scratch.features, 0, shape + sound + language)


@inline
def _squashed(value: float) -> float:
    return max(-12.0, min(value, 12.0))


@subroutine
def _fluency(
    known: Knowledge,
    left: tuple[int, int],
    words: np.ndarray,
    start: int,
    stop: int,
    after: tuple[int, int],
) -> tuple[float, float, float, float]:
    """Of some words between others: the general gains; their log alone and its least; the logs'."""
    model, (first, before) = known.language.ngrams, left
    gain = alone = rarest = logged = 0.0
    for at in range(start, stop + 2 - (after[0] == END_ROW)):
        word = words[at] if at < stop else after[at - stop]
        gain += gain_after_two(model, first, before, word)
        if at <= stop:
            logged += logged_gain(known.record, in_record(known, before), in_record(known, word))[0]
        if at < stop:
            alone, rarest = alone + log_alone(model, word), min(rarest, log_alone(model, word))
        first, before = before, word
    return gain, alone, rarest, logged
