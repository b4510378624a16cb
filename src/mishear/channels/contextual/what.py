"""What an error is heard as: the features of each proposal, by which a network scores it."""

import numpy as np

from mishear.channels.contextual.moves import DELETED, KEPT_LINK, words_heard, words_said
from mishear.channels.contextual.network import Network, rough_log, untrained
from mishear.channels.contextual.proposals import UNSETTLED, Error
from mishear.channels.contextual.record import confusion_keys
from mishear.channels.contextual.sounds import (
    PHONES_AT,
    WORD_BITS,
    code_at,
    compare,
    join_phones,
    mark,
    word_of,
)
from mishear.channels.contextual.tables import PROPOSAL_FEATURES, Knowledge, Run, gains, in_record
from mishear.channels.contextual.traits import (
    ALONE,
    FREE,
    KNOWN,
    LOG_HEARD,
    LOG_INTRUDED,
    LOG_SAID,
    NUMBER,
    VOWELS,
    trait,
)
from mishear.compiled.jit import inline, subroutine
from mishear.compiled.lanes import item, store
from mishear.compiled.lookup import expect, find
from mishear.compiled.random import mix
from mishear.language.general import END_ROW, START_ROW, STEPS_PER_NAT

ERROR_FEATURES = 24
FEATURES = ERROR_FEATURES + PROPOSAL_FEATURES
"""The first describe the error, and the rest one proposal for it."""
LOG_TIMES, ROUGH = 0, 15
"""Among a proposal's features: how often the record has it, and its likeness in sound."""
_LOGS = np.r_[1:11, ERROR_FEATURES : ERROR_FEATURES + 14]
_SOUNDS_LIKE = 0.4
_LARGEST = 127


def prior() -> Network:
    """Before any logs: near in sound, likely in its context, and likelier if it happened before."""
    network = untrained(FEATURES, _LOGS, 1, linear=2)
    record, language, sound = (1.25, 0.75, 0.25), (0.23, *[0.4] * 3, *[0.18] * 3), (6, 3, 2, -0.17)
    network.hidden[ERROR_FEATURES:][:10, 0] = np.array(record + language) / STEPS_PER_NAT
    network.hidden[ERROR_FEATURES + ROUGH - 1 :][:4, 0] = sound
    network.output[0, 0] = 1
    return network


@subroutine
def describe_error(
    known: Knowledge, run: Run, step: int, steps: int, place: int, heard_at: int
) -> Error:
    """Take up a step of the run's plan, and mark its words. It begins at these two positions."""
    plan, rows, traits = known.scratch.plan, known.scratch.said, known.record.traits
    taken, words = words_said(plan[step]), words_heard(plan[step])
    following, left = step + 1, in_record(known, known.scratch.heard[heard_at - 1])
    while following < steps and plan[following] == DELETED:
        following += 1
    settled = following == steps
    right = in_record(known, rows[place + taken + following - step - 1]) if settled else UNSETTLED

    said, phrase, alone, rarest, vowels, number = 0, 0, 0, _LARGEST, 0, 0
    for at in range(max(taken, 1)):
        word = in_record(known, rows[place + at])
        said |= (taken > 0) * rows[place + at] << WORD_BITS * at
        phrase |= word << WORD_BITS * at
        alone += trait(traits, word, ALONE)
        rarest = min(rarest, trait(traits, word, LOG_SAID))
        vowels += trait(traits, word, VOWELS) * (taken > 0)
        number = max(number, trait(traits, word, NUMBER) * (taken > 0))
    context = left * (max(taken, words) < 3)
    anywhere, here = confusion_keys(int(taken == 0), context, phrase, words)
    expect(known.record.lists.places, anywhere)
    expect(known.record.lists.places, here)
    times = _times(known, anywhere)
    phones, letters = mark(known.sounds, rows, place, place + taken, known.scratch.marks)
    join_phones(known.sounds, said, known.scratch.phones)
    first, last = word_of(phrase, 0), word_of(phrase, max(taken, 1) - 1)
    previous, fits = plan[step - 1] if step else KEPT_LINK, gains(known, left, first)
    logs = (
        1,
        alone,
        rarest,
        fits.general,
        gains(known, last, right).general * settled,
        fits.logged,
        rough_log(times),
        rough_log(_times(known, here)),
        rough_log(following - step - 1),
        rough_log(run.size),
        rough_log(steps - 1),
    )
    others = (
        taken == 0,
        max(taken - 1, 0),
        words,
        phones,
        trait(traits, first, KNOWN),
        not settled,
        left == START_ROW,
        right == END_ROW,
        previous == DELETED,
        (previous != DELETED) & (previous != KEPT_LINK),
        run.wrong,
        run.likeness,
        number,
    )
    store(known.scratch.features, 0, logs + others)
    return Error(
        said, phones, letters, vowels, number, words, heard_at, left, right, anywhere, here, times
    )


@subroutine
def describe_proposals(known: Knowledge, error: Error, count: int) -> int:
    """Keep those that may be written here, fill a row of features for each, and count them."""
    proposals, kept = known.scratch.proposals, 0
    for at in range(count):
        proposals[np.uint64(kept)] = heard = item(proposals, at)
        kept += _describe_proposal(known, error, heard, kept)
    return kept


@inline
def _describe_proposal(known: Knowledge, error: Error, heard: int, row: int) -> bool:
    traits, sounds, said = known.record.traits, known.sounds, known.scratch.phones
    alone = vowels = inner = logged_inner = number = 0
    rarest = least_heard = least_intruded = _LARGEST
    free, repeats = True, False
    first = last = in_record(known, word_of(heard, 0))
    for at in range(error.words):
        word = word_of(heard, at)
        store(known.scratch.heard, error.heard_at + at, (word,))
        for place in range(3):
            repeats |= word == word_of(error.said, place)
        word = in_record(known, word)
        alone += trait(traits, word, ALONE)
        vowels += trait(traits, word, VOWELS)
        rarest = min(rarest, trait(traits, word, ALONE))
        least_heard = min(least_heard, trait(traits, word, LOG_HEARD))
        least_intruded = min(least_intruded, trait(traits, word, LOG_INTRUDED))
        number = max(number, trait(traits, word, NUMBER))
        free &= trait(traits, word, FREE) > 0
        if at:
            between = gains(known, last, word)
            inner, logged_inner = inner + between.general, logged_inner + between.logged
        last = word

    marked, stop = (error.phones, error.letters), error.heard_at + error.words
    alike = compare(sounds, known.scratch.marks, marked, known.scratch.heard, error.heard_at, stop)
    before, after = gains(known, error.left, first), gains(known, last, error.right)
    settled = error.right != UNSETTLED
    possible = trait(traits, first, KNOWN) * trait(traits, last, KNOWN)
    times = _times(known, mix(error.anywhere, heard))
    times_here = _times(known, mix(error.here, heard)) if times else 0
    opening, closing = word_of(heard, 0), word_of(heard, error.words - 1)
    final = code_at(sounds, closing, PHONES_AT + code_at(sounds, closing, PHONES_AT))
    logs = (
        rough_log(times),
        rough_log(times_here),
        least_heard * possible,
        alone,
        before.general,
        after.general * settled,
        inner,
        before.logged * possible,
        after.logged * settled * possible,
        logged_inner * possible,
        rarest,
        before.log_count * possible,
        after.log_count * settled * possible,
        least_intruded * possible,
    )
    others = (
        alike.exact,
        alike.rough,
        alike.spelled,
        alike.unmatched,
        alike.phones - error.phones,
        abs(alike.phones - error.phones),
        (vowels - error.vowels) * possible,
        min(abs(vowels - error.vowels), 3) * possible,
        (error.phones > 0) & (code_at(sounds, opening, PHONES_AT + 1) == item(said, 0)),
        (error.phones > 0) & (final == item(said, max(error.phones - 1, 0))),
        alike.unmatched == 0,
        alike.unmatched == 1,
        alike.letters - error.letters,
        least_heard * possible == 0,
        times > 0,
        np.float32(times) / np.float32(error.times + 2),
        (first == error.left) | (last == error.right),
        number * (2 * error.number - 1),
    )
    store(known.scratch.described, PROPOSAL_FEATURES * row, logs + others)
    # Rare wording, and one number for another, come out only where they sound like the speech.
    free &= (times > 0) | (number * error.number == 0)
    counting = (error.said == 0) & (number * trait(traits, error.left, NUMBER) > 0)
    sounds_like = max(alike.exact, (alike.exact + alike.rough) / 2) >= _SOUNDS_LIKE
    return (not repeats) & (not counting) & (free | sounds_like)


@inline
def _times(known: Knowledge, key: int) -> int:
    return max(find(known.record.confusions, key), 0)
