"""Schatzmann's Fig. 2: a manager speaks, a user answers, and the answer is misheard."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, Protocol

from mishear.dialogue.belief import HeardActs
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


class ErrorSimulator(Protocol):
    """The part of a `Simulator` that dialogues use."""

    def hear_act(self, act: str, *, id: str, dialogue: str, turn: int, system_act: str) -> Any:
        """Something with an `nbest` of entries that hold `heard_act` and `confidence`."""

    def probability(self, confidence: float) -> float | None: ...


class Turn(NamedTuple):
    system_act: Act
    act: Act
    heard: Any  # The listener's answer, or None if there is no noise.
    hypotheses: HeardActs


@dataclass(frozen=True)
class World:
    """Everything but the policy. With no listener, every act is heard perfectly."""

    domain: Domain
    listener: ErrorSimulator | None = None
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
        self.actions: list[str] = []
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
        return self._settle(action, self._hear(*self._speak(action)))

    def run(self, policy: Policy) -> "Conversation":
        while not self.over:
            self.step(policy(self.manager, self.random))
        return self

    def _speak(self, action: str) -> tuple[Act, Act]:
        """What the system and then the user say. Some actions say nothing, and get no answer."""
        if action not in self.manager.actions:
            raise MishearError(f"{action!r} is not an action: {', '.join(self.manager.actions)}")
        system = self.manager.speak(action)
        return system, system and self.user.respond(system)

    def _hear(self, system: Act, act: Act) -> Turn | None:
        listener, name, turn = self.world.listener, self.name, len(self.turns)
        if not system:
            return None
        if listener is None:
            return Turn(system, act, None, [(act, 1.0)])
        heard = listener.hear_act(
            act_text(act),
            id=f"{name}/{turn}",
            dialogue=name,
            turn=turn,
            system_act=act_text(system),
        )
        return Turn(system, act, heard, weigh(heard.nbest, listener.probability))

    def _settle(self, action: str, turn: Turn | None) -> float:
        if turn:
            self.turns.append(turn)
            self.manager.listen(turn.system_act, turn.hypotheses)
        self.actions.append(action)
        reward, self.over = self._judge(turn)
        self.reward += reward
        return reward

    def _judge(self, turn: Turn | None) -> tuple[float, bool]:
        """The latest action's reward, and whether it ended the dialogue."""
        over = self.user.gone or len(self.actions) >= MAX_TURNS
        return SUCCESS_REWARD * (over and self.success) - 1.0, over


def step_all(conversations: Sequence[Conversation], actions: Sequence[str]) -> list[float]:
    """`step` for each. Doing one part of a turn for all keeps it in the processor's cache."""
    said = list(map(Conversation._speak, conversations, actions))
    turns = [each._hear(*acts) for each, acts in zip(conversations, said, strict=True)]
    return list(map(Conversation._settle, conversations, actions, turns))


def weigh(nbest: Sequence[Entry], probability: Callable[[float], float | None]) -> HeardActs:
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
