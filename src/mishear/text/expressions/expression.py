"""The value of an expression, apart from how it is written or spoken."""

from typing import NamedTuple

REMEMBERED = 8192
"""How many results a step of the grammar keeps, as the same few numbers come again and again."""


class Kind:
    """Plain strings, as an enum's members take several times as long to look up."""

    NUMBER = "number"
    ORDINAL = "ordinal"
    YEAR = "year"
    DECADE = "decade"
    MONEY = "money"
    PERCENT = "percent"
    MEASURE = "measure"
    TIME = "time"
    DATE = "date"
    RANGE = "range"
    DIGITS = "digits"
    CODE = "code"
    LETTERS = "letters"
    ADDRESS = "address"
    ABBREVIATION = "abbreviation"


AMOUNTS = (Kind.NUMBER, Kind.MONEY, Kind.PERCENT, Kind.MEASURE)


class Expression(NamedTuple):
    kind: str
    value: str
    """Such as `15.50`, `7:30`, `4155550134` or `AB12`. An abbreviation's is its words."""
    unit: str = ""
    """A key of `UNITS`, or `am` or `pm`."""
    scale: str = ""
    """A word such as `million` that multiplies the value."""


Found = tuple[int, int, Expression]
"""A range of characters in a text, or of places in a list of words, and the expression there."""
