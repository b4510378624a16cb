"""How like held-out logs the default channel's errors are.

    python benchmarks/realism.py CORPORA [NAME...]

CORPORA has a folder for each corpus, with learn.jsonl and check.jsonl.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from corpora import error_rate, read_corpus
from sklearn.metrics import roc_auc_score

import mishear
from mishear.corpus.settings import LearnSettings
from mishear.evaluation.assessment import evaluate
from mishear.evaluation.trial import load_channels
from mishear.learning.fitting import learn
from mishear.model.folder import Model
from mishear.semantics.keys import same_acts
from mishear.text.align import word_errors

CORPORA = (
    *("slurp", "meetings", "atis", "earnings21", "librispeech", "dstc2"),
    *("spanish", "japanese"),
)
AUCS = ("auc_listener", "auc_words", "auc_written")
SEEDS = range(3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("names", nargs="*", default=CORPORA)
    args = parser.parse_args()
    show("Corpus", "WER, real / simulated", *AUCS)
    for name in args.names:
        known, real = read_corpus(args.corpora / name)
        model = learn([known], LearnSettings(channel="contextual"))
        judge(name, model, pl.DataFrame(real))
        if name == "dstc2":
            describe_dialogues(model, pl.DataFrame(real))


def judge(name: str, model: Model, real: pl.DataFrame) -> None:
    turns = real.drop("nbest", "act", "heard_act", "confidence", strict=False).to_arrow()
    reports = [evaluate(load_channels(model, seed=seed), [turns]) for seed in SEEDS]
    scores = [report.channels["contextual"] for report in reports]
    rates = f"{reports[0].real.wer.value:.1%} / {np.mean([s.wer.value for s in scores]):.1%}"
    aucs = [[getattr(score, auc) for score in scores] for auc in AUCS]
    show(
        name, rates, *(f"{np.mean([a.value for a in auc]):.3f}" if all(auc) else "" for auc in aucs)
    )


def describe_dialogues(model: Model, real: pl.DataFrame) -> None:
    simulated = pl.DataFrame(mishear.load(model, nbest=10).hear_many(real, samples=5))
    sides = [measure(turns) for turns in (real.with_columns(sample=0), simulated)]
    for name in sides[0]:
        show(f"    {name}", *(f"{side[name]:.3f}" for side in sides))


def measure(turns: pl.DataFrame) -> dict[str, float]:
    turns = turns.sort("sample", "dialogue", "turn")
    errors, words = word_errors(turns["reference"], turns["hypothesis"])
    wrong, later = errors > 0, turns["turn"].to_numpy() > 0
    entries = turns.with_row_index().explode("nbest")
    listed, _ = word_errors(entries["reference"], entries["nbest"].struct["hypothesis"])
    best = np.minimum.reduceat(listed, np.flatnonzero(entries["index"].is_first_distinct()))
    by_condition = turns.sort("condition").group_by("condition", maintain_order=True)
    rates = {
        f"WER in condition {name}": error_rate(part["reference"], part["hypothesis"])
        for (name,), part in by_condition
    }
    return rates | {
        "A turn is wrong, after a wrong turn": wrong[later & np.roll(wrong, 1)].mean(),
        "And after a right one": wrong[later & ~np.roll(wrong, 1)].mean(),
        "AUC of confidence for a right hypothesis": roc_auc_score(~wrong, turns["confidence"]),
        "Oracle WER of the 10-best list": best.sum() / words.sum(),
        "The truth is on the list when the top is wrong": (best[wrong] == 0).mean(),
        "The decoded act is right": same_acts(turns["act"], turns["heard_act"]).mean(),
    }


def show(*cells: str) -> None:
    print(" | ".join(cells), flush=True)


if __name__ == "__main__":
    main()
