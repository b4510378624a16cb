"""The few settings that describe a population of users."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from mishear.errors import MishearError


@dataclass(frozen=True)
class Habits:
    """How users behave. The defaults follow DSTC2's callers, but `notices` is assumed.

    A tuple lists equally likely counts, of which each user draws one. The rest are chances.
    """

    constraints: tuple[int, ...] = (1, 2, 2, 2, 2, 3)
    """Values that the goal asks an item to have."""
    requests: tuple[int, ...] = (1, 2, 2, 2, 3)
    """Details that they ask about it."""
    patience: tuple[int, ...] = (3, 4, 5, 6, 8, 10)
    """Wrong offers and repetitions that they bear before hanging up."""
    impossible: float = 0.4
    """The first goal matches no item, and must be relaxed."""
    drops: float = 0.1
    """Relaxing drops the constraint, rather than changing its value."""
    alternative: float = 0.15
    """They ask for another item after a good one."""
    volunteers: float = 0.5
    """They add one more constraint to a turn."""
    joins: float = 0.1
    """They add one more request to a turn."""
    silence: float = 0.07
    """A turn holds only noise."""
    corrects: float = 0.45
    """They refuse a wrong value by giving the right one, not by "no" alone."""
    says_no: float = 0.5
    """Such a correction begins with "no"."""
    notices: float = 0.7
    """They object to a wrong value that is confirmed only in passing."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = 1 if name == "constraints" else 0
            if isinstance(getattr(Habits, name), tuple):
                counts = value if isinstance(value, tuple | list) else ()
                if not counts or not all(isinstance(n, int) and n >= least for n in counts):
                    raise MishearError(
                        f"{name} must list whole numbers from {least}, not {value!r}"
                    )
            elif not (isinstance(value, int | float) and 0 <= value <= 1):
                raise MishearError(f"{name} must be a chance from 0 to 1, not {value!r}")


DSTC2_CALLERS = Habits()


def parse_habits(settings: Iterable[str]) -> Habits:
    """From texts such as `silence=0.1` and `patience=2,4`."""
    defaults, chosen = vars(DSTC2_CALLERS), dict[str, Any]()
    for setting in settings:
        name, _, value = setting.partition("=")
        if name not in defaults:
            raise MishearError(f"{name!r} is not a habit: {', '.join(defaults)}")
        try:
            counts = isinstance(defaults[name], tuple)
            chosen[name] = tuple(map(int, value.split(","))) if counts else float(value)
        except ValueError:
            chosen[name] = value  # Habits says what it should have been.
    return Habits(**chosen)
