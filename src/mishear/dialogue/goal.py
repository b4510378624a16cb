"""What a user wants from a dialogue."""

from dataclasses import dataclass, field
from random import Random

from mishear.dialogue.domain import DONTCARE, Domain
from mishear.dialogue.habits import Habits
from mishear.errors import MishearError
from mishear.text.acts import Item

_TRIES_FOR_AN_IMPOSSIBLE_GOAL = 10


@dataclass
class Goal:
    """What a user wants: an item that meets `constraints`, and its values of `requests`."""

    constraints: dict[str, str]
    requests: list[str] = field(default_factory=list)
    relaxation: Item | None = None
    """What a constraint becomes once it is known to be impossible."""
    wants_alternative: bool = False
    booking: dict[str, str] = field(default_factory=dict)


def draw_goal(domain: Domain, habits: Habits, random: Random) -> Goal:
    """A goal that some item meets, if need be after its relaxation."""
    item = domain.items[random.choice(domain.names)]
    slots = [slot for slot in item if slot in domain.slots]
    slots = random.sample(slots, min(random.choice(habits.constraints), len(slots)))
    others = [slot for slot in item if slot not in slots and slot in domain.requestable]
    goal = Goal(
        constraints={slot: item[slot] for slot in slots},
        requests=random.sample(others, min(random.choice(habits.requests), len(others))),
        wants_alternative=random.random() < habits.alternative,
        booking={slot: random.choice(values) for slot, values in domain.booking.items()},
    )
    if random.random() < habits.impossible:
        sizes = [len(domain.slots[slot]) for slot in slots]
        for slot in random.choices(slots, sizes, k=_TRIES_FOR_AN_IMPOSSIBLE_GOAL):
            impossible = goal.constraints | {slot: random.choice(domain.slots[slot])}
            if not domain.matching(impossible):
                drops = len(slots) > 1 and random.random() < habits.drops
                goal.constraints = impossible
                goal.relaxation = Item(slot, DONTCARE if drops else item[slot])
                break
    return goal


def check_goal(goal: Goal, domain: Domain) -> None:
    """Refuse a goal that is not in the domain's terms. It need not be one that an item meets."""
    if not goal.constraints:
        raise MishearError("a goal needs at least one constraint")
    for wanted, slots in ((goal.constraints, domain.slots), (goal.booking, domain.booking)):
        for slot, value in wanted.items():
            if value not in slots.get(slot, ()):
                raise MishearError(f"the goal's {slot}={value!r} is not a choice in this domain")
    if goal.booking and len(goal.booking) < len(domain.booking):
        raise MishearError(f"a goal's booking needs all of {', '.join(domain.booking)}")
    if goal.relaxation and goal.relaxation[0] not in goal.constraints:
        raise MishearError("a goal can relax only one of its constraints")
    for slot in goal.requests:
        if not domain.values_in_use(slot):
            raise MishearError(f"the goal requests {slot!r}, which no item has")
