"""Whether a whole run of errors is like a real one: the features by which a third network tells.

Errors are planned before their words are known, but real ones fall where a rival is at hand. So
more runs are tried than are wanted, and each is kept by its odds of being real.
"""

import numpy as np

from mishear.channels.contextual.network import Network, rough_log, untrained
from mishear.channels.contextual.sounds import compare, mark, unmark
from mishear.channels.contextual.tables import Knowledge, Run, gains, in_record
from mishear.channels.contextual.traits import (
    ALONE,
    KNOWN,
    LOG_HEARD,
    LOG_SAID,
    NUMBER,
    USUAL_LOG,
    trait,
)
from mishear.compiled.jit import inline, subroutine
from mishear.compiled.lanes import item, store
from mishear.language.general import END_ROW, START_ROW, STEPS_PER_NAT, gain_after_two

FEATURES, _LOGS = 36, slice(18, None)
SHARPNESS = 1.4
"""A power on the odds, as the prior on the weights and the limit on tries both flatten them."""
_FAMILIAR, _WIDEST_GAP = 3 * STEPS_PER_NAT, 12 * STEPS_PER_NAT


def prior() -> Network:
    """Before any logs, every run is as good as another."""
    return untrained(FEATURES, _LOGS, 1, linear=2)


@subroutine
def describe_run(known: Knowledge, run: Run, stop: int, last: int, recalled: float) -> None:
    """The run takes the said words up to `stop`, and gives the heard words up to `last`.

    `recalled` is the record's log count of the rarest of its errors.
    """
    said, heard, traits = known.scratch.said, known.scratch.heard, known.record.traits
    taken, given = stop - run.place, last - run.heard_at
    both, edits = (taken > 0) & (given > 0), max(taken, given, 1)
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
        exact, rough, spelled = apart.exact - 0.35, apart.rough - 0.5, apart.spelled - 0.35
        longer = (apart.phones - marked[0]) / edits
    least_said = least_heard = 3 * _FAMILIAR
    for at in range(run.place, stop):
        least_said = min(least_said, trait(traits, in_record(known, said[at]), LOG_SAID))
    for at in range(run.heard_at, last):
        word = in_record(known, heard[at])
        least_heard = min(least_heard, trait(traits, word, LOG_HEARD) * trait(traits, word, KNOWN))
    first = in_record(known, said[run.place])
    shape = (
        1,
        both,
        taken == 0,
        taken == 2,
        taken == given,
        left[1] == START_ROW,
        after[0] == END_ROW,
        run.wrong,
        run.likeness,
        trait(traits, first, NUMBER),
        recalled > 0,
    )
    sound = exact, rough, spelled, longer, abs(longer), exact * (edits > 1), rough * (edits > 1)
    logs = (
        rough_log(taken),
        rough_log(given),
        rough_log(run.size),
        run.odds,
        (least_said - _FAMILIAR) * (taken > 0),
        (least_heard - _FAMILIAR) * (given > 0),
        recalled,
        _squashed(gain - said_gain),
        (gain - said_gain) / edits,
        _squashed(gain + alone - said_gain - said_alone + USUAL_LOG * (given - taken)),
        gain / (given + 1),
        said_gain / (taken + 1),
        rarest * (given > 0),
        said_rarest * (taken > 0),
        alone / max(given, 1),
        logged / (given + 1),
        said_logged / (taken + 1),
        _squashed(logged - said_logged),
    )
    store(known.scratch.features, 0, shape + sound + logs)


@inline
def _squashed(steps: int) -> int:
    return max(-_WIDEST_GAP, min(steps, _WIDEST_GAP))


@subroutine
def _fluency(
    known: Knowledge,
    left: tuple[int, int],
    words: np.ndarray,
    start: int,
    stop: int,
    after: tuple[int, int],
) -> tuple[int, int, int, int]:
    """Of some words between others: the general gains; their log alone and its least; the logs'."""
    # A guest's own row differs between threads, and a lossy table could answer for it by chance.
    first, before = in_record(known, left[0]), in_record(known, left[1])
    gain, alone, rarest, logged = 0, 0, -USUAL_LOG, 0
    for at in range(start, stop + 2 - (after[0] == END_ROW)):
        word = in_record(known, item(words, at) if at < stop else after[at - stop])
        gain += gain_after_two(known.language.ngrams, first, before, word)
        if at <= stop:
            logged += gains(known, before, word).logged
        if at < stop:
            log = trait(known.record.traits, word, ALONE)
            alone, rarest = alone + log, min(rarest, log)
        first, before = before, word
    return gain, alone, rarest, logged
