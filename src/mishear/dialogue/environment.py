"""Dialogues as a Gymnasium environment, registered on import as `mishear/Dialogue-v0`."""

from copy import deepcopy
from typing import Any

import numpy as np

from mishear.dialogue.conversation import Conversation, World
from mishear.dialogue.goal import Goal
from mishear.dialogue.hearing import Turn, act_text
from mishear.errors import MishearError, needs_extra

with needs_extra("gym"):
    import gymnasium

__all__ = ["DialogueEnv"]


class DialogueEnv(gymnasium.Env):
    """A world as an environment. An observation is `features()`, and action `i` is `actions[i]`.

    `info` always holds `action_mask`. It has the `goal` at the start, and `is_success` at the end.
    After a turn it has `system_act` and `act` as text, `system_parts` and `user_parts` as
    structures, and `hypotheses`: the parts of each act that was heard, with its chance.

    The turn limit terminates an episode, and never truncates it. Each environment of
    `gymnasium.make_vec` has its own users and errors.
    """

    metadata = {"render_modes": ["human", "ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(self, world: World, render_mode: str | None = None) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise MishearError(f"render_mode is human or ansi, not {render_mode!r}")
        self.world, self.render_mode = world, render_mode
        self.conversation: Conversation | None = None
        manager = world.start("").manager
        self.actions = manager.actions
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))
        self.observation_space = gymnasium.spaces.Box(0.0, 1.0, (len(manager.features()),))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """`seed` fixes users and errors. The one option is `goal`: a `Goal`, or a dict of one."""
        super().reset(seed=seed)
        self.conversation = self.world.start(str(self.np_random.integers(1 << 62)))
        if options:
            self.conversation.set_goal(_goal_of(options))
        if self.render_mode == "human":
            print(_show_goal(self.conversation.user.goal))
        observation, info = self._observe()
        return observation, info | {"goal": deepcopy(self.conversation.user.goal)}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        conversation = self._conversation()
        if conversation.over:
            raise gymnasium.error.ResetNeeded("call reset() to start the next dialogue")
        if not 0 <= action < len(self.actions):
            raise MishearError(f"an action runs from 0 to {len(self.actions) - 1}, not {action}")
        shown = len(conversation.turns)
        reward = conversation.step(self.actions[action])
        if self.render_mode == "human":
            print(*_show(conversation, shown), sep="\n")
        observation, info = self._observe()
        # The turn limit ends the task and settles its reward, so nothing is ever truncated.
        return observation, reward, conversation.over, False, info

    def action_masks(self) -> np.ndarray:
        """Which actions make sense now, under the name that sb3-contrib looks for."""
        return np.array(self._conversation().manager.allowed(), bool)

    def render(self) -> Any:
        """For `ansi`, the dialogue so far. `human` prints each turn as it is taken."""
        if self.render_mode != "ansi":
            return None
        conversation = self._conversation()
        return "\n".join([_show_goal(conversation.user.goal), *_show(conversation, 0)])

    def _conversation(self) -> Conversation:
        if self.conversation is None:
            raise gymnasium.error.ResetNeeded("call reset() to start a dialogue")
        return self.conversation

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        conversation = self._conversation()
        info: dict[str, Any] = {"action_mask": self.action_masks().astype(np.int8)}
        if conversation.turns:
            system, act, _, hypotheses = conversation.turns[-1]
            info |= {"system_act": act_text(system), "system_parts": system}
            info |= {"act": act_text(act), "user_parts": act, "hypotheses": hypotheses}
        if conversation.over:
            info["is_success"] = conversation.success
        return np.array(conversation.manager.features(), np.float32), info


def _goal_of(options: dict[str, Any]) -> Goal:
    if options.keys() != {"goal"}:
        raise MishearError(f"reset's one option is goal, not {', '.join(map(str, options))}")
    goal = options["goal"]
    try:
        return goal if isinstance(goal, Goal) else Goal(**goal)
    except TypeError:
        raise MishearError(f"a goal looks like {Goal({'food': 'thai'}, ['phone'])}") from None


def _show_goal(goal: Goal) -> str:
    wanted = [f"{slot}={value}" for slot, value in (goal.constraints | goal.booking).items()]
    return f"goal    {', '.join(wanted + [f'{slot}?' for slot in goal.requests])}"


def _show(conversation: Conversation, first_turn: int) -> list[str]:
    lines = [line for turn in conversation.turns[first_turn:] for line in _show_turn(turn)]
    if conversation.over:
        outcome = "success" if conversation.success else "failure"
        lines.append(f"{outcome}, reward {conversation.reward:g}")
    return lines


def _show_turn(turn: Turn) -> list[str]:
    act, chance = turn.hypotheses[0]
    said, heard = (getattr(turn.heard, name, None) for name in ("reference", "hypothesis"))
    return [
        f"system  {act_text(turn.system_act)}",
        f"user    {act_text(turn.act)}" + (f'  "{said}"' if said else ""),
        f"heard   {act_text(act)} {chance:.2f}" + (f'  "{heard}"' if heard else ""),
    ]


gymnasium.register("mishear/Dialogue-v0", entry_point=f"{__name__}:DialogueEnv")
