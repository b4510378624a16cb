"""How like held-out logs the contextual channel's errors are.

    python benchmarks/realism.py CORPORA

CORPORA holds dstc2, atis, earnings21 and librispeech, each with learn.jsonl and check.jsonl.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein
from sklearn.metrics import roc_auc_score

import mishear
from mishear.corpus.settings import LearnSettings
from mishear.evaluation.assessment import evaluate
from mishear.evaluation.trial import load_channels
from mishear.formats import read_turns
from mishear.learning.fitting import learn
from mishear.model.folder import Model
from mishear.semantics.keys import same_acts
from mishear.text.align import word_errors
from mishear.text.tokens import tokenise

CORPORA = ("dstc2", "atis", "earnings21", "librispeech")
CURVE = (100, 250, 500, 1000, 2500, 5000)
CONTEXTUAL = LearnSettings(channel="contextual")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    folder = parser.parse_args().corpora
    logs = {
        name: [
            pl.DataFrame(read_turns(str(folder / name / f"{n}.jsonl"))) for n in ("learn", "check")
        ]
        for name in CORPORA
    }
    show("Corpus", "WER", "New edits", "AUC: `contextual`", "`fragment`", "`fixed`")
    for name, (known, real) in logs.items():
        compare_channels(name, known, real)
    describe_dialogues(*logs["dstc2"])
    learning_curve(*logs["dstc2"])


def compare_channels(name: str, known: pl.DataFrame, real: pl.DataFrame) -> None:
    model = learn([known.to_arrow()])
    channels = {c: sim for c, sim in load_channels(model).items() if c not in ("phonetic", "task")}
    report = evaluate(channels, [real.to_arrow()])
    seen, simulated = set(edits(known)), simulate(model, real, samples=5)
    wers = (f"{wer(turns):.1%}" for turns in (real, simulated))
    new = (f"{np.mean([e not in seen for e in edits(t)]):.0%}" for t in (real, simulated))
    aucs = (f"{scores.auc_words.value:.3f}" for scores in report.channels.values())
    show(name, " / ".join(wers), " / ".join(new), *aucs)


def describe_dialogues(known: pl.DataFrame, real: pl.DataFrame) -> None:
    simulated = simulate(learn([known.to_arrow()], CONTEXTUAL), real, samples=10, nbest=10)
    show("\nOn DSTC2", "Real", "Simulated")
    sides = [measure(turns) for turns in (real.with_columns(sample=0), simulated)]
    for name in sides[0]:
        show(name, *(f"{side[name]:.3f}" for side in sides))


def measure(turns: pl.DataFrame) -> dict[str, float]:
    turns = turns.sort("sample", "dialogue", "turn")
    errors, words = word_errors(turns["reference"], turns["hypothesis"])
    wrong, later = errors > 0, turns["turn"].to_numpy() > 0
    entries = turns.with_row_index().explode("nbest")
    listed, _ = word_errors(entries["reference"], entries["nbest"].struct["hypothesis"])
    best = np.minimum.reduceat(listed, np.flatnonzero(entries["index"].is_first_distinct()))
    by_condition = turns.sort("condition").group_by("condition", maintain_order=True)
    return {f"WER in condition {name}": wer(part) for (name,), part in by_condition} | {
        "A turn is wrong, after a wrong turn": wrong[later & np.roll(wrong, 1)].mean(),
        "And after a right one": wrong[later & ~np.roll(wrong, 1)].mean(),
        "AUC of confidence for a right hypothesis": roc_auc_score(~wrong, turns["confidence"]),
        "Oracle WER of the 10-best list": best.sum() / words.sum(),
        "The truth is on the list when the top is wrong": (best[wrong] == 0).mean(),
        "The decoded act is right": same_acts(turns["act"], turns["heard_act"]).mean(),
    }


def learning_curve(known: pl.DataFrame, real: pl.DataFrame) -> None:
    show("\nTurns learned from", "Their WER", "Simulated WER", "AUC")
    shuffled = known.drop("act", "heard_act").sample(fraction=1, shuffle=True, seed=0)
    for size in (*CURVE, known.height):
        channels = load_channels(learn([shuffled[:size].to_arrow()], CONTEXTUAL))
        scores = evaluate(channels, [real.to_arrow()]).channels["contextual"]
        rates = f"{wer(shuffled[:size]):.1%}", f"{scores.wer.value:.1%}"
        show(f"{size:,}", *rates, f"{scores.auc_words.value:.3f}")


def simulate(model: Model, turns: pl.DataFrame, samples: int, nbest: int = 1) -> pl.DataFrame:
    return pl.DataFrame(mishear.load(model, nbest=nbest).hear_many(turns, samples=samples))


def wer(turns: pl.DataFrame) -> float:
    errors, words = word_errors(turns["reference"], turns["hypothesis"])
    return errors.sum() / words.sum()


def edits(turns: pl.DataFrame) -> list[tuple[int, int]]:
    """The said and the heard word of each edit, with 0 for none."""
    sides = (tokenise(turns[name]) for name in ("reference", "hypothesis"))
    said, heard = ([ids.tolist() for ids in np.split(s.ids, s.offsets[1:-1])] for s in sides)
    return [
        (0 if tag == "insert" else first[i], 0 if tag == "delete" else second[j])
        for first, second in zip(said, heard, strict=True)
        for tag, i, j in Levenshtein.editops(first, second)
    ]


def show(*cells: str) -> None:
    print(" | ".join(cells), flush=True)


if __name__ == "__main__":
    main()
