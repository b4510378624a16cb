"""How good are the utterance model and the decoders?

Everything is learned from a corpus's learn file and measured on its check file.

    python benchmarks/semantics.py CORPORA
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl
from intervals import interval, print_table

import mishear
from mishear.corpus.settings import LearnSettings, UserFile
from mishear.learning.fitting import learn
from mishear.semantics.decoder import load_decoder
from mishear.semantics.keys import same_acts
from mishear.semantics.ontology import Ontology, read_ontology
from mishear.semantics.utterances import UtteranceModel
from mishear.text.acts import Item, parse_act, semantic_units
from mishear.text.tokens import tokenise

SEEDS = range(5)
Tables = dict[str, pl.DataFrame]


def fit(turns: pl.DataFrame, ontology: Ontology | None = None) -> Tables:
    table = turns.to_arrow()
    given = UserFile("ontology", json.dumps(ontology).encode()) if ontology else None
    return learn([table], LearnSettings("fixed", ontology=given, min_callers=1)).tables


def decode(tables: Tables, name: str, turns: pl.DataFrame, field: str) -> pl.Series:
    asked, keys = turns.get_column("system_act", default=None), 1 + np.arange(turns.height)
    return pl.Series(load_decoder(tables, name).decode_many(turns[field], asked, keys))


def accuracy(acts: pl.Series, truth: pl.Series) -> float:
    return 100 * same_acts(acts.to_arrow(), truth.to_arrow()).mean()


def total_variation(first: Iterable[object], second: Iterable[object]) -> float:
    a, b = Counter(first), Counter(second)
    return sum(abs(a[key] / a.total() - b[key] / b.total()) for key in a | b) / 2


def values(act: str) -> set[Item]:
    return {item for part in parse_act(act) for item in part.items if item.value}


def report_utterances(tables: Tables, check: pl.DataFrame) -> None:
    model, real = UtteranceModel(tables), check["reference"]
    keys = np.arange(check.height)
    said = [
        pl.Series(model.say_many(check["act"], keys + seed * len(keys), check["system_act"]))
        for seed in SEEDS
    ]
    distances = (total_variation(tokenise(s).sizes(), tokenise(real).sizes()) for s in said)
    rows = [
        ["Total variation of lengths", "", interval(distances, 3)],
        ["Distinct wordings", str(real.n_unique()), interval((s.n_unique() for s in said), 0)],
    ]
    print_table("Utterances for DSTC2's acts", ["", "Real", "Generated"], rows)


def report_decoder(cases: dict[str, tuple[Tables, pl.DataFrame]]) -> None:
    rows = []
    for name, (tables, check) in cases.items():
        decoded = (decode(tables, "true", check, field) for field in ("reference", "hypothesis"))
        figures = (f"{accuracy(acts, check['act']):.1f}" for acts in decoded)
        rows.append([name, str(check.height), *figures])
    print_table("Acts exactly right (%)", ["", "Turns", "References", "Hypotheses"], rows)


def without_foods(
    turns: pl.DataFrame, check: pl.DataFrame, ontology: Ontology
) -> tuple[Tables, pl.DataFrame]:
    """Learn with every third cuisine left out of the logs, and check on those cuisines."""
    hidden = {Item("food", value) for value in ontology["food"][::3]}

    def has_one(frame: pl.DataFrame) -> pl.Series:
        return pl.Series([bool(values(act) & hidden) for act in frame["act"]])

    return fit(turns.filter(~has_one(turns)), ontology), check.filter(has_one(check))


def mistakes(heard: pl.Series, truth: pl.Series) -> list[tuple[str, str]]:
    """Each semantic unit that was lost or added, without its value."""
    found = []
    for pair in zip(heard, truth, strict=True):
        got, meant = (set(semantic_units(act)) for act in pair)
        found += [("lost", unit.partition("=")[0]) for unit in meant - got]
        found += [("added", unit.partition("=")[0]) for unit in got - meant]
    return found


def report_imitation(tables: Tables, turns: pl.DataFrame, check: pl.DataFrame) -> None:
    simulator = mishear.load(learn([turns.to_arrow()], LearnSettings("contextual", min_callers=1)))
    simulated = pl.DataFrame(simulator.hear_many(check.drop("nbest").to_arrow(), samples=5))
    cases = {"The logs": check} | {
        f"{name}, {kind}": frame.with_columns(heard_act=decode(tables, name, frame, "hypothesis"))
        for name, kind, frame in (
            ("logged", "real hypotheses", check),
            ("logged", "simulated hypotheses", simulated),
            ("true", "real hypotheses", check),
        )
    }
    real = mistakes(check["heard_act"], check["act"])
    rows = [
        [
            name,
            f"{accuracy(case['heard_act'], case['act']):.1f}",
            f"{100 * (case['heard_act'] == 'null()').mean():.1f}",
            f"{total_variation(mistakes(case['heard_act'], case['act']), real):.2f}",
        ]
        for name, case in cases.items()
    ]
    header = ["", "Right (%)", "null() (%)", "Distance of mistakes"]
    print_table("Imitating DSTC2's own decoder", header, rows)
    same = accuracy(cases["logged, real hypotheses"]["heard_act"], check["heard_act"])
    print(f"\nThe imitation gives the logged act for {same:.1f}% of real hypotheses.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds dstc2/ and atis/")
    corpora = parser.parse_args().corpora
    turns, check, atis, atis_check = (
        pl.read_ndjson(corpora / corpus / f"{part}.jsonl")
        for corpus in ("dstc2", "atis")
        for part in ("learn", "check")
    )
    ontology = read_ontology(corpora / "dstc2" / "ontology.json")
    tables = fit(turns, ontology)
    report_utterances(tables, check)
    report_decoder(
        {
            "DSTC2": (tables, check),
            "DSTC2, no ontology": (fit(turns), check),
            "DSTC2, from 500 turns": (fit(turns.sample(500, seed=0), ontology), check),
            "DSTC2, cuisines known only from the ontology": without_foods(turns, check, ontology),
            "ATIS intents": (fit(atis), atis_check),
        }
    )
    report_imitation(tables, turns, check)


if __name__ == "__main__":
    main()
