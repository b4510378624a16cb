"""Pietquin's Tables 1 and 2: strategies learned under `fixed`, `task` and `phonetic`.

python benchmarks/pietquin.py
"""

import argparse
from collections import Counter
from statistics import fmean
from typing import Any

import pyarrow as pa
from computers import ATTRIBUTES, BUYERS, GRAMMARS, TASKS, Keywords, computer_shop
from intervals import interval, print_table

import mishear
from mishear.corpus.settings import LearnSettings
from mishear.dialogue import Domain, LearnedPolicy, train_policy
from mishear.dialogue.form import FormManager, FormWorld
from mishear.learning.fitting import learn

CHANNELS = ("fixed", "task", "phonetic")
ACTIONS = ("greet", "consQ", "openQ", "expC", "allC", "rel", "dbQ", "close")
PAPERS_TABLE_1 = {
    "fixed": (7.99, 6.1, 1, 1.57, 1.24, 0.33, 1.32, 0.31, 1.22, 1),
    "task": (7.72, 6.2, 1, 1.56, 1.22, 0.21, 1.32, 0.22, 1.19, 1),
    "phonetic": (7.65, 6.3, 1, 1.55, 1.22, 0.20, 1.33, 0.24, 1.22, 1),
}
PAPERS_TABLE_2 = {
    "fixed": (0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1),
    "task": (0.2, 0.2, 0.01, 0.1, 0.1, 0.1, 0.01),
    "phonetic": (0.28, 0.23, 0.01, 0.05, 0.11, 0.5, 0.01),
}
LOGGED_DIALOGUES = 1000


def recognisers(domain: Domain, wer: float) -> dict[str, Keywords]:
    """`phonetic` needs only the words. The others learn from its logs of a random strategy."""
    words = pa.table({"reference": GRAMMARS["open"] + GRAMMARS["yes_no"]})
    phonetic = mishear.load(learn([words], LearnSettings(channel="phonetic")), wer=wer)
    phonetic.tune(GRAMMARS["open"], grammar=GRAMMARS["open"])
    log: list[dict[str, Any]] = []
    world = FormWorld(domain, Keywords(phonetic, log), BUYERS)
    chance = train_policy(world, dialogues=0)
    for number in range(LOGGED_DIALOGUES):
        world.start(f"log-{number}").run(chance)
    logs = pa.Table.from_pylist(log)
    learned = {
        name: mishear.load(learn([logs], LearnSettings(channel=name))) for name in ("fixed", "task")
    }
    return {name: Keywords(sim) for name, sim in (learned | {"phonetic": phonetic}).items()}


def measure(world: FormWorld, policy: LearnedPolicy, seed: int, count: int) -> dict[str, float]:
    """Means over dialogues. Every strategy of one seed meets the same users."""
    totals: Counter[str] = Counter()
    for number in range(count):
        call = world.start(f"test-{seed}-{number}")
        call.run(policy)
        totals.update(action.partition(" ")[0] for action in call.actions)
        totals.update(N=len(call.actions), TC=call.completion, cost=-call.reward)
    return {name: totals[name] / count for name in ("N", "TC", "cost", *ACTIONS)}


def first_questions(domain: Domain, policy: LearnedPolicy) -> list[float]:
    """Which attribute the strategy asks for, if it asks for one when it knows nothing."""
    manager = FormManager(domain)
    manager.speak("greet")
    questions = [action.startswith("consQ") for action in manager.actions]
    chances = policy.chances(manager.features(), questions)
    return [chance for chance, asks in zip(chances, questions, strict=True) if asks]


def error_rate(recogniser: Keywords, grammar: str) -> float:
    words = GRAMMARS[grammar] * (4000 // len(GRAMMARS[grammar]))
    return fmean(recogniser.recognise(w, grammar, str(n))[0] != w for n, w in enumerate(words))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--train", type=int, default=16_000, help="dialogues for each strategy")
    parser.add_argument("--test", type=int, default=2000, help="dialogues for each seed")
    parser.add_argument("--wer", type=float, default=0.2, help="when any value may be said")
    args = parser.parse_args()

    domain, seeds = computer_shop(), range(args.seeds)
    heard_by = recognisers(domain, args.wer)
    print_table(
        "Word error rate (%) in each grammar",
        ["Channel", *TASKS],
        (
            [name, *(f"{100 * error_rate(heard_by[name], g):.1f}" for g in TASKS)]
            for name in CHANNELS
        ),
    )

    worlds = {name: FormWorld(domain, heard_by[name], BUYERS) for name in CHANNELS}
    policies = {n: [train_policy(worlds[n], args.train, seed) for seed in seeds] for n in CHANNELS}

    def test(strategy: str, channel: str) -> list[dict[str, float]]:
        return [measure(worlds[channel], policies[strategy][s], s, args.test) for s in seeds]

    own = {name: test(name, name) for name in CHANNELS}
    table_1, table_2 = [], []
    for name in CHANNELS:
        means = (interval(run[key] for run in own[name]) for key in ("N", "TC", *ACTIONS))
        table_1 += [[name, *means], ["the paper", *(f"{n:.2f}" for n in PAPERS_TABLE_1[name])]]
        firsts = zip(*(first_questions(domain, policy) for policy in policies[name]), strict=True)
        table_2 += [[name, *map(interval, firsts)], ["the paper", *map(str, PAPERS_TABLE_2[name])]]
    print_table("Table 1 (95% intervals over seeds)", ["Channel", "N", "TC", *ACTIONS], table_1)
    print_table("Table 2", ["Channel", *ATTRIBUTES], table_2)

    common = {
        name: own[name] if name == "phonetic" else test(name, "phonetic") for name in CHANNELS
    }
    print_table(
        "Every strategy under `phonetic`",
        ["Learned under", "N", "TC", "Cost", "Cost less `phonetic`'s"],
        (
            [
                name,
                *(interval(run[key] for run in runs) for key in ("N", "TC", "cost")),
                interval(a["cost"] - b["cost"] for a, b in zip(runs, own["phonetic"], strict=True)),
            ]
            for name, runs in common.items()
        ),
    )


if __name__ == "__main__":
    main()
