"""Say an expression in English, in one of the ways that people do.

A `way` is a number below `WAYS`. Its bits choose between "oh" and "zero" and so on, so that a
uniform draw gives each reading its share. Way 0 is the plainest.
"""

import re
from collections.abc import Callable

from mishear.text.expressions import english
from mishear.text.expressions.expression import Expression, Kind

WAYS = 32

_AND, _OH, _DOUBLE = 1, 2, 4
_SINGULAR = WAYS  # Never drawn: the words before an amount call for it.
_ARTICLE = re.compile(r"(?i)(?<![^ ])(?:(an?)|the|my|your|our|this|that) $").search
_BELOW_100 = english.SMALL + [
    f"{tens} {unit}".removesuffix(" zero") for tens in english.TENS for unit in english.SMALL[:10]
]
_SCALES = [*reversed(english.SCALES.items())]
_shorten_repeats = re.compile(r"\b(\w+) \1( \1)?\b").sub
_runs = re.compile(r"\d+|[A-Z]?[a-z]{3,}|[A-Z]{5,}|.").findall


def say(expression: Expression, way: int) -> str:
    return _SAYERS[expression.kind](expression, way)


def way_after(before: str, way: int) -> int:
    """The way that suits the text before: "a five dollar fee", and not "the a hundred"."""
    article = _ARTICLE(before) if way & _DOUBLE or before[-2:] in ("a ", "n ", "A ") else None
    return way & ~_DOUBLE | _SINGULAR * bool(article[1]) if article else way


def _style(way: int) -> int:
    """Which of four equally likely phrasings to use."""
    return way >> 3 & 3


def _cardinal(number: int, way: int) -> str:
    if number < 100:
        return _BELOW_100[number]
    name, size = "hundred", 100
    if number >= 1000 and not (_style(way) == 1 and number < 10_000 and number // 100 % 10):
        name, size = _SCALES[min(len(str(number)) - 4, 11) // 3]
    many, rest = divmod(number, size)
    words = f"{_cardinal(many, way)} {name}"
    if not rest:
        return words
    return f"{words} {'and ' if rest < 100 and way & _AND else ''}{_cardinal(rest, way)}"


def _each_digit(digits: str, way: int) -> str:
    words = " ".join([english.SMALL[int(digit)] for digit in digits])
    if way & _OH:
        words = words.replace("zero", "oh")
    return _shorten_repeats(_repeated, words) if way & _DOUBLE and way & _AND else words


def _repeated(match: re.Match[str]) -> str:
    return f"{'triple' if match[2] else 'double'} {match[1]}"


def _in_pairs(digits: str) -> str:
    """Three or four digits, as in "four oh seven" and "nineteen ninety"."""
    first, last = divmod(int(digits), 100)
    rest = "hundred" if not last else "oh " * (last < 10) + _BELOW_100[last]
    return f"{_BELOW_100[first]} {rest}"


def _decimal(value: str, way: int) -> str:
    whole, _, fraction = value.lstrip("-").partition(".")
    words = _cardinal(int(whole), way)
    if way & _DOUBLE and way & _AND and words.startswith(("one hundred", "one thousand")):
        words = "a" + words[3:]
    if fraction:
        words = f"{words} point {_each_digit(fraction, way & _OH)}"
        words = words.removeprefix("zero ") if _style(way) == 3 else words
    return "minus " + words if value[0] == "-" else words


def _amount(amount: Expression, way: int) -> str:
    words = _decimal(amount.value, way)
    if amount.scale:
        words += " " + amount.scale
    elif not amount.unit and len(amount.value) == 3 and amount.value.isdigit() and _style(way) == 3:
        return _in_pairs(amount.value)
    return (
        f"{words} {english.UNITS[amount.unit][words != 'one' and way < _SINGULAR]}"
        if amount.unit
        else words
    )


def _money(money: Expression, way: int) -> str:
    whole, _, fraction = money.value.partition(".")
    if len(fraction) != 2 or money.scale or money.unit not in english.CENTS or whole[0] == "-":
        return _amount(money, way)
    main, cents = _amount(Expression(money.kind, whole, money.unit), way), int(fraction)
    if not cents:
        return main
    small = f"{_BELOW_100[cents]} {english.CENTS[money.unit][cents != 1]}"
    if not int(whole):
        return small
    if _style(way) == 3 and len(whole) < 3:
        return _in_pairs(whole + fraction)
    if _style(way) == 2 and cents > 9:
        return f"{main} {_BELOW_100[cents]}"
    return f"{main} {'' if way & _AND and way & _OH else 'and '}{small}"


def _ordinal(digits: str, way: int) -> str:
    *words, last = _cardinal(int(digits), way).split()
    return " ".join([*words, english.ORDINALS.get(last, last)])


def _year(digits: str, way: int) -> str:
    if "2000" <= digits < "2010" or (digits > "2000" and _style(way) == 3):
        return _cardinal(int(digits), way & _AND)
    return _in_pairs(digits) if int(digits) > 99 else "oh " * (digits < "10") + _whole(digits)


def _whole(digits: str) -> str:
    return (
        _year(digits, 0) if len(digits) == 4 and "19" < digits < "21" else _cardinal(int(digits), 0)
    )


def _decade(decade: Expression, way: int) -> str:
    *century, last = _year(decade.value, 0).split()
    return " ".join([*century, english.DECADES[last]])


def _time(time: Expression, way: int) -> str:
    hour, minute = time.value.split(":")
    if minute != "00" or (int(hour) > 12 and not time.unit):
        return f"{_in_pairs(hour + minute)} {time.unit}".strip()
    return f"{_BELOW_100[int(hour)]} {time.unit or _CLOCK[_style(way)]}".strip()


_CLOCK = ("o'clock", "o'clock", "o'clock", "")


def _date(date: Expression, way: int) -> str:
    month, day, *year = date.value.split()
    month, day = month.title(), _ordinal(day, way)
    words = f"the {day} of {month}" if _style(way) == 3 else f"{month} {day}"
    return f"{words} {_year(year[0], way)}" if year else words


def _range(span: Expression, way: int) -> str:
    low, high = span.value.split("-")
    rises = int(low) < int(high)
    return f"{_whole(low)} {'to ' * (rises != (_style(way) == 3))}{_whole(high)}"


def _digits(digits: str, way: int) -> str:
    if digits[0] == "+":
        return "plus " + _each_digit(digits[1:], way)
    if digits[0] != "0":
        if len(digits) < 3 and _style(way) < 3:
            return _BELOW_100[int(digits)]
        if len(digits) in (3, 4) and _style(way) == 2:
            return _in_pairs(digits)
        if len(digits) in (4, 5, 6) and way % WAYS >= WAYS - 2:
            return _cardinal(int(digits), way)
    return _each_digit(digits, way)


def _code(code: Expression, way: int) -> str:
    runs, way = _runs(code.value), way % (WAYS - 8)  # Never as one large number.
    return " ".join(_digits(run, way) if run.isdecimal() else run.lower() for run in runs)


def _address(address: Expression, way: int) -> str:
    parts = re.findall(r"\d+|[^\W\d_]+|.", address.value)
    spelled = {"www": "w w w", "http": "h t t p", "https": "h t t p s", "uk": "u k"}
    names = english.ADDRESS_SIGNS | spelled
    return " ".join(_digits(it, way) if it.isdecimal() else names.get(it, it) for it in parts)


_SAYERS: dict[str, Callable[[Expression, int], str]] = {
    Kind.NUMBER: _amount,
    Kind.PERCENT: _amount,
    Kind.MEASURE: _amount,
    Kind.MONEY: _money,
    Kind.ORDINAL: lambda it, way: _ordinal(it.value, way),
    Kind.YEAR: lambda it, way: _year(it.value, way),
    Kind.DECADE: _decade,
    Kind.TIME: _time,
    Kind.DATE: _date,
    Kind.RANGE: _range,
    Kind.DIGITS: lambda it, way: _digits(it.value, way),
    Kind.CODE: _code,
    Kind.LETTERS: lambda it, way: " ".join(it.value.lower()),
    Kind.ADDRESS: _address,
    Kind.ABBREVIATION: lambda it, way: it.value,
}
