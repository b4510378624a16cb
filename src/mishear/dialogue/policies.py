"""Policies: a rule-based one, and the form that learned ones take."""

import json
from pathlib import Path
from random import Random

import numpy as np

from mishear.dialogue.manager import FEW, BeliefManager, Manager
from mishear.errors import MishearError

DOUBTFUL = 0.3
ENOUGH_SLOTS = 3


def rule_policy(manager: BeliefManager, random: Random) -> str:
    """A policy: serve requests, check what is doubtful, narrow a wide search, offer and book."""
    half = manager.belief.understood / 2
    if manager.last_action is None:
        return "greet"
    if manager.venue and manager.requested > half:
        return "answer"
    if manager.venue_matches and manager.belief.alternative > half:
        return "alternative"
    if manager.venue_matches:
        return "book" if manager.booking else "offer"
    if manager.constraints and manager.certainty < DOUBTFUL:
        return "confirm"
    if len(manager.matches) > FEW and len(manager.best) < ENOUGH_SLOTS and manager.open_slot():
        return "request"
    return "offer"


class LearnedPolicy:
    """A policy that is a softmax over the allowed actions, linear in the manager's features."""

    def __init__(self, weights: np.ndarray) -> None:
        self.weights = weights  # A row for each action.

    def __call__(self, manager: Manager, random: Random) -> str:
        chances = self.chances(np.array([manager.features()], float), np.array([manager.allowed()]))
        return manager.actions[draw(chances, [random.random()])[0]]

    def chances(self, features: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """For each state, which is a row of both arrays, the chance of each action."""
        scores = np.where(allowed[:, : len(self.weights)], features @ self.weights.T, -np.inf)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def write(self, path: str | Path) -> None:
        """Save the policy as JSON, for `read` or `mishear dialogues --policy`."""
        Path(path).write_text(json.dumps({"weights": self.weights.tolist()}), encoding="utf-8")

    @classmethod
    def read(cls, path: str | Path, manager: Manager) -> "LearnedPolicy":
        """Read a policy that was written for this kind of manager."""
        try:
            weights = np.array(json.loads(Path(path).read_bytes())["weights"], float)
        except OSError as error:
            raise MishearError(f"{path}: cannot read the policy: {error.strerror}") from error
        except (ValueError, KeyError, TypeError) as error:
            raise MishearError(f"{path}: not a policy that LearnedPolicy.write saved") from error
        shape = len(manager.actions), len(manager.features())
        # One that was saved before an action was added lacks its row, and never takes it.
        fits = weights.ndim == 2 and len(weights) in (shape[0], shape[0] - 1)
        if not fits or weights.shape[1] != shape[1] or not np.isfinite(weights).all():
            raise MishearError(f"{path}: the weights must be {shape[0]} rows of {shape[1]} numbers")
        return cls(weights)


def draw(chances: np.ndarray, uniforms: list[float]) -> list[int]:
    """A column for each row of chances, chosen by that row's number from 0 to 1."""
    bounds = chances.cumsum(axis=1).T
    return (bounds <= bounds[-1] * uniforms).sum(axis=0).tolist()
