"""Schatzmann's experiment: does a realistic channel train a better policy, and predict it better?

Policies for DSTC2's restaurants are trained under each channel, then tested against real
recognitions replayed from the check file, at several error rates. Users are never silent, so the
channel is the only noise.

The test uses each real 5-best list at most once in a dialogue, and weights misrecognised turns to
set the error rate. Turns are drawn independently, so no caller has a bad line throughout, and goals
hold only values that callers said. To predict a policy's score, a channel says and hears the check
file's acts, and those are replayed to the same users by the same rules.

    python benchmarks/realism_pays.py CORPORA [--plot FILE.png]
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
from corpora import learn_restaurants, read_corpus, restaurants
from intervals import interval, margin, print_table
from replay import SOURCES, Replay

import mishear
from mishear.dialogue import Domain, Habits, World, rule_policy, train_policy
from mishear.dialogue.conversation import Policy
from mishear.dialogue.hearing import ErrorSimulator
from mishear.model.folder import Model
from mishear.text.acts import parse_act

CHANNELS = ("no noise", "fixed", "fragment", "contextual")
MEASURES = ("Reward", "Success %")
ODDS = 0.01, 0.2, 1.0, 5.0, 100.0
"""Of drawing a misrecognised turn. 1 leaves the logs as they are."""
NBEST = 5
CALLERS = Habits(silence=0)


class Experiment:
    """Scores are arrays with a row for each seed, and a column for each of MEASURES."""

    def __init__(self, domain: Domain, model: Model, check: pa.Table, args: argparse.Namespace):
        self.domain, self.model, self.check, self.args = domain, model, check, args
        self.seeds, self.decoder = range(args.seeds), mishear.load(model).decoder

    def simulator(self, channel: str, seed: int) -> mishear.Simulator | None:
        return None if channel == "no noise" else mishear.load(self.model, seed, channel, NBEST)

    def train(self, channel: str) -> list[Policy]:
        world = World(self.domain, self.simulator(channel, 0), CALLERS)
        return [train_policy(world, self.args.train, seed) for seed in self.seeds]

    def score(self, policies: list[Policy], listeners: list[ErrorSimulator | None]) -> np.ndarray:
        """Every policy of one seed meets the same users."""
        scores = []
        for seed, policy, listener in zip(self.seeds, policies, listeners, strict=True):
            world = World(self.domain, listener, CALLERS)
            calls = (world.start(f"test-{seed}-{n}").run(policy) for n in range(self.args.test))
            scores.append(np.mean([(call.reward, 100 * call.success) for call in calls], axis=0))
        return np.array(scores)

    def replay(self, turns: pa.Table, odds: float = 1.0) -> Replay:
        return Replay(turns, self.decoder, NBEST, odds)

    def imitation(self, simulator: mishear.Simulator | None) -> Replay | None:
        """The check file's acts as a channel says and hears them, replayed by the same rules."""
        acts = self.check.select(["id", "dialogue", "system_act", "act"])
        return simulator and self.replay(simulator.hear_many(acts))


def keep_spoken_values(domain: Domain, acts: list[str]) -> None:
    """There is no real recognition to replay for a value that nobody said."""
    spoken = {item for act in acts for part in parse_act(act) for item in part.items}
    for slot, values in domain.slots.items():
        domain.slots[slot] = [value for value in values if (slot, value) in spoken]


def report_curves(rates: list[float], curves: dict[str, np.ndarray]) -> None:
    """Each curve has scores for each rate."""
    header = ["Trained with", *(f"{rate:.0f}% WER" for rate in rates)]
    best = curves["contextual"]
    gains = {f"contextual less {name}": best - curves[name] for name in CHANNELS[:-1]}
    for column, measure in enumerate(MEASURES):
        rows = [
            [name, *map(interval, each[..., column])] for name, each in (curves | gains).items()
        ]
        print_table(f"{measure} on real recognitions (95% intervals over seeds)", header, rows)


def plot_curves(rates: list[float], curves: dict[str, np.ndarray], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((9, 3.6), layout="constrained")
    for column, axes in enumerate(figure.subplots(1, len(MEASURES))):
        for name, curve in curves.items():
            scores = curve[..., column]
            axes.errorbar(rates, scores.mean(axis=1), list(map(margin, scores)), label=name)
        axes.set(xlabel="Word error rate of the real recognitions (%)", ylabel=MEASURES[column])
    axes.legend(title="Trained with")
    figure.savefig(path, dpi=100)


def report_predictions(
    experiment: Experiment, policies: dict[str, list[Policy]], real: dict[str, np.ndarray]
) -> None:
    rows = []
    for name in CHANNELS:
        simulators = [experiment.simulator(name, seed) for seed in experiment.seeds]
        replayed = experiment.score(policies[name], list(map(experiment.imitation, simulators)))
        live = experiment.score(policies[name], simulators)
        errors = [*(replayed - real[name]).T, (live - real[name])[:, 1]]
        rows.append([name, *map(interval, errors)])
    header = ["Channel", *MEASURES, "Success %, with no replay"]
    print_table(
        "Each channel's prediction for its own policies, less the real figure", header, rows
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds dstc2/")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--train", type=int, default=6000, help="dialogues for each policy")
    parser.add_argument("--test", type=int, default=800, help="dialogues for each seed and rate")
    parser.add_argument("--plot", type=Path, help="where to draw the curves")
    args = parser.parse_args()

    folder = args.corpora / "dstc2"
    domain, (logs, check) = restaurants(folder), read_corpus(folder)
    keep_spoken_values(domain, logs["act"].to_pylist())
    experiment = Experiment(domain, learn_restaurants(logs, folder), check, args)

    policies = {name: experiment.train(name) for name in CHANNELS}
    policies["(rule-based)"] = [rule_policy] * args.seeds
    replays = [experiment.replay(check, odds) for odds in ODDS]
    curves = {
        name: np.array([experiment.score(trained, [replay] * args.seeds) for replay in replays])
        for name, trained in policies.items()
    }
    rates = [100 * replay.counts["errors"] / replay.counts["words"] for replay in replays]
    report_curves(rates, curves)
    if args.plot:
        plot_curves(rates, curves, args.plot)

    as_logged = ODDS.index(1.0)
    report_predictions(experiment, policies, {n: curve[as_logged] for n, curve in curves.items()})
    turns = {source: replays[as_logged].counts[source] for source in (*SOURCES, "none")}
    shares = (f"{source} {count / sum(turns.values()):.1%}" for source, count in turns.items())
    print("\nRecordings replayed:", ", ".join(shares))


if __name__ == "__main__":
    main()
