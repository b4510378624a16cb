"""Does a more realistic channel train a better dialogue policy, and predict its success better?

Policies for DSTC2's restaurants are trained under each channel, then tested under that channel and
against real recognitions replayed from the check file.

    python benchmarks/realism_pays.py CORPORA
"""

import argparse
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from intervals import interval, print_table
from replay import Replay

import mishear
from mishear.corpus.settings import LearnSettings, UserFile
from mishear.dialogue import Domain, World, read_domain, rule_policy, train_policy
from mishear.dialogue.conversation import Policy
from mishear.formats import read_turns
from mishear.learning.fitting import learn
from mishear.semantics.acts import parse_act

CHANNELS = ("no noise", "fixed", "fragment", "contextual")
NBEST = 5


class Score(NamedTuple):
    success: float
    reward: float
    turns: float


def score(world: World, policy: Policy, seed: int, count: int) -> Score:
    """Every policy of one seed meets the same users."""
    calls = (world.start(f"test-{seed}-{number}").run(policy) for number in range(count))
    outcomes = [(100 * call.success, call.reward, len(call.turns)) for call in calls]
    return Score(*map(fmean, zip(*outcomes, strict=True)))


def keep_spoken_values(domain: Domain, acts: list[str]) -> None:
    """There is no real recognition to replay, or to predict, for a value that nobody said."""
    spoken = {item for act in acts for part in parse_act(act) for item in part.items}
    for slot, values in domain.slots.items():
        domain.slots[slot] = [value for value in values if (slot, value) in spoken]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds dstc2/")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--train", type=int, default=8000, help="dialogues for each policy")
    parser.add_argument("--test", type=int, default=2500, help="dialogues for each seed")
    parser.add_argument(
        "--all-values", action="store_true", help="let goals hold values that no caller said"
    )
    args = parser.parse_args()

    folder, seeds = args.corpora / "dstc2", range(args.seeds)
    domain = read_domain(folder / "ontology.json", folder / "restaurants.csv")
    ontology = UserFile("ontology.json", (folder / "ontology.json").read_bytes())
    logs = read_turns([str(folder / "learn.jsonl")])
    model = learn([logs], LearnSettings(ontology=ontology))
    if not args.all_values:
        keep_spoken_values(domain, logs["act"].to_pylist())
    check = read_turns([str(folder / "check.jsonl")]).to_pylist()
    replay = Replay(check, mishear.load(model).decoder.decode, NBEST)
    real = World(domain, replay)

    tested: dict[str, list[Score]] = {}
    predicted: dict[str, list[Score]] = {}
    rules: dict[str, list[Score]] = {}
    for name in CHANNELS:
        listener = None if name == "no noise" else mishear.load(model, channel=name, nbest=NBEST)
        world = World(domain, listener)
        policies = [train_policy(world, args.train, seed) for seed in seeds]
        tested[name] = [score(real, policies[seed], seed, args.test) for seed in seeds]
        predicted[name] = [score(world, policies[seed], seed, args.test) for seed in seeds]
        rules[name] = [score(world, rule_policy, seed, args.test) for seed in seeds]
    rules["real"] = [score(real, rule_policy, seed, args.test) for seed in seeds]
    report(tested, predicted, rules, replay.sources)


def report(
    tested: dict[str, list[Score]],
    predicted: dict[str, list[Score]],
    rules: dict[str, list[Score]],
    sources: Counter[str],
) -> None:
    def columns(scores: list[Score]) -> list[str]:
        return [interval(column) for column in zip(*scores, strict=True)]

    def gap(field: str, first: list[Score], second: list[Score]) -> str:
        pairs = zip(first, second, strict=True)
        return interval(getattr(a, field) - getattr(b, field) for a, b in pairs)

    best = tested["contextual"]
    print_table(
        "On real recognitions (95% intervals over seeds)",
        ["Trained with", "Success %", "Reward", "Turns", "Reward less `contextual`'s"],
        (
            [name, *columns(scores), gap("reward", scores, best)]
            for name, scores in (tested | {"(rule-based)": rules["real"]}).items()
        ),
    )
    print_table(
        "Each channel's prediction; errors are predicted less real",
        ["Channel", "Success %", "Error", "Error in reward", "Error in the rules' success"],
        (
            [
                name,
                columns(scores)[0],
                gap("success", scores, tested[name]),
                gap("reward", scores, tested[name]),
                gap("success", rules[name], rules["real"]),
            ]
            for name, scores in predicted.items()
        ),
    )
    shares = (f"{name} {count / sources.total():.1%}" for name, count in sources.most_common())
    print("\nReal recognitions replayed:", ", ".join(shares))


if __name__ == "__main__":
    main()
