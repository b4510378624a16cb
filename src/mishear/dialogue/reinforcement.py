"""Learning a policy from rewards, by natural actor-critic."""

from typing import NamedTuple

import numpy as np

from mishear.collector import collector_paused
from mishear.dialogue.conversation import World, step_all
from mishear.dialogue.hearing import MOST_AT_ONCE
from mishear.dialogue.policies import LearnedPolicy, draw

ROUNDS = 40
TRACE_DECAY = 0.7
STEP = 0.5
DAMPING = 0.01


class _Steps(NamedTuple):
    """Arrays with a row for each step."""

    dialogues: np.ndarray
    features: np.ndarray
    chances: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray


def train_policy(world: World, dialogues: int = 8000, seed: int = 0) -> LearnedPolicy:
    """Learn a policy by natural actor-critic, from random actions, over this many dialogues."""
    manager = world.start("").manager
    policy = LearnedPolicy(np.zeros((len(manager.actions), len(manager.features()))))
    for batch in np.array_split(np.arange(dialogues), min(ROUNDS, max(dialogues, 1))):
        parts = [batch[at : at + MOST_AT_ONCE] for at in range(0, len(batch), MOST_AT_ONCE)]
        with collector_paused():
            steps = [_explore(world, policy, seed, numbers) for numbers in parts]
        if steps:
            joined = _Steps(*map(np.concatenate, zip(*steps, strict=True)))
            policy.weights += STEP * _natural_gradient(joined)
    return policy


def _explore(world: World, policy: LearnedPolicy, seed: int, numbers: np.ndarray) -> _Steps:
    """Run the dialogues side by side, and give their steps one dialogue after another."""
    conversations = [world.start(f"train-{seed}-{number}") for number in numbers.tolist()]
    names, turns = conversations[0].manager.actions, []
    while live := [at for at, each in enumerate(conversations) if not each.over]:
        talking = [conversations[at] for at in live]
        features = np.array([each.manager.features() for each in talking], float)
        chances = policy.chances(features, np.array([each.manager.allowed() for each in talking]))
        actions = draw(chances, [each.random.random() for each in talking])
        rewards = step_all(talking, [names[action] for action in actions])
        turns.append((numbers[live], features, chances, actions, rewards))
    columns = [np.concatenate(column) for column in zip(*turns, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return _Steps(*(column[order] for column in columns))


def _natural_gradient(steps: _Steps) -> np.ndarray:
    """The weights that best predict each step's advantage from its log-probability's gradient."""
    dialogues, features, chances, actions, rewards = steps
    last = np.diff(dialogues, append=-1) != 0
    values = features @ _regress(features, _sum_ahead(rewards, last, 1.0), 1e-4)
    surprises = rewards + np.where(last, 0.0, np.roll(values, -1)) - values
    advantages = _sum_ahead(surprises, last, TRACE_DECAY)
    chosen = np.eye(chances.shape[1])[actions] - chances
    gradients = (chosen[:, :, None] * features[:, None, :]).reshape(len(actions), -1)
    return _regress(gradients, advantages, DAMPING).reshape(chances.shape[1], -1)


def _sum_ahead(amounts: np.ndarray, last: np.ndarray, decay: float) -> np.ndarray:
    """For each step, the decayed sum from there to the end of its dialogue."""
    sums, total = [], 0.0
    for amount, ends in zip(amounts[::-1].tolist(), last[::-1].tolist(), strict=True):
        total = amount if ends else amount + decay * total
        sums.append(total)
    return np.array(sums[::-1])


def _regress(inputs: np.ndarray, targets: np.ndarray, ridge: float) -> np.ndarray:
    penalty = ridge * len(inputs) * np.eye(inputs.shape[1])
    return np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ targets)
