"""An agenda-based user: a goal, and a stack of the things still to say."""

from random import Random

from mishear.dialogue.domain import ASKED_SLOT, DONTCARE, NAME, Domain
from mishear.dialogue.goal import Goal
from mishear.dialogue.habits import Habits
from mishear.text.acts import Act, Item, Part

SILENCE: Act = (Part("null"),)
FAREWELL: Act = (Part("thankyou"), Part("bye"))
HANG_UP: Act = (Part("bye"),)
NO = Part("negate")


class User:
    """Answers each system act by pushing onto its agenda, then saying what is on top.

    The agenda holds constraints to state above requests to make. Constraints leave it when said
    and come back when misunderstood; requests stay until they are answered. A booking comes last.
    """

    def __init__(self, domain: Domain, goal: Goal, habits: Habits, random: Random) -> None:
        self.goal = goal
        self.agenda = [*map(Item, goal.requests), *(Item(*c) for c in goal.constraints.items())]
        self.patience = random.choice(habits.patience)
        self.venue: str | None = None  # The last item offered, if it met the goal.
        self.booked = False
        self.gone = False
        self._told: dict[str, str | None] = {}  # The answers to requests about the venue.
        self._domain, self._habits, self._random = domain, habits, random
        self._passed_over: str | None = None
        self._said: set[Item | str] = set()
        self._last = SILENCE

    @property
    def satisfied(self) -> bool:
        """Whether they have a right item, right answers about it, and any booking they wanted."""
        if self.venue is None or (self.goal.booking and not self.booked):
            return False
        item = self._domain.items[self.venue]
        return all(self._told.get(slot) == item.get(slot) for slot in self.goal.requests)

    def respond(self, system: Act) -> Act:
        objection = None
        for part in system:
            if part.type != "impl-conf":
                self._take_in(part)
            elif not self._agrees(part.items) and self._chance(self._habits.notices):
                objection = part
        if self._chance(self._habits.silence):
            return SILENCE
        self._last = self._object(objection.items) if objection else self._reply(system[0])
        if self._repeats(self._last):
            self.patience -= 1
        if self.patience < 0:
            self._last = HANG_UP
        self.gone = self._last[-1].type == "bye"
        return self._last

    def _take_in(self, part: Part) -> None:
        match part.type:
            case "request":
                for item in part.items:
                    self._push(item.slot)
            case "expl-conf":
                self._correct(part.items)
            case "book":
                booking = self.goal.booking | {NAME: self.venue}
                self.booked = bool(self.venue) and dict(part.items) == booking
            case "canthelp" if not self._correct(part.items):
                self._relax()
            case "offer":
                self._consider(dict(part.items).get(NAME))
            case "nomore" if self.venue:
                self.goal.wants_alternative = False
            case "inform" if self.venue and not self.goal.wants_alternative:
                self._told.update(part.items)
                self.agenda = [i for i in self.agenda if i.value or i.slot not in self._told]

    def _reply(self, prompt: Part) -> Act:
        if prompt.type == "repeat" and self._last != SILENCE:
            return self._last
        if prompt.type == "request" and prompt.items:
            answer = self.agenda.pop()
            indifferent = answer.value == DONTCARE
            return (Part("inform", (Item(ASKED_SLOT, DONTCARE) if indifferent else answer,)),)
        if prompt.type == "expl-conf" and not self._agrees(prompt.items):
            return self._object(prompt.items) if self._chance(self._habits.corrects) else (NO,)
        if prompt.type in ("expl-conf", "relax"):
            return (Part("affirm"),)
        if prompt.type == "book" and self.venue and self.goal.booking:
            details = tuple(item for item in prompt.items if item.slot != NAME)
            if not self._agrees(details):
                return self._object(details)
        if prompt.type == "canthelp" and self._chance(self._habits.volunteers):
            return (Part("reqalts"), self._inform())
        if self.venue is None or self._has_constraint_on_top():
            return (self._inform(),)
        if self.goal.wants_alternative:
            return (Part("reqalts"),)
        if self.agenda:
            return (self._request(),)
        return (self._inform(),) if self.goal.booking and not self.booked else FAREWELL

    def _object(self, items: tuple[Item, ...]) -> Act:
        """Give the right values: "no, thai", or only "thai"."""
        self._correct(items)
        correction = self._inform()
        return (NO, correction) if self._chance(self._habits.says_no) else (correction,)

    def _inform(self) -> Part:
        if not self._has_constraint_on_top():
            slots = [*((self.venue and self.goal.booking) or self.goal.constraints)]
            for slot in self._random.sample(slots, len(slots)):
                self._push(slot)
        items = [self.agenda.pop()]
        while self._has_constraint_on_top() and self._chance(self._habits.volunteers):
            items.append(self.agenda.pop())
        return Part("inform", tuple(items))

    def _request(self) -> Part:
        count = 1
        while count < len(self.agenda) and self._chance(self._habits.joins):
            count += 1
        return Part("request", tuple(self.agenda[-count:]))

    def _consider(self, name: str | None) -> None:
        """Accept an offer that meets the goal, or restate the constraints that it breaks."""
        item = self._domain.items.get(name or "", {})
        broken = [slot for slot, value in self.goal.constraints.items() if item.get(slot) != value]
        if broken:
            self.venue = None
            self.patience -= 1
            for slot in broken:
                self._push(slot)
            return
        if name != self.venue:
            self._told, self.booked = {}, False
            self.agenda = [Item(slot) for slot in self.goal.requests if slot in item]
        else:
            self.agenda = [pending for pending in self.agenda if pending.value is None]
        self.venue = name
        self._passed_over = self._passed_over or name
        if name != self._passed_over:
            self.goal.wants_alternative = False

    def _agrees(self, items: tuple[Item, ...]) -> bool:
        return all(value == self._wanted(slot) for slot, value in items)

    def _correct(self, items: tuple[Item, ...]) -> bool:
        """Push the true value of each item that is wrong. Say whether there was one."""
        wrong = [slot for slot, value in items if value != self._wanted(slot)]
        for slot in wrong:
            self._push(slot)
        return bool(wrong)

    def _relax(self) -> None:
        if self.goal.relaxation:
            slot, value = self.goal.relaxation
            self.goal.relaxation = None
            del self.goal.constraints[slot]
            if value and value != DONTCARE:
                self.goal.constraints[slot] = value
            self._push(slot)

    def _push(self, slot: str) -> None:
        """Put what the user wants of a slot on top, in place of any earlier statement of it."""
        self.agenda = [item for item in self.agenda if item.slot != slot or item.value is None]
        self.agenda.append(Item(slot, self._wanted(slot)))

    def _repeats(self, act: Act) -> bool:
        """Whether the act says something again. Yes, no and "any" answer new questions."""
        last = act[-1]
        content: set[Item | str] = {item for item in last.items if item.slot != ASKED_SLOT}
        if last.type == "reqalts":
            content.add(last.type)
        again = not content.isdisjoint(self._said)
        self._said |= content
        return again

    def _wanted(self, slot: str) -> str:
        return self.goal.constraints.get(slot) or self.goal.booking.get(slot, DONTCARE)

    def _has_constraint_on_top(self) -> bool:
        return bool(self.agenda) and self.agenda[-1].value is not None

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability
