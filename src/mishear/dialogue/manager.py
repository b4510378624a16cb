"""The dialogue manager: it tracks a belief, sums it up for a policy, and words its choice."""

from typing import Protocol

from mishear.dialogue.belief import Belief, HeardActs
from mishear.dialogue.domain import DONTCARE, NAME, Domain
from mishear.text.acts import Act, Item, Part

GREETING: Act = (Part("welcomemsg"),)
PARDON: Act = (Part("repeat"),)
FEW = 4


class Manager(Protocol):
    """What a conversation, a learned policy and the environment need of any manager.

    To use your own, subclass `World`, and return `Conversation(self, yours, name)` from `start`.
    """

    actions: tuple[str, ...]

    def features(self) -> list[float]:
        """The state, as numbers from 0 to 1."""

    def allowed(self) -> list[bool]:
        """Which of `actions` make sense now."""

    def speak(self, action: str) -> Act:
        """The system act for one of `actions`."""

    def listen(self, system: Act, hypotheses: HeardActs) -> None:
        """Take in the answer to a system act: its decoded acts, each with its chance."""


class BeliefManager:
    """The built-in manager. Its actions name no slot or value, so one policy serves any domain.

    - `greet` says `welcomemsg()`, and `repeat` says `repeat()`.
    - `request` asks for a slot that would tell the matching items apart.
    - `confirm` checks the least certain constraint.
    - `implicit` does both at once: `request(area)|impl-conf(food=thai)`.
    - `offer` offers a match or says `canthelp`, and `alternative` offers the next match.
    - `answer` gives the requested details.
    - `book`, in a domain with booking, asks for a missing booking slot, or else books.

    A policy may read `belief`, `constraints`, `certainty`, `matches`, `venue`, `venue_matches`,
    `booking` and `last_action`, or the mask `allowed()` and the 21 numbers of `features()`.
    Booking adds its action and two features after the others.
    """

    actions: tuple[str, ...] = (
        "greet", "request", "confirm", "offer", "alternative", "answer", "repeat", "implicit",
    )  # fmt: skip

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        if domain.booking:
            self.actions += ("book",)
        self.belief = Belief(domain)
        self.venue: str | None = None  # The last item offered.
        self.last_action: str | None = None
        self.venue_matches = False
        self.requested = 0.0
        self._sum_up_goal()

    def listen(self, system: Act, hypotheses: HeardActs) -> None:
        if self.belief.update(system, hypotheses):
            self._sum_up_goal()
        self.venue_matches = self.venue in self.matches
        self.requested = max(self.belief.requests.values()) if self.belief.requests else 0.0

    def _sum_up_goal(self) -> None:
        self.best = best = self.belief.best()
        self.booking = {slot: best.pop(slot)[0] for slot in self.domain.booking if slot in best}
        self.constraints = {slot: value for slot, (value, _) in best.items() if value != DONTCARE}
        self.matches = self.domain.matching(self.constraints)
        self.certainty = min([best[slot][1] for slot in self.constraints], default=0.0)

    def features(self) -> list[float]:
        belief, matches, certainty = self.belief, len(self.matches), self.certainty
        requested, alternative = min(self.requested, 1.0), min(belief.alternative, 1.0)
        features: list[float] = [
            1.0,
            min(certainty, 1.0),
            certainty < 0.3,
            certainty < 0.6,
            not self.constraints,
            len(self.constraints) > 1,
            len(self.best) == len(self.domain.slots),
            matches == 0,
            matches > FEW,
            self.venue is not None,
            self.venue_matches,
            requested,
            requested > 0,
            alternative,
            alternative > 0,
            min(belief.understood, 1.0),
            belief.understood == 0,
            self.last_action in ("request", "implicit"),
            self.last_action == "confirm",
            self.last_action == "answer",
            self.last_action == "repeat",
        ]
        if self.domain.booking:
            features += [bool(self.booking), self.last_action == "book"]
        return features

    def allowed(self) -> list[bool]:
        begun = self.last_action is not None
        allowed = [
            not begun,
            begun,
            bool(self.constraints),
            bool(self.best),
            self.venue_matches,
            self.venue is not None and self.requested > 0,
            begun,
            bool(self.constraints) and len(self.best) < len(self.domain.slots),
        ]
        if self.domain.booking:
            allowed.append(self.venue_matches)
        return allowed

    def speak(self, action: str) -> Act:
        """The system act for an action. One that makes no sense now becomes `repeat()`."""
        self.last_action = action
        match action:
            case "greet":
                return GREETING
            case "request":
                return (Part("request", (Item(self.open_slot() or self._doubtful_slot()),)),)
            case "confirm" if self.constraints:
                return (Part("expl-conf", (self._doubtful_item(),)),)
            case "implicit" if self.constraints and (unheard := self._unheard_slots()):
                question = Part("request", (Item(self.open_slot() or unheard[0]),))
                return question, Part("impl-conf", (self._doubtful_item(),))
            case "book" if self.venue_matches:
                if missing := [slot for slot in self.domain.booking if slot not in self.booking]:
                    return (Part("request", (Item(missing[0]),)),)
                details = (Item(*pair) for pair in self.booking.items())
                return (Part("book", (Item(NAME, self.venue), *details)),)
            case "offer" if not self.matches:
                return (Part("canthelp", tuple(Item(*pair) for pair in self.constraints.items())),)
            case "offer":
                if not self.venue_matches:
                    self.venue = self.matches[0]
                return self._describe([*self.constraints])
            case "alternative" if self.venue and self.venue_matches:
                self.venue = self.matches[(self.matches.index(self.venue) + 1) % len(self.matches)]
                offer = self._describe([*self.constraints])
                return offer if len(self.matches) > 1 else (*offer, Part("nomore"))
            case "answer" if self.venue and self.requested:
                requests = self.belief.requests.items()
                return self._describe([s for s, chance in requests if chance >= self.requested / 2])
        return PARDON

    def open_slot(self) -> str | None:
        """The first slot not heard of yet that would tell the matching items apart."""
        items, matches = self.domain.items, self.matches
        for slot in self._unheard_slots():
            if any(items[name].get(slot) != items[matches[0]].get(slot) for name in matches):
                return slot
        return None

    def _unheard_slots(self) -> list[str]:
        return [slot for slot in self.domain.slots if slot not in self.best]

    def _doubtful_item(self) -> Item:
        slot = self._doubtful_slot()
        return Item(slot, self.constraints[slot])

    def _doubtful_slot(self) -> str:
        if not self.constraints:
            return next(iter(self.domain.slots))
        return min(self.constraints, key=lambda slot: self.best[slot][1])

    def _describe(self, slots: list[str]) -> Act:
        item = self.domain.items[self.venue or ""]
        offer = Part("offer", (Item(NAME, self.venue),))
        facts = tuple(Item(slot, item[slot]) for slot in slots if slot in item)
        return (offer, Part("inform", facts)) if facts else (offer,)
