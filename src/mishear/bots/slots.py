"""Compare slots by what their values mean."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

from mishear.bots.answers import Slots
from mishear.text.values import normalise_values, same_value

SlotOutcome = Literal["right", "wrong_value", "no_value", "invented"]

_AMOUNT = re.compile(r"(-?[\d.]+)\D*")


@lru_cache(maxsize=1 << 16)
def same_meaning(first: str, second: str, language: str) -> bool:
    if not any(map(str.isalnum, first + second)):
        return first == second
    return same_value(first, second, language) or same_value(second, first, language)


def fits_label(label: str, value: str, language: str) -> bool:
    """A bot may answer with a bare number where the label has a unit, as 50 for `$50`."""
    amount = _AMOUNT.fullmatch(normalise_values(label, language))
    return same_meaning(label, value, language) or (
        amount is not None and amount[1] == normalise_values(value, language)
    )


def compare_slots(
    expected: Slots, given: Slots, language: str, same: Callable[..., bool] = same_meaning
) -> dict[str, SlotOutcome]:
    """The order of a slot's values does not matter. Only some of them counts as no value."""
    outcomes: dict[str, SlotOutcome] = {name: "invented" for name in given if name not in expected}
    for name, values in expected.items():
        missing = list(values)
        for value in given.get(name, ()):
            match = next((it for it in missing if it == value or same(it, value, language)), None)
            if match is None:
                outcomes[name] = "wrong_value"
                break
            missing.remove(match)
        else:
            outcomes[name] = "no_value" if missing else "right"
    return outcomes
