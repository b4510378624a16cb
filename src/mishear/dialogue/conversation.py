"""Schatzmann's Fig. 2: a manager speaks, a user answers, and the answer is misheard."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, Protocol

from mishear.dialogue.belief import Hypotheses
from mishear.dialogue.domain import Domain
from mishear.dialogue.goal import Goal, check_goal, draw_goal
from mishear.dialogue.habits import DSTC2_CALLERS, Habits
from mishear.dialogue.manager import BeliefManager, Manager
from mishear.dialogue.user import User
from mishear.errors import MishearError
from mishear.semantics.acts import Act, Item, format_act, format_item, parse_act
from mishear.semantics.decoder.learned import LearnedDecoder
from mishear.simulation.heard import Entry

SUCCESS_REWARD = 20
MAX_TURNS = 30

Policy = Callable[[Any, Random], str]  # A manager and random numbers in, one of its actions out.

act_text = lru_cache(maxsize=1 << 14)(format_act)


class Listener(Protocol):
    """The part of a `Simulator` that dialogues use."""

    def hear_act(self, act: str, *, id: str, dialogue: str, turn: int, system_act: str) -> Any:
        """Something with an `nbest` of entries that hold `heard_act` and `confidence`."""

    def probability(self, confidence: float) -> float | None: ...


class Turn(NamedTuple):
    system_act: Act
    act: Act
    heard: Any  # The listener's answer, or None if there is no noise.
    hypotheses: Hypotheses


@dataclass(frozen=True)
class World:
    """Everything but the policy. With no listener, every act is heard perfectly."""

    domain: Domain
    listener: Listener | None = None
    habits: Habits = DSTC2_CALLERS

    def __post_init__(self) -> None:
        decoder = getattr(self.listener, "decoder", None)
        if isinstance(decoder, LearnedDecoder):
            _check_understood(self.domain, decoder.values)

    def start(self, name: str) -> "Conversation":
        """A new dialogue. Its user and its errors are pure functions of its name."""
        return Conversation(self, BeliefManager(self.domain), name)


class Conversation:
    """One dialogue, a turn at a time."""

    def __init__(self, world: World, manager: Manager, name: str) -> None:
        random = Random(name)
        self.name, self.world, self.manager = name, world, manager
        self.random = Random(random.getrandbits(64))  # The policy's own.
        goal = draw_goal(world.domain, world.habits, random)
        self.user = User(world.domain, goal, world.habits, random)
        self.turns: list[Turn] = []
        self.reward = 0.0
        self.over = False

    @property
    def success(self) -> bool:
        """Whether the last item offered meets the goal, requests and booking included."""
        return self.user.satisfied

    def set_goal(self, goal: Goal) -> None:
        """Before the first turn, give the user this goal in place of the one that was drawn."""
        check_goal(goal, self.world.domain)
        self.user = User(self.world.domain, deepcopy(goal), self.world.habits, Random(self.name))

    def step(self, action: str) -> float:
        """Take one of the manager's actions, and return its reward."""
        if action not in self.manager.actions:
            raise MishearError(f"{action!r} is not an action: {', '.join(self.manager.actions)}")
        reward = self._play(action)
        self.reward += reward
        return reward

    def run(self, policy: Policy) -> "Conversation":
        while not self.over:
            self.step(policy(self.manager, self.random))
        return self

    def _play(self, action: str) -> float:
        self._exchange(self.manager.speak(action))
        self.over = self.user.gone or len(self.turns) >= MAX_TURNS
        return SUCCESS_REWARD * (self.over and self.success) - 1.0

    def _exchange(self, system: Act) -> None:
        act = self.user.respond(system)
        heard, hypotheses = self._hear(system, act)
        self.turns.append(Turn(system, act, heard, hypotheses))
        self.manager.listen(system, hypotheses)

    def _hear(self, system: Act, act: Act) -> tuple[Any, Hypotheses]:
        listener = self.world.listener
        if listener is None:
            return None, [(act, 1.0)]
        turn = len(self.turns)
        heard = listener.hear_act(
            act_text(act),
            id=f"{self.name}/{turn}",
            dialogue=self.name,
            turn=turn,
            system_act=act_text(system),
        )
        return heard, weigh(heard.nbest, listener.probability)


def weigh(nbest: Sequence[Entry], probability: Callable[[float], float | None]) -> Hypotheses:
    """Each distinct act with its chance. A list with no scores is weighted by 1 / rank squared."""
    if "heard_act" not in nbest[0]:
        raise MishearError("dialogues need a decoder: learn from logs with acts, or name your own")
    chances: dict[str, float] = {}
    for rank, entry in enumerate(nbest, 1):
        act, score = entry["heard_act"], entry["confidence"]
        chance = rank**-2.0 if score is None else probability(score) or 0.0
        chances[act] = chances.get(act, 0.0) + chance
    total = max(1.0, sum(chances.values()))
    return [(parse_act(act), chance / total) for act, chance in chances.items()]


def _check_understood(domain: Domain, known: set[str]) -> None:
    """A decoder of another domain would fail every dialogue, whatever the policy."""
    for slot in (*domain.slots, *domain.booking):
        values = domain.values_in_use(slot)
        unknown = [value for value in values if format_item(Item(slot, value)) not in known]
        if 2 * len(unknown) > len(values):
            raise MishearError(
                f"the model is from another domain: it does not know most values of {slot}, such "
                f"as {unknown[0]!r}. Give the model's own ontology, or learn with this --ontology"
            )
