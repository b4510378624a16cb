"""Give spoken words a recogniser's variants, capitals and punctuation, in one compiled loop."""

from typing import NamedTuple

import numpy as np

from mishear.compiled.jit import inline, kernel, subroutine
from mishear.compiled.lookup import find
from mishear.compiled.random import mix, uniform
from mishear.compiled.strings import Strings, copy_bytes
from mishear.text.alphabet import SYLLABLE, read_character, role_of
from mishear.text.tokens import Words, room_for_words, split_words
from mishear.text.writing import choices
from mishear.text.writing.marks import (
    EXCLAMATION,
    HYPHEN,
    INVERTED_EXCLAMATION,
    INVERTED_QUESTION,
    LOWER,
    MIXED,
    NONE,
    QUESTION,
    SIGN,
    TITLE,
    case_of,
    ends_sentence,
    is_plain,
    mark_of,
    mark_of_character,
    write_character,
    write_word,
)
from mishear.text.writing.rewording import LOWER_ENTRY, RAREST, REPEAT, TOP, copy_string, reword
from mishear.text.writing.weights import JOINING, LISTED, NAME, NUMBER, VARIES, Typography, Weights

FENCE = 31
"""A control character, on each side of the words that may hold a spoken expression."""

_NO_MARK, _KEEP = range(2)
_SPACE = 32
_GROWTH = 8  # The most bytes for each byte of a draft: "a b" can become "¿A... B?".
_LONGEST_WORD = 128


class Job(NamedTuple):
    typography: Typography
    drafts: Strings
    """Hypotheses in spoken form."""
    lists: np.ndarray
    """Turn `i` has the drafts `lists[i]` to `lists[i + 1]`, best first."""
    keys: np.ndarray
    """One for each turn, so that a list is all in one style."""
    taken: np.ndarray
    words: Words
    rows: np.ndarray
    fenced: np.ndarray
    reworded: np.ndarray
    out: Strings
    numeric: np.ndarray
    """Whether each text has a pair of FENCEs."""
    repeated: np.ndarray
    """Whether each draft was already in its list, and so took the other variants."""


def room_to_typeset(
    typography: Typography, drafts: Strings, lists: np.ndarray, keys: np.ndarray, longest: int
) -> Job:
    """For drafts of at most `longest` bytes."""
    room = _GROWTH * longest + _LONGEST_WORD
    words, count = room_for_words(room), len(drafts.offsets) - 1
    size = len(drafts.data) * 5 // 4 + 4 * count + _GROWTH * room
    out = Strings(np.empty(size, np.uint8), np.zeros(count + 1, np.int64))
    scratch = words, np.empty_like(words.ids), np.empty(room, bool), np.empty(room, np.uint8)
    taken = np.zeros(len(typography.variants.chances) + 1, np.int64)
    numeric, repeated = np.zeros((2, count), bool)
    return Job(typography, drafts, lists, keys, taken, *scratch, out, numeric, repeated)


@kernel
def typeset(job: Job, first: int) -> int:
    """Write the turns from `first` on. Returns the first for which `out` had no room."""
    for turn in range(first, len(job.keys)):
        top, key = job.lists[turn], mix(job.keys[turn], 0)
        job.taken[-1] += 1
        for text in range(top, job.lists[turn + 1]):
            job.repeated[text] = _is_repeat(job.drafts, top, text)
            role = REPEAT if job.repeated[text] else LOWER_ENTRY if text > top else TOP
            if not _typeset_text(job, text, role, key):
                return turn
    return len(job.keys)


@inline
def _is_repeat(drafts: Strings, top: int, text: int) -> bool:
    start, size = drafts.offsets[text], drafts.offsets[text + 1] - drafts.offsets[text]
    for other in range(top, text):
        first, same = drafts.offsets[other], 0
        if drafts.offsets[other + 1] - first == size:
            while same < size and drafts.data[first + same] == drafts.data[start + same]:
                same += 1
            if same == size:
                return True
    return False


@inline
def _typeset_text(job: Job, text: int, role: int, key: int) -> bool:
    """False if there is too little room."""
    tables, words, out = job.typography, job.words, job.out
    data, start, stop = job.drafts.data, job.drafts.offsets[text], job.drafts.offsets[text + 1]
    size, flags = _read(job, data, start, stop)
    titled = size > 0 and case_of(data, words.starts[0], words.stops[0]) != LOWER
    plain = is_plain(data, start, stop)
    if flags & VARIES:
        luck, draft = uniform(key, 0), (tables, data, start, stop, words, job.rows, size)
        end = reword(*draft, luck, role, job.taken, job.reworded)
        if role == REPEAT:
            luck = 1 - RAREST if end else RAREST
            end = reword(*draft, luck, role, job.taken, job.reworded)
        if end:
            data, start, stop = job.reworded, 0, end
            size, flags = _read(job, data, start, stop)
    at = out.offsets[text]
    if at + _GROWTH * (stop - start) + _LONGEST_WORD > len(out.data):
        return False
    numeric = job.numeric[text] = tables.digits and flags & NUMBER != 0
    if numeric:
        _choose_fenced(job, size)
    if size:
        if words.starts[0] > start:
            at = _copy_gap(tables, data, start, words.starts[0], False, out.data, at, at)
        at = _write_words(job, data, stop, size, titled, plain, numeric, key, at)
    out.offsets[text + 1] = at
    return True


@subroutine
def _read(job: Job, data: np.ndarray, start: int, stop: int) -> tuple[int, int]:
    """Split a text and look its words up. Returns how many they are, and all their flags."""
    tables, words = job.typography, job.words
    size, flags, letters = split_words(tables.letters, data, start, stop, words, 0), 0, 0
    for place in range(size):
        row, first = find(tables.rows, words.ids[place]), words.starts[place]
        if data[first] | 32 == 105 and first + 2 < words.stops[place] and data[first + 1] == 39:
            flags |= VARIES
            row = tables.pronoun
        job.rows[place] = row = row if row >= 0 else len(tables.flags) - 1
        letters = letters + 1 if words.stops[place] - words.starts[place] == 1 else 0
        flags |= tables.flags[row] | NUMBER * (letters > 1)
    return size, flags


@subroutine
def _choose_fenced(job: Job, size: int) -> None:
    """Each run of letters and joining words that holds a number, or two letters in a row."""
    numeric = after_letter = False
    first = 0
    for place in range(size + 1):
        flags = job.typography.flags[job.rows[place]] if place < size else 0
        letter = place < size and job.words.stops[place] - job.words.starts[place] == 1
        numeric |= flags & NUMBER != 0 or (letter and after_letter)
        if not (letter or flags & JOINING):
            for member in range(first, place + 1):
                job.fenced[member] = numeric and member < place
            first, numeric = place + 1, False
        after_letter = letter


@subroutine
def _write_words(
    job: Job,
    data: np.ndarray,
    stop: int,
    size: int,
    titled: bool,
    plain: bool,
    numeric: bool,
    key: int,
    at: int,
) -> int:
    tables, words, rows, out = job.typography, job.words, job.rows, job.out.data
    opens = opened = True  # A sentence, in what is written and in the draft.
    capitalised = after_name = marked = fenced = False
    clause = at
    for place in range(size):
        row, word_key = rows[place], mix(key, words.ids[place])
        start, end, flags = words.starts[place], words.stops[place], tables.flags[row]
        drafted = LOWER if plain and data[start] < 0x80 else case_of(data, start, end)
        given = LOWER if opened and drafted == TITLE else drafted
        before_name = place + 1 < size and tables.flags[rows[place + 1]] & NAME
        company = choices.AFTER_NAME if after_name else choices.BEFORE_NAME if before_name else 0
        setting = choices.case_setting(plain, company, end - start)
        setting += choices.CASE.settings * (flags & LISTED)
        case = _draw(tables.case, given, setting, -1, row, company, uniform(word_key, 1))
        cased = data[start] < 0xE0
        after_name = cased and case != LOWER and not opens
        if opens and case <= TITLE:
            given = choices.SENTENCE if place else int(titled)
            setting = plain + choices.OPENING.settings * (flags // NAME)
            case = _draw(tables.opening, given, setting, row, -1, 0, uniform(word_key, 2))
        if numeric and job.fenced[place] and not fenced:
            out[at], at, fenced = FENCE, at + 1, True
        own = find(tables.spelling_rows, words.ids[place]) if case == MIXED else -1
        if own >= 0:
            at = copy_string(tables.spellings, own, out, at)
        elif case == drafted:
            at = copy_bytes(data, start, end, out, at)
        else:
            at = write_word(data, start, end, case, out, at)
        if fenced and not job.fenced[place + 1]:
            out[at], at, fenced = FENCE, at + 1, False
        if place == 0:
            capitalised = case != LOWER if cased else not plain

        inner = place + 1 < size
        gap_stop = words.starts[place + 1] if inner else stop
        spaced = inner and gap_stop == end + 1 and data[end] == _SPACE
        given = NONE if spaced else mark_of(data, end, gap_stop, inner)
        outcome, gap = _KEEP, at
        setting = choices.gap_setting(plain, capitalised, marked)
        if not inner and given != SIGN:
            setting, opener = choices.ending_setting(setting, size), rows[0] if place else -1
            luck = uniform(key, 3)
            outcome = _draw(tables.ending, given, setting, row, opener, choices.OPENER, luck)
        elif given != SIGN:
            following = rows[place + 1]
            if given > HYPHEN or not flags & tables.flags[following] & JOINING:
                role = choices.PREVIOUS if place else choices.FIRST
                luck = uniform(word_key, words.ids[place + 1])
                outcome = _draw(tables.gap, given, setting, following, row, role, luck)

        opened, opens = ends_sentence(given), False
        if outcome == _NO_MARK:
            if inner and not (
                _is_syllable(tables, data, start) or _is_syllable(tables, data, gap_stop)
            ):
                out[at] = _SPACE
                at += 1
        else:
            if outcome == _KEEP:
                at = _copy_gap(tables, data, end, gap_stop, inner, out, at, np.int64(-1))
            else:
                at = copy_string(tables.gaps if inner else tables.endings, outcome, out, at)
            mark = mark_of(out, gap, at, False)
            opens, after_name = ends_sentence(mark), False
            marked |= mark > HYPHEN and not (at == gap + 1 and out[gap] == 45)
            if tables.inverted and EXCLAMATION <= mark <= QUESTION:
                at = _insert_inverted(mark, out, clause, at)
        if opens or (not spaced and _has_inverted(data, end, gap_stop)):
            clause = at
    return at


@inline
def _draw(
    weights: Weights,
    given: int,
    setting: int,
    word: int,
    other: int,
    role: int,
    luck: float,
) -> int:
    """An outcome, by the factors of a word in its first role and of another. -1 is no word."""
    chances, factors = weights.chances[given, setting], weights.factors
    first, second = factors[word, 0], factors[other, role]
    if luck * (chances[0] + (1 - chances[0]) * first[0] * second[0]) < chances[0]:
        return 0  # As nearly always, and known without weighing the others.
    total = chances[0]
    for outcome in range(1, len(chances)):
        total += chances[outcome] * first[outcome] * second[outcome]
    left, chosen = total * luck - chances[0], 0
    for outcome in range(1, len(chances)):
        weight = chances[outcome] * first[outcome] * second[outcome]
        if left >= 0 and weight > 0:
            chosen = outcome
        left -= weight
    return chosen


@subroutine
def _copy_gap(
    tables: Typography,
    data: np.ndarray,
    start: int,
    stop: int,
    inner: bool,
    out: np.ndarray,
    at: int,
    opening: int,
) -> int:
    """Copy a gap with single spaces, and without punctuation if the recogniser writes none."""
    spaced = not inner
    for place in range(start, stop):
        spaced |= data[place] <= _SPACE
    while start < stop:
        code, following = read_character(data, start)
        mark = mark_of_character(code)
        if mark != NONE:
            if mark == SIGN or tables.punctuated or not spaced:
                at = copy_bytes(data, start, following, out, at)
        elif not _has_inverted(data, start, following) and at != opening and out[at - 1] != _SPACE:
            out[at] = _SPACE
            at += 1
        start = following
    return at - (not inner and opening < 0 and out[at - 1] == _SPACE)


@inline
def _is_syllable(tables: Typography, data: np.ndarray, at: int) -> bool:
    return data[at] >= 0xE0 and role_of(tables.letters, read_character(data, at)[0]) == SYLLABLE


@inline
def _has_inverted(data: np.ndarray, start: int, stop: int) -> bool:
    """Whether a gap ends with ¿ or ¡, whose second bytes are their code points."""
    if stop - start < 2 or data[stop - 2] != 0xC2:
        return False
    return data[stop - 1] == INVERTED_QUESTION or data[stop - 1] == INVERTED_EXCLAMATION


@inline
def _insert_inverted(mark: int, out: np.ndarray, clause: int, at: int) -> int:
    for place in range(at - 1, clause - 1, -1):
        out[place + 2] = out[place]
    write_character(INVERTED_QUESTION if mark == QUESTION else INVERTED_EXCLAMATION, out, clause)
    return at + 2
