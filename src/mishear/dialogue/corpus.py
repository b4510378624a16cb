"""Whole dialogues as a table of turns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow as pa

from mishear.collector import collector_paused
from mishear.dialogue.conversation import Conversation, Policy, World, run_all
from mishear.dialogue.domain import Domain, domain_from_acts
from mishear.dialogue.habits import DSTC2_CALLERS, Habits
from mishear.dialogue.hearing import MOST_AT_ONCE, ErrorSimulator, act_text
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
    world, waiting = World(domain, simulator, habits), iter(numbers)
    tables = [_SCHEMA.empty_table()]
    while names := [f"{seed}-{number}" for number in islice(waiting, MOST_AT_ONCE)]:
        with collector_paused():
            tables.append(_talk(world, names, policy))
    return pa.concat_tables(tables)


def dialogues_about(simulator: Simulator, acts: Sequence[str], count: int) -> pa.Table:
    """Dialogues with 5-best lists, in a domain invented from these acts' slots and values."""
    settings = replace(simulator.settings, nbest=5)
    listener = Simulator(simulator.model, settings)
    return simulate_dialogues(listener, domain_from_acts(acts), range(count), settings.seed)


def _talk(world: World, names: list[str], policy: Policy) -> pa.Table:
    conversations = [world.start(name) for name in names]
    run_all(conversations, policy)
    rows = [row for conversation in conversations for row in _rows(conversation)]
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(_SCHEMA)))


def _rows(conversation: Conversation) -> Iterator[tuple[Any, ...]]:
    name, success = conversation.name, conversation.success
    for number, (system_act, _, heard, _) in enumerate(conversation.turns):
        said = act_text(system_act), heard.act, heard.reference
        best = heard.hypothesis, heard.confidence, heard.heard_act
        yield f"{name}/{number}", name, number, *said, *best, heard.nbest, success
