"""Generate whole dialogues."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import apache_beam as beam
import pyarrow.compute as pc

from mishear.dialogue import Domain, Habits, rule_policy, simulate_dialogues
from mishear.dialogue.conversation import Policy
from mishear.dialogue.habits import DSTC2_CALLERS
from mishear.dialogue.hearing import MOST_AT_ONCE
from mishear.dialogue.processes import Talk, TalkingProcesses
from mishear.transforms.batches import Batch, MakeBatches
from mishear.transforms.shared import Shared

if TYPE_CHECKING:
    from mishear import Simulator

DIALOGUES_IN_BATCH = MOST_AT_ONCE


@dataclass
class SimulateDialogues(beam.PTransform):
    """Batches of turns, each of whole dialogues. Workers are sent only ranges of their numbers."""

    simulator: "Shared[Simulator]"
    domain: Domain
    count: int
    seed: int = 0
    policy: Policy = rule_policy
    habits: Habits = DSTC2_CALLERS
    processes: int = 1
    """How many processes each worker talks in. With more than one, the policy must pickle."""

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        numbers = range(self.count)
        jobs = (numbers[at : at + DIALOGUES_IN_BATCH] for at in numbers[::DIALOGUES_IN_BATCH])
        settings = {"seed": self.seed, "policy": self.policy, "habits": self.habits}
        talk = Shared(_talk, self.simulator, self.domain, self.processes, **settings)
        return begin | "Talk" >> MakeBatches(jobs, lambda job: talk.get()(job))


def _talk(simulator: "Shared[Simulator]", domain: Domain, processes: int, **settings: Any) -> Talk:
    talk = partial(simulate_dialogues, simulator.get(), domain, **settings)
    return TalkingProcesses(talk, processes) if processes > 1 else talk


class CountDialogues(beam.PTransform):
    """Gives one dict: how many `dialogues` there were, and how many `successes`."""

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | "Count" >> beam.Map(_count) | "Add" >> beam.CombineGlobally(_add)


def _count(batch: Batch) -> Any:
    success = batch.turns["success"].filter(pc.equal(batch.turns["turn"], 0))
    return {"dialogues": len(success), "successes": pc.sum(success).as_py()}


def _add(counts: Any) -> Any:
    counts = list(counts)
    return {name: sum(each[name] for each in counts) for name in ("dialogues", "successes")}
