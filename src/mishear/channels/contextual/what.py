"""What an error is heard as: the features of each proposal, by which a network scores it."""

from mishear.channels.contextual.moves import DELETED, KEPT_LINK, words_heard, words_said
from mishear.channels.contextual.network import Network, log2, untrained
from mishear.channels.contextual.proposals import UNSETTLED, Error
from mishear.channels.contextual.record import (
    ALONE,
    FREE,
    KNOWN,
    LOG_HEARD,
    LOG_INTRUDED,
    LOG_SAID,
    NUMBER,
    VOWELS,
    confusion_keys,
    logged_gain,
)
from mishear.channels.contextual.sounds import (
    PHONES_AT,
    SOUND_BYTES,
    WORD_BITS,
    compare,
    join_phones,
    mark,
    word_of,
)
from mishear.channels.contextual.tables import Knowledge, Run, expect_pair, in_record
from mishear.compiled.jit import inline, subroutine
from mishear.compiled.lookup import expect, find, prefetch
from mishear.compiled.random import mix
from mishear.compiled.vectors import store
from mishear.language.general import END_ROW, START_ROW, gain_after

ERROR_FEATURES, FEATURES = 24, 56
"""The first describe the error, and the rest one proposal for it."""
_SOUNDS_LIKE = 0.4
_SAID_VOWELS, _SAID_NUMBER, _TIMES, _TIMES_HERE = range(FEATURES, FEATURES + 4)


def prior() -> Network:
    """Before any logs: near in sound, likely in its context, and likelier if it happened before."""
    network = untrained(FEATURES, 1)
    weights = {
        0: 2.0,
        1: 1.0,
        2: 0.7,
        3: -0.5,
        12: 0.7,
        14: 0.8,
        15: 0.8,
        16: 0.8,
        18: 0.5,
        19: 0.5,
        20: 0.5,
        24: 0.7,
        26: 2.5,
        27: 1.5,
    }
    for feature, weight in weights.items():
        network.hidden[ERROR_FEATURES + feature, 0] = weight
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

    said, phrase, alone, rarest, vowels, number = 0, 0, 0.0, 16.0, 0.0, 0.0
    for at in range(max(taken, 1)):
        word = in_record(known, rows[place + at])
        said |= (taken > 0) * rows[place + at] << WORD_BITS * at
        phrase |= word << WORD_BITS * at
        alone, rarest = alone + traits[word, ALONE], min(rarest, traits[word, LOG_SAID])
        vowels, number = vowels + traits[word, VOWELS], max(number, traits[word, NUMBER])
    context = left * (max(taken, words) < 3)
    anywhere, here = confusion_keys(int(taken == 0), context, phrase, words)
    phones, letters = mark(known.sounds, rows, place, place + taken, known.scratch.marks)
    join_phones(known.sounds, said, known.scratch.phones)
    times, times_here = (
        max(find(known.record.confusions, anywhere), 0),
        max(find(known.record.confusions, here), 0),
    )
    first, last = in_record(known, rows[place]), in_record(known, rows[place + max(taken, 1) - 1])
    previous = plan[step - 1] if step else KEPT_LINK
    features = (
        1.0,
        taken == 0,
        max(taken - 1.0, 0.0),
        words - 1.0,
        phones / 4 - 1,
        alone / 6 + 1.5,
        rarest / 4 - 1,
        1.0 - traits[first, KNOWN],
        gain_after(known.language.ngrams, left, first) / 2,
        gain_after(known.language.ngrams, last, right) / 2 if settled else 0.0,
        logged_gain(known.record, left, first)[0] / 4,
        log2(1 + times) / 4,
        log2(1 + times_here) / 4,
        not settled,
        left == START_ROW,
        right == END_ROW,
        previous == DELETED,
        previous != DELETED and previous != KEPT_LINK,
        log2(following - step),
        2 * run.wrong - 0.5,
        log2(1 + run.size) / 2 - 1.5,
        2 * run.likeness - 1,
        number * (taken > 0),
        log2(steps),
    )
    out = known.scratch.features
    store(out, 0, features)
    out[_SAID_VOWELS], out[_SAID_NUMBER] = vowels * (taken > 0), number * (taken > 0)
    out[_TIMES], out[_TIMES_HERE] = times, times_here
    return Error(said, phones, letters, words, heard_at, left, right, anywhere, here)


@inline
def expect_proposal(known: Knowledge, error: Error, heard: int) -> None:
    """Start fetching what `describe_proposal` will read."""
    before = error.left
    for at in range(error.words):
        word = word_of(heard, at)
        expect_pair(known, before, word)
        prefetch(known.sounds, word * SOUND_BYTES)
        prefetch(known.record.traits, word * known.record.traits.shape[1])
        before = word
    expect_pair(known, before, max(error.right, 0))
    expect(known.record.confusions, mix(error.anywhere, heard))


@subroutine
def describe_proposal(known: Knowledge, error: Error, heard: int) -> float:
    """Fill its features. Returns its likeness in sound, less 2 if it may not be written here."""
    record, sounds, out = known.record, known.sounds, known.scratch.features
    traits, said = record.traits, known.scratch.phones
    alone = vowels = inner = logged_inner = number = 0.0
    rarest, least_heard, least_intruded, free, repeats = 0.0, 32.0, 32.0, True, False
    first = last = in_record(known, word_of(heard, 0))
    for at in range(error.words):
        row = word_of(heard, at)
        word = in_record(known, row)
        known.scratch.heard[error.heard_at + at] = row
        alone, rarest = alone + traits[word, ALONE], min(rarest, traits[word, ALONE])
        least_heard = min(least_heard, traits[word, LOG_HEARD] * traits[word, KNOWN])
        least_intruded = min(least_intruded, traits[word, LOG_INTRUDED] * traits[word, KNOWN])
        vowels, number = vowels + traits[word, VOWELS], max(number, traits[word, NUMBER])
        free &= traits[word, FREE] > 0
        for place in range(3):
            repeats |= row == word_of(error.said, place)
        if at:
            inner += gain_after(known.language.ngrams, last, word)
            logged_inner += logged_gain(record, last, word)[0]
        last = word

    marked, stop = (error.phones, error.letters), error.heard_at + error.words
    exact, rough, spelled, edits, phones, letters = compare(
        sounds, known.scratch.marks, marked, known.scratch.heard, error.heard_at, stop
    )
    settled = error.right != UNSETTLED
    fits, pair_before = logged_gain(record, error.left, first)
    leads, pair_after = logged_gain(record, last, max(error.right, 0))
    follows = gain_after(known.language.ngrams, error.left, first)
    precedes = gain_after(known.language.ngrams, last, max(error.right, 0)) * settled
    possible = traits[first, KNOWN] * traits[last, KNOWN]
    times = times_confused(known, error, heard)
    times_here = max(find(record.confusions, mix(error.here, heard)), 0) if times else 0
    opening, closing = word_of(heard, 0), word_of(heard, error.words - 1)
    final = sounds[closing, PHONES_AT + sounds[closing, PHONES_AT]]
    sound = (
        3 * exact - 1,
        3 * rough - 1.5,
        3 * spelled - 1,
        edits / 3 - 1,
        (phones - error.phones) / 2,
        abs(phones - error.phones) / 2,
        min(abs(vowels - out[_SAID_VOWELS]), 3.0) * possible,
        error.phones > 0 and sounds[opening, PHONES_AT + 1] == said[0],
        error.phones > 0 and final == said[error.phones - 1],
        edits == 0,
        edits == 1,
        (letters - error.letters) / 3,
    )
    rest = (
        (alone + 8 * error.words) / 3,
        rarest / 3 + 3,
        follows / 2,
        precedes / 2,
        inner / 2,
        (vowels - out[_SAID_VOWELS]) / 2 * possible,
        fits / 4 * possible,
        leads / 4 * settled * possible,
        logged_inner / 4 * possible,
        pair_before / 4 * possible,
        pair_after / 4 * settled * possible,
        least_heard == 0,
        least_heard / 4 - 1,
        least_intruded / 4 - 0.5,
        log2(1 + times) / 2,
        log2(1 + times_here) / 2,
        times > 0,
        2 * times / (out[_TIMES] + 2),
        first == error.left or last == error.right,
        number * (2 * out[_SAID_NUMBER] - 1),
    )
    store(out, ERROR_FEATURES, sound + rest)
    # Rare wording, and one number for another, come out only where they sound like the speech.
    free &= times > 0 or number * out[_SAID_NUMBER] == 0
    counting = error.said == 0 and number * traits[error.left, NUMBER] > 0  # Into a long number.
    allowed = not (repeats or counting) and (
        free or max(exact, (exact + rough) / 2) >= _SOUNDS_LIKE
    )
    return rough - 2 * (not allowed)


@inline
def times_confused(known: Knowledge, error: Error, heard: int) -> int:
    """Never, for a word that the lexicon lacks."""
    return max(find(known.record.confusions, mix(error.anywhere, heard)), 0)
