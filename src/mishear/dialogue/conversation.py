"""Schatzmann's Fig. 2: a manager speaks, a user answers, and the answer is misheard."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from random import Random
from typing import Any

from mishear.dialogue.domain import Domain
from mishear.dialogue.goal import Goal, check_goal, draw_goal
from mishear.dialogue.habits import DSTC2_CALLERS, Habits
from mishear.dialogue.hearing import (
    ErrorSimulator,
    Exchange,
    Turn,
    check_understood,
    hear,
    hear_all,
)
from mishear.dialogue.manager import BeliefManager, Manager
from mishear.dialogue.user import User
from mishear.errors import MishearError

SUCCESS_REWARD = 20
MAX_TURNS = 30

Policy = Callable[[Any, Random], str]  # A manager and random numbers in, one of its actions out.


@dataclass(frozen=True)
class World:
    """All of a dialogue but the policy: a domain, a `Simulator` as `listener`, and users' habits.

    With no listener, every act is heard perfectly.
    """

    domain: Domain
    listener: ErrorSimulator | None = None
    habits: Habits = DSTC2_CALLERS

    def __post_init__(self) -> None:
        check_understood(self.listener, self.domain)

    def start(self, name: str) -> "Conversation":
        """A new dialogue. Its user and its errors are pure functions of its name."""
        return Conversation(self, BeliefManager(self.domain), name)


class Conversation:
    """One dialogue: its `user`, `manager`, `turns` and `reward` so far, and if it is `over`."""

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
        exchange = self._speak(action)
        return self._settle(action, hear(self.world.listener, exchange))

    def run(self, policy: Policy) -> "Conversation":
        """Let `policy(manager, random)` choose each action to the end, and return the dialogue."""
        while not self.over:
            self.step(policy(self.manager, self.random))
        return self

    def _speak(self, action: str) -> Exchange | None:
        """What the system and then the user say. Some actions say nothing, and get no answer."""
        if action not in self.manager.actions:
            raise MishearError(f"{action!r} is not an action: {', '.join(self.manager.actions)}")
        system = self.manager.speak(action)
        if not system:
            return None
        return Exchange(self.name, len(self.turns), system, self.user.respond(system))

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
    """`step` for dialogues of one world. Doing each part of a turn for them all is quicker."""
    exchanges = list(map(Conversation._speak, conversations, actions))
    turns = hear_all(conversations[0].world.listener, exchanges)
    return list(map(Conversation._settle, conversations, actions, turns))


def run_all(conversations: Sequence[Conversation], policy: Policy) -> None:
    """`run` for dialogues of one world, side by side."""
    while conversations := [each for each in conversations if not each.over]:
        step_all(conversations, [policy(each.manager, each.random) for each in conversations])
