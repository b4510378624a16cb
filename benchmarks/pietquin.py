"""Pietquin's Tables 1 and 2: strategies learned under `fixed`, `task` and `phonetic`.

    python benchmarks/pietquin.py

The paper leaves much open, so compare orderings, not levels. These are assumed:

- The database has 350 invented computers. The user wants a whole record, and never hangs up.
- Eq. 10's weights are 1 for an action, 5 for task completion (TC), and 0.5 for confidence.
- `rel` is the only action after an empty query. It gives up one constraint, a doubted one if any.
- Confidence is high from the equal error point of right and wrong turns.
- A value is one keyword in the prompt's grammar.
- `fixed` and `task` learn from `phonetic`'s logs, and get its error rate under pilot strategies.
- Table 2 counts each dialogue's first constraining question.
"""

import argparse
import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa
from computers import ATTRIBUTES, BUYERS, GRAMMARS, TASKS, Keywords, computer_shop, one_word
from intervals import interval, margin, print_table
from scipy import optimize
from sklearn.metrics import roc_curve

import mishear
from mishear.corpus.settings import LearnSettings
from mishear.dialogue import LearnedPolicy, train_policy
from mishear.dialogue.form import FormWorld
from mishear.dialogue.hearing import act_text
from mishear.learning.fitting import learn
from mishear.text.acts import same_act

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
PILOT_SEED = -1
MEASURES = ("N", "TC", *ACTIONS)

Log = list[dict[str, Any]]
Runs = list[dict[str, float]]


def converse(world: FormWorld, policy: LearnedPolicy, name: str, count: int) -> Iterator[Any]:
    return (world.start(f"{name}-{number}").run(policy) for number in range(count))


def log_of(world: FormWorld, policy: LearnedPolicy) -> Log:
    """Every word that is recognised in some dialogues."""
    log: Log = []
    noting = replace(world, listener=Keywords(world.listener.simulator, log))
    deque(converse(noting, policy, "log", LOGGED_DIALOGUES), 0)
    return log


def each_word(grammar: str) -> Log:
    words = GRAMMARS[grammar]
    return [{"reference": word, "grammar": grammar} for word in words] * (4000 // len(words))


def error_rate(recogniser: Keywords, words: Log) -> float:
    said = [(word["reference"], word["grammar"], str(at)) for at, word in enumerate(words)]
    return fmean(recogniser.recognise(*each)[0] != each[0] for each in said)


def match_rate(recogniser: Keywords, words: Log, rate: float) -> None:
    def excess(log_odds: float) -> float:
        recogniser.simulator.dial = math.exp(log_odds)
        return error_rate(recogniser, words) - rate

    excess(optimize.brentq(excess, -8, 8, xtol=0.005))


def with_threshold(world: FormWorld) -> tuple[FormWorld, float]:
    """Confidence is high from where as many right turns fall below as wrong ones reach it.

    Also gives that share, which is the equal error rate.
    """
    calls = converse(world, train_policy(world, dialogues=0), "scores", LOGGED_DIALOGUES)
    heard = [(turn.act, *turn.hypotheses[0]) for call in calls for turn in call.turns]
    right = [same_act(act_text(said), act_text(act)) for said, act, _ in heard]
    accepted, kept, thresholds = roc_curve(right, [score for *_, score in heard])
    best = np.abs(accepted - (1 - kept)).argmin()
    return replace(world, high_confidence=thresholds[best]), accepted[best]


def build_worlds(wer: float, train: int) -> dict[str, FormWorld]:
    """`phonetic` needs only the words. The others learn from its logs of a random strategy.

    Each is then set to its error rate, on the words that a pilot strategy of its own hears.
    """
    words = pa.table({"reference": GRAMMARS["open"] + GRAMMARS["yes_no"]})
    phonetic = mishear.load(learn([words], LearnSettings("phonetic", min_callers=1)))
    match_rate(Keywords(phonetic), each_word("open"), wer)
    source = with_threshold(FormWorld(computer_shop(), Keywords(phonetic), BUYERS))[0]
    logs = pa.Table.from_pylist(
        [
            word | {side: one_word(word[side]) for side in ("reference", "hypothesis")}
            for word in log_of(source, train_policy(source, dialogues=0))
        ]
    )
    sources_words = log_of(source, train_policy(source, train, PILOT_SEED))
    rate, worlds, rows = error_rate(source.listener, sources_words), {}, []
    for name in CHANNELS:
        world, recogniser, usual = source, source.listener, sources_words
        if name != "phonetic":
            recogniser = Keywords(mishear.load(learn([logs], LearnSettings(name, min_callers=1))))
            match_rate(recogniser, usual, rate)
            world = with_threshold(replace(source, listener=recogniser))[0]
            usual = log_of(world, train_policy(world, train, PILOT_SEED))
            match_rate(recogniser, usual, rate)
        worlds[name], passing = with_threshold(world)
        rates = [error_rate(recogniser, each_word(grammar)) for grammar in TASKS]
        shares = (f"{100 * x:.1f}" for x in (error_rate(recogniser, usual), *rates, passing))
        rows.append([name, *shares, f"{worlds[name].high_confidence:.2f}"])
    header = ["Channel", "Matched", *TASKS, "Wrong turns that pass", "Threshold"]
    print_table("Word error rates (%), and confidence", header, rows)
    return worlds


def measure(world: FormWorld, policy: LearnedPolicy, seed: int, count: int) -> dict[str, float]:
    """Means over dialogues, and each attribute's share of their first constraining questions."""
    log: Log = []
    world = replace(world, listener=Keywords(world.listener.simulator, log))
    totals: Counter[str] = Counter()
    firsts: Counter[str] = Counter()
    for call in converse(world, policy, f"test-{seed}", count):
        kinds, _, slots = zip(*(action.partition(" ") for action in call.actions), strict=True)
        totals.update(kinds)
        totals.update(N=len(kinds), TC=call.completion, cost=-call.reward)
        if "consQ" in kinds:
            firsts[slots[kinds.index("consQ")]] += 1
    return (
        {name: totals[name] / count for name in (*MEASURES, "cost")}
        | {slot: firsts[slot] / max(firsts.total(), 1) for slot in ATTRIBUTES}
        | {"WER": 100 * fmean(word["hypothesis"] != word["reference"] for word in log)}
    )


def means(runs: Runs, keys: Iterable[str]) -> list[str]:
    return [interval(run[key] for run in runs) for key in keys]


def report_orderings(own: dict[str, Runs], common: dict[str, Runs]) -> None:
    """Each of the paper's claims as a difference that should be positive."""

    def of(runs: Runs, *keys: str) -> np.ndarray:
        return np.array([fmean(run[key] for key in keys) for run in runs])

    claims = {}
    for before, after in pairwise(CHANNELS):
        for key, sign in (("N", -1), ("TC", 1), ("expC", -1), ("rel", -1)):
            if (after, key) != ("phonetic", "rel"):  # In the paper's table it rises again.
                claim = f"{key} {'rises' if sign > 0 else 'falls'} from {before} to {after}"
                claims[claim] = sign * (of(own[after], key) - of(own[before], key))
    task, phonetic = own["task"], own["phonetic"]
    numbers = of(task, "proc_speed", "ram_size", "hdd_size")
    claims["task asks binary choices before numbers"] = of(task, "note_desk", "pc_mac") - numbers
    claims["task asks numbers before keywords"] = numbers - of(task, "proc_type", "brand")
    ram, speed = of(phonetic, "ram_size"), of(phonetic, "proc_speed")
    claims["phonetic asks ram_size before proc_speed"] = ram - speed
    for name in CHANNELS[:-1]:
        saving = of(common[name], "cost") - of(phonetic, "cost")
        claims[f"Under phonetic, its strategy costs less than {name}'s"] = saving
    rows = []
    for claim, gaps in claims.items():
        verdict = "holds" if gaps.mean() > 0 else "reversed"
        clear = abs(gaps.mean()) > margin(gaps)
        rows.append([claim, interval(gaps, 3), verdict if clear else "not shown"])
    print_table("The paper's orderings", ["Claim", "Difference", "Verdict"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--train", type=int, default=8000, help="dialogues for each strategy")
    parser.add_argument("--test", type=int, default=1000, help="dialogues for each seed")
    parser.add_argument("--wer", type=float, default=0.2, help="when any value may be said")
    args = parser.parse_args()

    worlds, seeds = build_worlds(args.wer, args.train), range(args.seeds)
    policies = {n: [train_policy(worlds[n], args.train, seed) for seed in seeds] for n in CHANNELS}

    def test(strategy: str, channel: str) -> Runs:
        """Every strategy of one seed meets the same users."""
        return [measure(worlds[channel], policies[strategy][s], s, args.test) for s in seeds]

    own = {name: test(name, name) for name in CHANNELS}
    common = {name: test(name, "phonetic") for name in CHANNELS[:-1]}
    table_1, table_2 = [], []
    for name, runs in own.items():
        table_1 += [[name, *means(runs, (*MEASURES, "WER"))]]
        table_1 += [["the paper", *(f"{n:.2f}" for n in PAPERS_TABLE_1[name]), ""]]
        table_2 += [
            [name, *means(runs, ATTRIBUTES)],
            ["the paper", *map(str, PAPERS_TABLE_2[name])],
        ]
    print_table("Table 1 (95% intervals over seeds)", ["Channel", *MEASURES, "WER"], table_1)
    print_table("Table 2", ["Channel", *ATTRIBUTES], table_2)
    report_orderings(own, common)


if __name__ == "__main__":
    main()
