"""Whole dialogues as a table of turns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from mishear.dialogue.conversation import Conversation, Policy, World
from mishear.dialogue.domain import Domain, domain_from_acts
from mishear.dialogue.habits import DSTC2_CALLERS, Habits
from mishear.dialogue.hearing import ErrorSimulator, act_text
from mishear.dialogue.policies import rule_policy
from mishear.simulation.simulator import Simulator

_TEXT = pa.large_string()
_ENTRY = [("hypothesis", _TEXT), ("confidence", pa.float64()), ("heard_act", _TEXT)]
_SCHEMA = pa.schema(
    [
        *[("id", _TEXT), ("dialogue", _TEXT), ("turn", pa.int64())],
        *[("system_act", _TEXT), ("act", _TEXT), ("reference", _TEXT), *_ENTRY],
        *[("nbest", pa.large_list(pa.struct(_ENTRY))), ("success", pa.bool_())],
    ]
)


def simulate_dialogues(
    simulator: ErrorSimulator,
    domain: Domain,
    numbers: Iterable[int],
    seed: int = 0,
    policy: Policy = rule_policy,
    habits: Habits = DSTC2_CALLERS,
) -> pa.Table:
    """The rows of `mishear dialogues`. A dialogue depends on its number, not on the others."""
    world = World(domain, simulator, habits)
    rows = [row for n in numbers for row in _rows(world.start(f"{seed}-{n}").run(policy))]
    return pa.Table.from_pylist(rows, _SCHEMA)


def dialogues_about(simulator: Simulator, acts: Sequence[str], count: int) -> pa.Table:
    """Dialogues with 5-best lists, in a domain invented from these acts' slots and values."""
    settings = replace(simulator.settings, nbest=5)
    listener = Simulator(simulator.model, settings)
    return simulate_dialogues(listener, domain_from_acts(acts), range(count), settings.seed)


def _rows(conversation: Conversation) -> list[dict[str, Any]]:
    return [
        {
            "id": f"{conversation.name}/{number}",
            "dialogue": conversation.name,
            "turn": number,
            "system_act": act_text(system_act),
            "act": heard.act,
            "reference": heard.reference,
            "hypothesis": heard.hypothesis,
            "confidence": heard.confidence,
            "heard_act": heard.heard_act,
            "nbest": heard.nbest,
            "success": conversation.success,
        }
        for number, (system_act, _, heard, _) in enumerate(conversation.turns)
    ]
