"""How often the decoders are right, and whether simulated turns are understood as real ones are.

    python benchmarks/semantics.py CORPORA

Everything is learned from a corpus's learn file, as public data, and measured on its check file.
"""

import argparse
from pathlib import Path

import polars as pl
import pyarrow as pa
from corpora import learn_restaurants, read_corpus
from intervals import interval, print_table

import mishear
from mishear.corpus.settings import LearnSettings
from mishear.learning.fitting import learn
from mishear.model.folder import Model
from mishear.semantics.decoder import load_decoder
from mishear.semantics.keys import same_acts
from mishear.semantics.ontology import read_ontology
from mishear.semantics.questions import question_of, system_acts
from mishear.semantics.withholding import values_in

SEEDS, SAMPLES = range(5), 10
FEWEST_TURNS = 40
PAIR = ["question", "answer"]


def decoding(model: Model, check: pa.Table) -> list[str]:
    """The share of acts that `true` gets exactly right, from references and from hypotheses."""
    decoder, asked = load_decoder(model.tables, "true"), system_acts(check)
    decoded = (decoder.decode_many(check[text], asked) for text in ("reference", "hypothesis"))
    return [f"{same_acts(acts, check['act']).mean():.1%}" for acts in decoded]


def decoding_unseen_cuisines(logs: pa.Table, check: pa.Table, folder: Path) -> list[str]:
    """Learn with every third cuisine left out of the logs, and check on those cuisines."""
    hidden = set(read_ontology(folder / "ontology.json")["food"][::3])

    def only(turns: pa.Table, naming_one: bool) -> pa.Table:
        acts = turns["act"].to_pylist()
        return turns.filter([bool(values_in(act) & hidden) == naming_one for act in acts])

    return decoding(learn_restaurants(only(logs, False), folder, "fixed"), only(check, True))


def understood(turns: pa.Table) -> pl.DataFrame:
    """For each pair of first types, its turns and the share whose act was decoded exactly."""
    types = (list(map(question_of, turns[name].to_pylist())) for name in ("system_act", "act"))
    rows = dict(zip(PAIR, types, strict=True), right=same_acts(turns["act"], turns["heard_act"]))
    return pl.DataFrame(rows).group_by(PAIR).agg(pl.len(), pl.mean("right")).sort(PAIR)


def report_understanding(model: Model, check: pa.Table) -> None:
    """Under `logged`: in all, from real references, and for each question and answer, from acts."""
    heard = mishear.load(model).hear_many(check.drop_columns("nbest"), samples=SAMPLES)
    shares = (same_acts(turns["act"], turns["heard_act"]).mean() for turns in (check, heard))
    print("\nActs decoded exactly: {:.1%} in the logs, {:.1%} simulated".format(*shares))

    real = understood(check).filter(pl.col("len") >= FEWEST_TURNS)
    acts, runs = check.select(["id", "dialogue", "system_act", "act"]), []
    for seed in SEEDS:
        simulated = understood(mishear.load(model, seed).hear_many(acts, samples=SAMPLES))
        runs.append(real.select(PAIR).join(simulated, PAIR, maintain_order="left")["right"])
    rows = [
        [question, answer, str(count), f"{share:.2f}", f"{mean:.2f}"]
        for question, answer, count, share, mean in zip(*real, sum(runs) / len(runs), strict=True)
    ]
    header = ["Question", "Answer", "Turns", "Real", "Simulated"]
    print_table("Chance of being understood", header, rows)
    print("\nMean gap:", interval(((run - real["right"]).abs().mean() for run in runs), 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds dstc2/ and atis/")
    corpora = parser.parse_args().corpora
    folder = corpora / "dstc2"
    (logs, check), (atis, atis_check) = read_corpus(folder), read_corpus(corpora / "atis")
    model = learn_restaurants(logs, folder, "contextual")
    intents = learn([atis], LearnSettings("fixed", min_callers=1))
    rows = [
        ["DSTC2", *decoding(model, check)],
        ["Cuisines known only from the ontology", *decoding_unseen_cuisines(logs, check, folder)],
        ["ATIS intents", *decoding(intents, atis_check)],
    ]
    print_table("Acts exactly right", ["", "From references", "From real hypotheses"], rows)
    report_understanding(model, check)


if __name__ == "__main__":
    main()
