"""What a dialogue is about: slots with their values, and a table of items to find."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from random import Random

from mishear.errors import MishearError
from mishear.semantics.ontology import Ontology
from mishear.text.acts import parse_act

NAME = "name"
DONTCARE = "dontcare"
ASKED_SLOT = "this"  # As in inform(this=dontcare).
INVENTED_ITEMS = 100

Row = dict[str, str]


class Domain:
    """An ontology and its items. Each item has a name, and lacks the slots that do not apply.

    `slots` are what a user can constrain: the slots with values that some item has. `booking`
    names the ontology's slots that a user gives to book an item, such as a day. `requestable`
    names those that a user may ask about: by default, all.
    """

    def __init__(
        self,
        ontology: Ontology,
        items: Iterable[Mapping[str, str | None]],
        booking: Sequence[str] = (),
        requestable: Sequence[str] | None = None,
    ) -> None:
        self.requestable = set(ontology if requestable is None else requestable)
        for slot in booking:
            if not ontology.get(slot):
                raise MishearError(f"the booking slot {slot!r} has no values in the ontology")
        self.booking = {slot: ontology[slot] for slot in booking}
        ontology = {slot: values for slot, values in ontology.items() if slot not in booking}
        self.items: dict[str, Row] = {}
        having: dict[tuple[str, str], set[str]] = defaultdict(set)
        for number, item in enumerate(items, 1):
            name = item.get(NAME)
            if not name:
                raise MishearError(f"item {number} has no {NAME!r}")
            if name in self.items:
                raise MishearError(f"item {number} repeats the name {name!r}")
            row = {slot: value for slot in ontology if slot != NAME and (value := item.get(slot))}
            if not any(ontology[slot] for slot in row):
                wanted = ", ".join(slot for slot in ontology if slot != NAME and ontology[slot])
                raise MishearError(f"item {number} has none of the ontology's slots: {wanted}")
            self.items[name] = row
            for pair in row.items():
                having[pair].add(name)
        if not self.items:
            raise MishearError("there are no items")

        found: dict[str, list[str]] = defaultdict(list)
        for slot, value in having:
            found[slot].append(value)
        self.slots = {
            slot: list(dict.fromkeys(values + found[slot]))
            for slot, values in ontology.items()
            if values and slot in found
        }
        self.names = sorted(self.items)
        self._having = dict(having)

    def matching(self, constraints: Mapping[str, str]) -> list[str]:
        """The names of the items that meet every constraint, in alphabetical order."""
        sets = [self._having.get(pair, set()) for pair in constraints.items()]
        return sorted(set.intersection(*sets)) if sets else self.names

    def values_in_use(self, slot: str) -> list[str]:
        """Each item's value of a slot, or all the values of a booking slot."""
        return self.booking.get(slot) or [row[slot] for row in self.items.values() if slot in row]


def invent_domain(ontology: Ontology, **roles: Sequence[str]) -> Domain:
    """A domain for an ontology with no table. A value listed twice is twice as likely."""
    if not any(values for slot, values in ontology.items() if slot != NAME):
        raise MishearError("a dialogue needs a slot with values, as in inform(food=thai)")
    random = Random(0)
    items = [
        {slot: random.choice(values or [f"{slot} {number}"]) for slot, values in ontology.items()}
        | {NAME: f"item {number}"}
        for number in range(1, INVENTED_ITEMS + 1)
    ]
    return Domain(ontology, items, **roles)


def domain_from_acts(acts: Sequence[str]) -> Domain:
    """Invent a domain from what users said: values as often as informed, and requested slots."""
    ontology: Ontology = defaultdict(list)
    requested = []
    for act in sorted(acts):
        for part in parse_act(act):
            for slot, value in part.items:
                if part.type == "request":
                    ontology.setdefault(slot, [])
                    requested.append(slot)
                elif part.type == "inform" and value and value != DONTCARE and slot != ASKED_SLOT:
                    ontology[slot].append(value)
    return invent_domain(dict(ontology), requestable=requested)
