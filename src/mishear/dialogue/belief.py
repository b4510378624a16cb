"""A probability distribution over the user's goal, updated from each n-best list."""

from functools import lru_cache
from typing import NamedTuple

from mishear.dialogue.domain import ASKED_SLOT, Domain
from mishear.text.acts import Act, Item

HeardActs = list[tuple[Act, float]]  # Decoded acts, best first, with chances that sum to <= 1.
PLAUSIBLE = 0.1
_TACIT = 0.5  # To let an implicit confirmation pass counts this much of a "yes".


class Belief:
    """`values[slot][value]` is the chance that the user wants that value; slots are independent.

    As in the Hidden Information State system, only values that were heard are told apart: the
    rest of a slot's probability stands for all the others. With the chance that a hypothesis is
    right, the goal is what it says; otherwise the goal is as before. So repeating a value raises
    it, and a change of mind displaces it.

    `requests`, `alternative` and `understood` are chances about the latest turn alone.
    """

    def __init__(self, domain: Domain) -> None:
        self.values: dict[str, dict[str, float]] = {}
        self.requests: dict[str, float] = {}
        self.alternative = 0.0
        self.understood = 0.0
        self._slots = domain.slots.keys() | domain.booking

    def update(self, system: Act, hypotheses: HeardActs) -> bool:
        """Take in the answer to a system act. Say whether it bore on the goal."""
        self.requests, self.alternative, self.understood = {}, 0.0, 0.0
        stated: dict[str, dict[str, float]] = {}
        denied: dict[Item, float] = {}
        for act, chance in hypotheses:
            understood, alternative, statements, denials, requests = _interpret(system, act)
            self.understood += chance * understood
            self.alternative += chance * alternative
            for slot in requests:
                self.requests[slot] = self.requests.get(slot, 0.0) + chance
            for item in denials:
                denied[item] = denied.get(item, 0.0) + chance
            for slot, value, strength in statements:
                if slot in self._slots:
                    evidence = stated.setdefault(slot, {})
                    evidence[value] = evidence.get(value, 0.0) + strength * chance

        for (slot, refused), chance in denied.items():
            if refused and refused in self.values.get(slot, ()):
                self.values[slot][refused] *= max(0.0, 1 - chance)
        for slot, evidence in stated.items():
            unchanged = max(0.0, 1 - sum(evidence.values()))
            for value, chance in self.values.get(slot, {}).items():
                evidence[value] = evidence.get(value, 0.0) + unchanged * chance
            self.values[slot] = evidence
        return bool(stated or denied)

    def best(self) -> dict[str, tuple[str, float]]:
        """The likeliest value and its chance, for each slot where one is plausible."""
        best = {}
        for slot, chances in self.values.items():
            value = max(chances, key=chances.__getitem__)
            if chances[value] >= PLAUSIBLE:
                best[slot] = value, chances[value]
        return best


class _Meaning(NamedTuple):
    understood: bool
    alternative: bool
    statements: tuple[tuple[str, str, float], ...]
    denials: tuple[Item, ...]
    requests: tuple[str, ...]


@lru_cache(maxsize=1 << 14)
def _interpret(system: Act, act: Act) -> _Meaning:
    """What an act says, once yes, no and "any" are tied to the question that they answer."""
    prompt = system[0]
    explicit = prompt.items if prompt.type == "expl-conf" else ()
    implicit = system[-1].items if system[-1].type == "impl-conf" else ()
    asked = prompt.items if prompt.type == "request" else explicit
    stated: dict[str, str | None] = {}
    denials: list[Item] = []
    requests: list[str] = []
    for kind, items, _ in act:
        if kind == "inform":
            stated |= {asked[0].slot if asked and s == ASKED_SLOT else s: v for s, v in items}
        elif kind == "affirm":
            stated = dict(explicit) | stated
        elif kind in ("negate", "deny"):
            denials += items or explicit or implicit
        elif kind == "request":
            requests += (item.slot for item in items)
    statements = [(slot, value, 1.0) for slot, value in stated.items() if value]
    if statements and not denials:
        statements += [(s, value, _TACIT) for s, value in implicit if value and s not in stated]
    return _Meaning(
        act[0].type != "null",
        act[-1].type == "reqalts",
        tuple(statements),
        tuple(denials),
        tuple(dict.fromkeys(requests)),
    )
