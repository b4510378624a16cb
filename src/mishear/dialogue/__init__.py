"""Simulated users and dialogue managers, joined by any error channel.

A dialogue earns `SUCCESS_REWARD` if it succeeds, and -1 for each turn.
"""

from mishear.dialogue.conversation import SUCCESS_REWARD, Conversation, World
from mishear.dialogue.corpus import dialogues_about, simulate_dialogues
from mishear.dialogue.domain import Domain, domain_from_acts
from mishear.dialogue.form import FormWorld
from mishear.dialogue.goal import Goal
from mishear.dialogue.habits import Habits
from mishear.dialogue.manager import BeliefManager, Manager
from mishear.dialogue.policies import LearnedPolicy, rule_policy
from mishear.dialogue.reading import read_domain, tourist_domain
from mishear.dialogue.reinforcement import train_policy

__all__ = [
    "SUCCESS_REWARD",
    "BeliefManager",
    "Conversation",
    "Domain",
    "FormWorld",
    "Goal",
    "Habits",
    "LearnedPolicy",
    "Manager",
    "World",
    "dialogues_about",
    "domain_from_acts",
    "read_domain",
    "rule_policy",
    "simulate_dialogues",
    "tourist_domain",
    "train_policy",
]
