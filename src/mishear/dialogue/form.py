"""Pietquin's section 4: a manager that fills in a form to query a database, and its cost."""

from dataclasses import dataclass
from statistics import fmean

from mishear.dialogue.belief import HeardActs
from mishear.dialogue.conversation import MAX_TURNS, Conversation, World
from mishear.dialogue.domain import Domain
from mishear.dialogue.hearing import Turn
from mishear.dialogue.manager import FEW, GREETING, PARDON
from mishear.text.acts import Act, Item, Part

# Eq. 10's weights, with that of a turn as the unit. The paper does not give them.
COMPLETION_WEIGHT = 5.0
CONFIDENCE_WEIGHT = 0.5


class FormManager:
    """It keeps only the top hypothesis: a value for each slot, and whether it was confident.

    The actions have the paper's names. `dbQ` and `close` say nothing to the user. After a query
    that finds nothing, the only way on is `rel`, which gives up one constraint for good.
    """

    def __init__(self, domain: Domain, high_confidence: float = 0.5) -> None:
        self.domain, self.high_confidence = domain, high_confidence
        self.actions = (
            *("greet", "openQ", "allC", "rel", "dbQ", "close"),
            *(f"{kind} {slot}" for kind in ("consQ", "expC") for slot in domain.slots),
        )
        self.form: dict[str, str] = {}
        self.relaxed: set[str] = set()
        self.doubted: set[str] = set()
        self.results: list[str] | None = None  # Of a query with the form as it stands.
        self.confidence = 0.0
        self._begun = False
        self._confirmed = False

    def features(self) -> list[float]:
        slots, results, settled = self.domain.slots, self.results, self.form.keys() | self.relaxed
        return [
            1.0,
            *[slot in settled for slot in slots],
            *[slot in self.doubted for slot in slots],
            results == [],
            results is not None and 0 < len(results) <= FEW,
            results is not None and len(results) > FEW,
            bool(self.doubted),
            *[len(settled) >= count for count in range(2, len(slots) + 1)],
        ]

    def allowed(self) -> list[bool]:
        if self.results == []:
            return [action == "rel" for action in self.actions]
        slots, begun, settled = self.domain.slots, self._begun, self.form.keys() | self.relaxed
        return [
            not begun,
            begun and len(settled) < len(slots),
            bool(self.form) and not self._confirmed,
            False,
            begun and self.results is None,
            self.results is not None,
            *[begun and slot not in settled for slot in slots],
            *[slot in self.doubted for slot in slots],
        ]

    def speak(self, action: str) -> Act:
        self._begun = True
        kind, _, slot = action.partition(" ")
        everything = tuple(Item(*pair) for pair in self.form.items())
        match kind:
            case "greet":
                return GREETING
            case "openQ":
                return (Part("reqmore"),)
            case "consQ":
                return (Part("request", (Item(slot),)),)
            case "expC" if slot in self.form:
                return (Part("expl-conf", (Item(slot, self.form[slot]),)),)
            case "allC" if everything:
                return (Part("expl-conf", everything),)
            case "rel" if everything:
                doubted = [item for item in everything if item.slot in self.doubted]
                return (Part("relax", ((doubted or everything)[-1],)),)
            case "dbQ":
                self.results = self.domain.matching(self.form)
                return ()
            case "close":
                return ()
        return PARDON

    def listen(self, system: Act, hypotheses: HeardActs) -> None:
        act, self.confidence = hypotheses[0]
        checked = [item.slot for item in system[0].items] if system[0].type == "expl-conf" else []
        for part in act:
            if part.type == "affirm" and system[0].type == "relax":
                self.relaxed.add(system[0].items[0].slot)
                self._forget([system[0].items[0].slot])
            elif part.type == "affirm" and checked:
                self.doubted.difference_update(checked)
                self._confirmed = len(checked) == len(self.form)
            elif part.type == "negate" and len(checked) == 1:
                self._forget(checked)
            elif part.type == "negate" and len(act) == 1:
                self.doubted.update(checked)
            elif part.type == "inform":
                for slot, value in part.items:
                    if value in self.domain.slots.get(slot, ()) and slot not in self.relaxed:
                        self._fill(slot, value or "")

    def _fill(self, slot: str, value: str) -> None:
        if self.form.get(slot) != value:
            self._forget([slot])
            self.form[slot] = value
            self.doubted.add(slot)
        if self.confidence >= self.high_confidence:
            self.doubted.discard(slot)

    def _forget(self, slots: list[str]) -> None:
        for slot in slots:
            self.form.pop(slot, None)
            self.doubted.discard(slot)
            self.results, self._confirmed = None, False


class FormConversation(Conversation):
    """The manager ends the call. Every action is a turn, and its reward is minus Eq. 10's cost."""

    manager: FormManager

    def __init__(self, world: "FormWorld", name: str) -> None:
        super().__init__(world, FormManager(world.domain, world.high_confidence), name)

    @property
    def completion(self) -> float:
        """The mean number of values that the retrieved records share with the user's goal."""
        wanted, items = self.user.goal.constraints.items(), self.manager.domain.items
        shared = [len(wanted & items[name].items()) for name in self.manager.results or ()]
        return fmean(shared or [0])

    def _judge(self, turn: Turn | None) -> tuple[float, bool]:
        if self.actions[-1] == "close" or self.user.gone or len(self.actions) >= MAX_TURNS:
            return COMPLETION_WEIGHT * self.completion, True
        return (CONFIDENCE_WEIGHT * self.manager.confidence if turn else 0.0) - 1, False


@dataclass(frozen=True)
class FormWorld(World):
    """Pietquin's task: a manager fills in a form to query a database, at the cost of his Eq. 10."""

    high_confidence: float = 0.5

    def start(self, name: str) -> FormConversation:
        return FormConversation(self, name)
