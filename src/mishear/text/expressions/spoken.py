"""Find the expressions in a list of spoken English words."""

import re
from collections.abc import Collection

from mishear.text.expressions import english
from mishear.text.expressions.english import SCALES, VALUES
from mishear.text.expressions.expression import Expression, Found, Kind
from mishear.text.expressions.written import kind_of_amount

_CARDINALS = {ordinal: cardinal for cardinal, ordinal in english.ORDINALS.items()}
_DECADES = {decade: VALUES[tens] for tens, decade in english.DECADES.items()}
_DIGITS = {word: str(n) for n, word in enumerate(english.SMALL[:10])} | {"oh": "0"}
_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyz")
_CENTS = {name: sign for sign, names in reversed(english.CENTS.items()) for name in names}
_SIGNS = {word: sign for sign, word in english.ADDRESS_SIGNS.items()}

NUMBER_WORDS = frozenset([*VALUES, *_CARDINALS, *_DECADES, "hundred", *SCALES])
_LEADING_WORDS = NUMBER_WORDS | {"oh", "minus", "point", "plus", *english.REPEATS}
JOINING_WORDS = _LEADING_WORDS | {"and", "am", "pm", "o'clock", "dot"}
JOINING_WORDS |= {word for name in [*english.UNIT_NAMES, *_CENTS] for word in name.split()}
"""Between two of these, a pause would cut an expression in two."""
_OPENERS = _LEADING_WORDS | _LETTERS

_NAME = r"\w+(?: (?:dot|dash|underscore) \w+)*"
_match_address = re.compile(
    rf"(?:(?P<user>{_NAME}(?: (?:{'|'.join([*VALUES, 'oh'])}))*) at )?(?:w w w dot )?"
    rf"(?P<host>{_NAME}) dot (?:{'|'.join(english.DOMAINS)}|u k)(?: slash \w+)*\b"
).match
_MAIL_HOSTS = ("gmail", "yahoo", "hotmail", "outlook", "icloud")
_LOOKAHEAD = 4
_LONGEST_SEQUENCE = 40

Parse = tuple[int, Expression] | None
"""Where an expression stops, and what it is."""


def find_spoken(words: list[str], expected: Collection[str] = ()) -> list[Found]:
    """`words` are in lower case. "Seven thirty" and the like take a kind that is `expected`."""
    found, at, size, dotted = [], 0, len(words), "dot" in words
    words = words + [""] * _LOOKAHEAD
    while at < size:
        parse = _address(words, at, expected) if dotted else None
        if not parse and words[at] in _OPENERS:
            parse = _sequence(words, at, expected) or _amount(words, at)
        if parse:
            found.append((at, *parse))
        at = parse[0] if parse else at + 1
    return found


def _below_100(words: list[str], at: int) -> tuple[int, int]:
    """Where it stops, which is `at` if there is none, and its value. An ordinal ends it."""
    value = VALUES.get(_CARDINALS.get(words[at], words[at]))
    if value is None:
        return at, 0
    if value >= 20 and words[at] in VALUES:
        unit = VALUES.get(_CARDINALS.get(words[at + 1], words[at + 1]), 0)
        if 0 < unit < 10 and (words[at + 1] != "second" or value == 20):
            return at + 2, value + unit
    return at + 1, value


def _cardinal(words: list[str], at: int, below: int = 10**15) -> tuple[int, int]:
    """The longest number under `below` that starts here."""
    stop, value = (at + 1, 1) if words[at] == "a" else _below_100(words, at)
    if words[at] == "hundred" and below > 100:  # "Hundred and fifty" has lost its first word.
        end, rest = _below_100(words, at + 1 + (words[at + 1] == "and"))
        return (end, 100 + rest) if rest else (at, 0)
    while stop > at and value and words[stop - 1] not in _CARDINALS:
        name = _CARDINALS.get(words[stop], words[stop])
        size = 100 if name == "hundred" else SCALES.get(name, below)
        if value >= size or value * size >= below:
            break
        stop, value = stop + 1, value * size
        joined = stop + (words[stop] == "and")
        if words[stop - 1] == name and words[joined] != "a":
            end, rest = _cardinal(words, joined, size)
            # In "one hundred and two hundred", the two belongs to the next number.
            if rest and words[end] != name:
                stop, value = end, value + rest
    return (at, 0) if stop == at + 1 and words[at] == "a" else (stop, value)


def _amount(words: list[str], start: int) -> Parse:
    """One number, with whatever gives it a kind."""
    if words[start] in _DECADES:
        return start + 1, Expression(Kind.DECADE, str(_DECADES[words[start]]))
    first = start + (words[start] == "minus")
    at, number = _cardinal(words, first)
    if at > first and words[at - 1] in _CARDINALS:
        return (at, Expression(Kind.ORDINAL, str(number))) if first == start else None
    value, scale = str(number), ""
    if words[at] == "point" and words[at + 1] in _DIGITS:
        value, at = value + ".", at + 1
        while words[at] in _DIGITS:
            value, at = value + _DIGITS[words[at]], at + 1
        if words[at] in SCALES:
            scale, at = words[at], at + 1
    elif at == first:
        return None
    elif (size := SCALES.get(words[at - 1], 0)) > 1000:
        value, scale = str(number // size), words[at - 1]
    elif words[at] in ("am", "pm", "o'clock") and 0 < number < 13:
        return at + 1, Expression(Kind.TIME, f"{number}:00", words[at].removesuffix("o'clock"))
    elif words[at] in _CENTS and number < 100:
        return at + 1, Expression(Kind.MONEY, f"0.{number:02}", _CENTS[words[at]])
    elif words[at] in _DECADES and 10 < number < 21:
        return at + 1, Expression(Kind.DECADE, f"{number}{_DECADES[words[at]]}")
    at, unit = _unit(words, at)
    if unit in english.CENTS and value.isdigit() and not scale:
        at, value = _with_cents(words, at, value)
    kind = Kind.YEAR if not unit and 2000 < number < 2100 else kind_of_amount(unit)
    return at, Expression(kind, "-" * (first > start) + value, unit, scale)


def _unit(words: list[str], at: int) -> tuple[int, str]:
    for size in (3, 2, 1):
        if unit := english.UNIT_NAMES.get(" ".join(words[at : at + size])):
            return at + size, unit
    return at, ""


def _with_cents(words: list[str], at: int, whole: str) -> tuple[int, str]:
    first = at + (words[at] == "and")
    stop, cents = _below_100(words, first)
    if cents and words[stop] in _CENTS:
        return stop + 1, f"{whole}.{cents:02}"
    bare = first == at and words[stop - 1] in VALUES and words[stop] not in NUMBER_WORDS
    if bare and cents > 9 and not _unit(words, stop)[1]:
        return stop, f"{whole}.{cents}"
    return at, whole


def _sequence(words: list[str], start: int, expected: Collection[str]) -> Parse:
    """Small numbers or letters in a row: a time, a year, a price, a digit string or a code."""
    plus = words[start] == "plus" and Kind.DIGITS in expected
    at = start + plus
    groups: list[str] = []
    while len(groups) < _LONGEST_SEQUENCE:
        word = words[at]
        if word in english.REPEATS and words[at + 1] in _DIGITS:
            groups += [_DIGITS[words[at + 1]]] * english.REPEATS[word]
            at += 2
        elif word == "oh" or word in _LETTERS:
            groups.append("0" if word == "oh" else word.upper())
            at += 1
        else:
            stop, number = _below_100(words, at)
            if stop == at or words[stop - 1] in _CARDINALS or _multiplies(words[stop]):
                break
            groups.append(str(number))
            at = stop
    coded = Kind.CODE in expected or Kind.LETTERS in expected
    if not coded:  # "A" and "I" are words too, and "oh" an exclamation.
        if words[start] == "i" or (words[start] in ("a", "oh") and len(groups) < 4):
            return None
        while (
            groups and groups[-1] in ("A", "I") and not (len(groups) > 2 and groups[-2].isalpha())
        ):
            groups, at = groups[:-1], at - 1
    if len(groups) < 2:
        return None
    value = "".join(groups)
    if value.isalpha():
        return (at, Expression(Kind.LETTERS, value)) if len(set(value)) > 1 or coded else None
    if not value.isdigit():
        return at, Expression(Kind.CODE, value)
    if groups[0] != "0" and len(value) - len(groups[0]) == 2 and groups[1] not in list("123456789"):
        return _pair(words, at, groups[0], value[-2:], expected)
    if (len(groups) > 2 or Kind.DIGITS in expected) and not _unit(words, at)[1]:
        return at, Expression(Kind.DIGITS, "+" * plus + value)
    return None


def _multiplies(word: str) -> bool:
    return word in SCALES or word in ("hundred", "point")


def _pair(words: list[str], at: int, first: str, last: str, expected: Collection[str]) -> Parse:
    """A number and then two digits, such as "fifteen fifty"."""
    clock = int(first) < 25 and last < "60"
    if clock and words[at] in ("am", "pm"):
        return at + 1, Expression(Kind.TIME, f"{first}:{last}", words[at])
    if _unit(words, at)[1]:
        return None
    if first in ("19", "20"):
        return at, Expression(Kind.YEAR, first + last)
    if Kind.MONEY in expected:
        return at, Expression(Kind.MONEY, f"{first}.{last}")
    if clock and (Kind.TIME in expected or (int(first) < 13 and not expected)):
        return at, Expression(Kind.TIME, f"{first}:{last}")
    return at, Expression(Kind.DIGITS, first + last)


def _address(words: list[str], start: int, expected: Collection[str]) -> Parse:
    match = _match_address(" ".join(words[start : start + 32]))
    if not match:
        return None
    user = match["user"]  # "Look at example dot com" names no user.
    if user and not (Kind.ADDRESS in expected or " " in user or match["host"] in _MAIL_HOSTS):
        return None
    parts, at, stop = [], start, start + match[0].count(" ") + 1
    while at < stop:
        end, number = _below_100(words, at) if words[at] in VALUES else (at, 0)
        parts.append(str(number) if end > at else (_SIGNS | _DIGITS).get(words[at], words[at]))
        at = max(end, at + 1)
    return stop, Expression(Kind.ADDRESS, "".join(parts))
