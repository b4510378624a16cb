from random import Random
from types import SimpleNamespace

import pytest

from mishear.dialogue import Domain
from mishear.text.acts import parse_act

ONTOLOGY = {
    "food": ["thai", "greek", "welsh"],
    "area": ["north", "south"],
    "phone": [],
    "addr": [],
}
ITEMS = [
    {"name": "akti", "food": "greek", "area": "north", "phone": "1", "addr": "a road"},
    {"name": "baan", "food": "thai", "area": "north", "phone": "2", "addr": "b road"},
    {"name": "chai", "food": "thai", "area": "north", "phone": "3", "addr": "c road"},
    {"name": "dara", "food": "thai", "area": "south", "phone": "4", "addr": "d road"},
]


@pytest.fixture
def domain():
    return Domain(ONTOLOGY, ITEMS)


@pytest.fixture
def bookable():
    booking = {"day": ["monday", "friday"]}
    return Domain(ONTOLOGY | booking, ITEMS, list(booking))


@pytest.fixture
def heard():
    """Hypotheses from pairs of an act's text and its chance."""
    return lambda *pairs: [(parse_act(act), chance) for act, chance in pairs]


class Unreliable:
    """Hears one act in three as something else, and mostly says so with a low score."""

    def __init__(self, domain):
        self.values = [f'{s}="{v}"' for s, values in domain.slots.items() for v in values]

    def hear_act(self, act, *, id, **context):
        random = Random(id)
        right = random.random() > 1 / 3
        entry = {
            "heard_act": act if right else f"inform({random.choice(self.values)})",
            "confidence": random.betavariate(4, 1) if right else random.betavariate(1, 3),
        }
        return SimpleNamespace(nbest=[entry])

    def probability(self, confidence):
        return confidence


@pytest.fixture
def unreliable():
    return Unreliable
