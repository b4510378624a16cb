"""Find the expressions that an English text writes with digits, signs or abbreviations."""

import re
from collections.abc import Callable, Collection, Iterable
from decimal import Decimal

from mishear.text.expressions import english
from mishear.text.expressions.expression import Expression, Found, Kind


def _any(options: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(options, key=len, reverse=True)))


def _any_case(options: Collection[str]) -> str:
    """Grouped by first letter, which lets `re` pass over most of them at once."""
    return "|".join(
        f"[{first}{first.upper()}](?i:{_any(it[1:] for it in options if it[0] == first)})"
        for first in sorted({option[0] for option in options})
    )


CLUE = "|".join(
    [*"0123456789@&=×÷", r"\+", r"\.[A-Za-z]", "-[A-Z]-"]
    + [rf"{short}\b" for short in english.ABBREVIATIONS]
)
"""Every expression holds one. Each branch opens with a literal, which `re` scans for quickly."""

_NUMBER = r"(?:\d{1,3}(?:,\d{3}| 000){1,4}(?!\d)|\d{1,15})(?:\.\d+)?|\.\d+"
_CURRENCY = f"[{''.join(english.CURRENCIES)}]"
_SHORT_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_UNITS = english.UNIT_NAMES | {sign.lower(): sign for sign in english.UNITS}
_UNITS |= {"lbs": "lb", "mins": "min", "hrs": "hr", "usd": "$", "eur": "€", "gbp": "£"}
_MONTHS = {*english.MONTHS, "sept", *(month[:3] for month in english.MONTHS)}
_SEPARATORS = str.maketrans("", "", " ()-.")
_is_range = re.compile(r"(?:19|20)\d\d-(?:19|20)\d\d|\d+00-\d+00").fullmatch

_OPENERS = tuple(short + gap for short in english.BEFORE_A_NUMBER for gap in (" ", ". "))

_PATTERNS = {
    "address": r"(?=[^ .@]{1,64}+[.@])(?:[\w.+-]{1,64}+@[\w-]{1,64}(?:\.[\w-]{1,64}){1,4}|(?:https?://)?"
    rf"(?:[A-Za-z0-9-]{{1,64}}\.){{1,4}}(?:{_any(english.DOMAINS)})(?:/[\w./-]{{0,99}}\w)?)",
    "date": r"\d{4}-[01]\d-[0-3]\d|[0-3]?\d/[0-3]?\d(?:/\d\d(?:\d\d)?)?",
    "time": r"(?P<hour>[01]?\d|2[0-4])(?:(?:[:. ]?(?P<minute>[0-5]\d))? ?(?P<half>[apAP])"
    r"(?:\. ?[mM]\b\.?|[mM])|:(?P<minutes>[0-5]\d)|(?: o['’]clock))",
    "digits": r"\+\d(?:[ ()-]{0,2}\d){6,14}|\(\d{3,5}\) ?\d{3,4}[-. ]?\d{3,4}|\d{3}\.\d{3}\.\d{4}"
    r"|\d+(?:-\d+){2,}|\d{3,}-\d{3,}|\d(?: \d){2,}(?![.,:]\d)"
    r"|\d{3,5}(?! 000\b)(?: \d{3,6})+|0\d+|\d{16,}",
    "range": r"\d{1,4}[-–]\d{1,4}(?![.,:]\d)",
    "ordinal": r"\d{1,9}(?:st|nd|rd|th|ST|ND|RD|TH)",
    "decade": r"(?:1\d|20)?[2-9]0['’]?s",
    "amount": rf"(?P<minus>(?<!\S)[-−])?(?P<sign>{_CURRENCY} ?)?(?P<number>{_NUMBER})"
    rf"(?: (?P<scale>{_any(english.SCALES)})|(?P<short>[kK]|(?(sign)(?:bn|[mMbB])|bn)))?"
    rf"(?(sign)|(?: ?(?P<unit>(?!G\b)(?:{_any_case(_UNITS)})))?)",
    "code": r"(?=[A-Za-z-]{0,20}\d)(?:[A-Z\d]+(?:-[A-Z\d]+)+(?<![A-Z]{5})|[A-Za-z\d]+)",
    "letters": r"[A-Z](?:-[A-Z]){2,}|(?:[A-Z]\.){2,}",
    "abbreviation": rf"(?:{_any(english.ABBREVIATIONS)})(?:\.(?=.))?|{_any(english.SIGNS)}"
    rf"|(?:{_any(english.BEFORE_A_NUMBER)})(?=\.? ?\d)\.?",
}
_find_clue = re.compile(CLUE).search
_find = re.compile(
    r"(?<![^\W_])(?:"
    + "|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items())
    + r")(?:(?<![^\W_])|(?![^\W_]))"
).search


def find_written(text: str) -> list[Found]:
    found, at = [], 0
    while clue := _find_clue(text, at):
        word = max(text.rfind(" ", at, clue.start()) + 1, at)
        if word > at and text.endswith(_OPENERS, at, word):
            word = max(word - 5, at)
        match = _find(text, word)
        if not match:
            break
        start, at = match.span()
        expression = _READERS[match.lastgroup or ""](match)
        if expression is None:
            digits = re.search(r"\d+", match[0])
            if not digits:
                continue
            start, at, expression = start + digits.start(), start + digits.end(), _plain(digits[0])
        elif text[at - 1] == "." and at == len(text) and text.lstrip()[0].isupper():
            at -= 1  # In "Come at 7 a.m." the last point also ends the sentence.
        found.append((start, at, expression))
    return found


def _plain(digits: str) -> Expression:
    """What digits with no sign, point or comma most likely are."""
    if len(digits) == 4 and "1900" <= digits < "2100":
        return Expression(Kind.YEAR, digits)
    round_number = len(digits) < 4 or (digits.endswith("00") and len(digits) < 10)
    counts = round_number and (digits[0] != "0" or digits == "0")
    return Expression(Kind.NUMBER if counts else Kind.DIGITS, digits)


def _amount(match: re.Match[str]) -> Expression:
    minus, sign, number, scale, short, unit = match.group(
        "minus", "sign", "number", "scale", "short", "unit"
    )
    if number == match[0] and number.isdigit():
        day = len(number) < 3 and 0 < int(number) < 32 and _follows_a_month(match)
        return Expression(Kind.ORDINAL, number) if day else _plain(number)
    unit = sign[0] if sign else _UNITS[unit.casefold()] if unit else ""
    value = "-" * bool(minus) + "0" * (number[0] == ".") + number.replace(",", "").replace(" ", "")
    scale = _SHORT_SCALES[short.lower()] if short else scale or ""
    if scale == "thousand":
        value, scale = f"{(Decimal(value) * 1000).normalize():f}", ""
    return Expression(kind_of_amount(unit), value, unit, scale)


def _follows_a_month(match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 11, 0) : match.start()]
    return before.rstrip(". ").rpartition(" ")[2].lower() in _MONTHS


def kind_of_amount(unit: str) -> str:
    if unit in english.CURRENCIES:
        return Kind.MONEY
    return Kind.PERCENT if unit == "%" else Kind.MEASURE if unit else Kind.NUMBER


def _time(match: re.Match[str]) -> Expression:
    hour, minute, minutes, half = match.group("hour", "minute", "minutes", "half")
    value = f"{int(hour)}:{minute or minutes or '00'}"
    return Expression(Kind.TIME, value, f"{half.lower()}m" if half else "")


def _date(match: re.Match[str]) -> Expression | None:
    """The month comes first, unless the first number cannot be one."""
    if match[0] in english.FRACTIONS:
        return Expression(Kind.ABBREVIATION, english.FRACTIONS[match[0]])
    if (
        "exp" in match.string[max(match.start() - 24, 0) : match.start()].lower()
        and len(match[0]) < 6
    ):
        return None  # A card's month and year.
    if "-" in match[0]:
        year, month, day = match[0].split("-")
    else:
        month, day, year = (*match[0].split("/"), "")[:3]
        if int(month) > 12:
            month, day = day, month
    if not (0 < int(month) < 13 and 0 < int(day) < 32):
        return None
    return Expression(Kind.DATE, f"{english.MONTHS[int(month) - 1]} {int(day)} {year}".strip())


def _digits(match: re.Match[str]) -> Expression:
    if _is_range(match[0]):
        return Expression(Kind.RANGE, match[0])
    return Expression(Kind.DIGITS, match[0].translate(_SEPARATORS))


def _code(match: re.Match[str]) -> Expression | None:
    if not any(map(str.isdigit, match[0])):
        return None
    if match[0].isdigit():
        return _plain(match[0])
    return Expression(Kind.CODE, match[0].replace("-", ""))


def _abbreviation(match: re.Match[str]) -> Expression:
    short, text = match[0], match.string
    before, after = (
        text[max(match.start() - 30, 0) : match.start()].split(),
        text[match.end() : match.end() + 2],
    )
    named = bool(before) and not before[-1].islower() and before[-1][-1].isalnum()
    tables = [english.SIGNS, english.BEFORE_A_NUMBER, english.ABBREVIATIONS]
    numbered = any(word[0].isdigit() for word in before[-3:])
    if named and (numbered or not after.strip().isupper()):
        tables.insert(0, english.AFTER_A_NAME)
    words = (table.get(short) or table.get(short.rstrip(".")) for table in tables)
    return Expression(Kind.ABBREVIATION, next(filter(None, words)))


_READERS: dict[str, Callable[[re.Match[str]], Expression | None]] = {
    "address": lambda match: Expression(Kind.ADDRESS, match[0].lower()),
    "date": _date,
    "time": _time,
    "digits": _digits,
    "range": lambda match: Expression(Kind.RANGE, match[0].replace("–", "-")),
    "ordinal": lambda match: Expression(Kind.ORDINAL, match[0][:-2]),
    "decade": lambda match: Expression(Kind.DECADE, match[0].rstrip("'’s")),
    "amount": _amount,
    "code": _code,
    "letters": lambda match: Expression(Kind.LETTERS, re.sub(r"\W", "", match[0])),
    "abbreviation": _abbreviation,
}
