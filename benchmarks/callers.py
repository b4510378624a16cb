"""How long simulated users' dialogues last and how often they succeed, beside DSTC2's callers'.

    python benchmarks/callers.py CORPORA

The simulated users speak to the rule-based manager. The real ones had another.
"""

import argparse
from pathlib import Path

import polars as pl
from corpora import learn_restaurants, read_corpus, restaurants

import mishear
from mishear.dialogue import simulate_dialogues

DIALOGUES = 10_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds dstc2/")
    folder = parser.parse_args().corpora / "dstc2"
    logs, real = read_corpus(folder)
    simulator = mishear.load(learn_restaurants(logs, folder, "contextual"), nbest=5)
    simulated = simulate_dialogues(simulator, restaurants(folder), range(DIALOGUES))
    for name, turns in {"real": real, "simulated": simulated}.items():
        calls = pl.DataFrame(turns).group_by("dialogue").agg(pl.len(), pl.last("success"))
        length, success = calls["len"].mean(), calls["success"].mean()
        print(f"{name}: {length:.1f} turns a dialogue, {success:.1%} succeed")


if __name__ == "__main__":
    main()
