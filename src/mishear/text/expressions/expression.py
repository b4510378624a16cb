"""The value of an expression, apart from how it is written or spoken."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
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


class Expression(NamedTuple):
    kind: Kind
    value: str
    """Such as `15.50`, `7:30`, `4155550134` or `AB12`. An abbreviation's is its words."""
    unit: str = ""
    """A key of `UNITS`, or `am` or `pm`."""
    scale: str = ""
    """A word such as `million` that multiplies the value."""


class Found(NamedTuple):
    """An expression, and its range of characters in a text or of places in a list of words."""

    start: int
    stop: int
    expression: Expression
