"""The four choices that typesetting makes, and what each depends on.

A choice depends on what the input has there (`given`), on a few facts (`setting`), and on nearby
words. Counting and typesetting both number their settings here.
"""

from typing import Any, NamedTuple

from mishear.compiled.jit import inline
from mishear.text.writing.marks import CASES, MARKS

KEEP, NO_MARK = "=", ""
"""Outcomes for a gap, beside the marks themselves: as the input has it, and at most a space."""


class Choice(NamedTuple):
    habits: tuple[str, ...]
    """The name in the count table of each word's say in it. The first word is always there."""
    givens: tuple[str, ...]
    settings: int
    plain: int
    """What a plain input adds to the setting."""
    smoothing: float
    """How many examples a word needs before it is believed as much as its setting."""


GAP = Choice(("gap before", "gap after", "gap after first"), MARKS, 8, 4, 8.0)
NEXT, PREVIOUS, FIRST = range(3)

ENDING = Choice(("ending after", "ending by first"), MARKS, 24, 4, 8.0)
LAST, OPENER = range(2)

CASE = Choice(("case",), CASES, 12, 3, 0.4)
ALONE, BEFORE_NAME, AFTER_NAME = range(3)
"""Where a word stands. It has factors for each, as "new" is so different before "York"."""

OPENING = Choice(("opening",), ("lower", "title", "sentence"), 2, 1, 1.0)
SENTENCE = 2
"""Given for a sentence that is not the utterance's first."""


@inline
def case_setting(plain: Any, company: Any, size: Any) -> Any:
    """A word of three bytes or fewer is far likelier to be all in capitals."""
    return (size < 4) * 6 + plain * 3 + company


@inline
def gap_setting(plain: Any, capitalised: Any, marked: Any) -> Any:
    """Whether the input is plain, the output opened with a capital, and it has a mark so far."""
    return plain * 4 + capitalised * 2 + marked * 1


@inline
def ending_setting(gap: Any, words: Any) -> Any:
    return gap + 8 * (words > 1) + 8 * (words > 4)
