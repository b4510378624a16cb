"""How like DSTC2's callers the simulated users are, and how fast a policy trains on them.

python benchmarks/callers.py CORPORA
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

import mishear
from mishear.corpus.settings import LearnSettings, UserFile
from mishear.dialogue import Conversation, World, read_domain, simulate_dialogues, train_policy
from mishear.formats import read_turns
from mishear.learning.fitting import learn
from mishear.text.acts import parse_act, semantic_units

DIALOGUES = 10_000
MEASURES: dict[str, Callable[[str], Hashable]] = {
    "act types": lambda act: frozenset(part.type for part in parse_act(act)),
    "semantic units": lambda act: len(semantic_units(act)),
}


@dataclass(frozen=True)
class CountingWorld(World):
    calls: list[list[str]] = field(default_factory=list)
    """The actions of each dialogue that was started."""

    def start(self, name: str) -> Conversation:
        call = super().start(name)
        self.calls.append(call.actions)
        return call


def total_variation(first: Counter[Hashable], second: Counter[Hashable]) -> float:
    return (
        sum(abs(first[k] / first.total() - second[k] / second.total()) for k in first | second) / 2
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds dstc2/")
    parser.add_argument("--train", type=int, default=160_000, help="dialogues to time training on")
    args = parser.parse_args()
    folder = args.corpora / "dstc2"
    domain = read_domain(folder / "ontology.json", folder / "restaurants.csv")
    ontology = UserFile("ontology.json", (folder / "ontology.json").read_bytes())
    settings = LearnSettings(channel="contextual", ontology=ontology, min_callers=1)
    model = learn([read_turns(folder / "learn.jsonl")], settings)
    simulator = mishear.load(model, nbest=5)

    real = read_turns([str(folder / "check.jsonl")]).to_pydict()
    simulated = simulate_dialogues(simulator, domain, range(DIALOGUES)).to_pydict()
    for name, measure in MEASURES.items():
        counts = (Counter(map(measure, turns["act"])) for turns in (real, simulated))
        print(f"{name}: total variation {total_variation(*counts):.3f}")
    for name, turns in (("real", real), ("simulated", simulated)):
        success = dict(zip(turns["dialogue"], turns["success"], strict=True))
        length = len(turns["act"]) / len(success)
        print(f"{name}: {length:.1f} turns a dialogue, {fmean(success.values()):.1%} succeed")

    world, started = CountingWorld(domain, simulator), time.process_time()
    train_policy(world, args.train)
    seconds, turns = time.process_time() - started, sum(map(len, world.calls))
    print(f"training: {turns:,} turns, {seconds * 1e6 / turns:.0f} s of CPU for each million")


if __name__ == "__main__":
    main()
