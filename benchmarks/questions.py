"""Is each kind of answer to each kind of question understood as often as in DSTC2's check file?

python benchmarks/questions.py CORPORA
"""

import argparse
from pathlib import Path

import polars as pl
from intervals import interval, print_table

import mishear
from mishear.corpus.settings import LearnSettings, UserFile
from mishear.learning.fitting import learn
from mishear.semantics.keys import same_acts
from mishear.text.acts import parse_act

FEWEST_TURNS = 40
SEEDS = range(5)
SAMPLES = 10
PAIR = ["question", "answer"]


def understood(turns: pl.DataFrame) -> pl.DataFrame:
    """For each pair of first types, its turns and the share whose act was decoded exactly."""

    def types(acts: pl.Series) -> list[str]:
        return [parse_act(act)[0].type for act in acts]

    right = same_acts(turns["act"].to_arrow(), turns["heard_act"].to_arrow())
    rows = {"question": types(turns["system_act"]), "answer": types(turns["act"]), "right": right}
    return pl.DataFrame(rows).group_by(PAIR).agg(pl.len(), pl.mean("right")).sort(PAIR)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds dstc2/")
    parser.add_argument("--min-callers", type=int, default=1)
    args = parser.parse_args()
    folder = args.corpora / "dstc2"
    logs, check = (pl.read_ndjson(folder / f"{name}.jsonl") for name in ("learn", "check"))
    ontology = UserFile("ontology.json", (folder / "ontology.json").read_bytes())
    settings = LearnSettings("contextual", ontology=ontology, min_callers=args.min_callers)
    model = learn([logs.to_arrow()], settings)
    real = understood(check).filter(pl.col("len") >= FEWEST_TURNS)

    def rates(turns: pl.DataFrame) -> pl.Series:
        return real.select(PAIR).join(understood(turns), PAIR, "left", maintain_order="left")[
            "right"
        ]

    def simulated(seed: int, *fields: str) -> pl.Series:
        acts = check.select("id", "dialogue", "act", *fields).to_arrow()
        turns = pl.DataFrame(mishear.load(model, seed).hear_many(acts, samples=SAMPLES))
        return rates(turns.select("id", "act", "heard_act").join(check["id", "system_act"], "id"))

    runs = {
        "Simulated": [simulated(seed, "system_act") for seed in SEEDS],
        "Without the question": [simulated(seed) for seed in SEEDS],
        "The learning file": [rates(logs)],
    }
    columns = [real["right"], *(sum(each) / len(each) for each in runs.values())]
    rows = [
        [*pair, str(count), *(f"{share:.2f}" for share in shares)]
        for pair, count, *shares in zip(real[PAIR].rows(), real["len"], *columns, strict=True)
    ]
    gaps = [
        interval(((run - real["right"]).abs().mean() for run in each), 3) for each in runs.values()
    ]
    header = ["Question", "Answer", "Turns", "Real", *runs]
    print_table("Chance of being understood", header, [*rows, ["Mean gap", "", "", "", *gaps]])


if __name__ == "__main__":
    main()
