"""Does training on simulated errors help an intent classifier behind a real recogniser?

Each classifier learns every row of SLURP twice: as it was said, and with some kind of noise.
All are tested on the real hypotheses of other sentences.

    python benchmarks/noisy_training.py CORPORA
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import nlpaug.augmenter.word as nlpaug
import numpy as np
import pyarrow as pa
from corpora import error_rate, read_corpus
from intervals import interval, print_table
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import Pipeline, make_pipeline

import mishear
from mishear.learning.fitting import learn

Noise = Callable[[list[str], int], list[str]]
"""From texts and a seed to noisy texts."""

READINGS: dict[str, dict[str, Any]] = {
    "Folded words": {},
    "Exact tokens": {"lowercase": False, "token_pattern": r"\S+"},
}
"""The first classifier ignores capitals and punctuation, and the second does not."""
STEPS = 100_000


def mishear_noise(model: Any, texts: list[str], seed: int, wer: float | None = None) -> list[str]:
    return mishear.load(model, seed, wer=wer).hear_many(texts)["hypothesis"].to_pylist()


def nlpaug_noise(augmenter: Any, texts: list[str], seed: int) -> list[str]:
    random.seed(seed)
    np.random.seed(seed)
    return [augmenter.augment(text)[0] for text in texts]


def train(logs: pa.Table, noisy: list[str], reading: dict[str, Any], seed: int) -> Pipeline:
    said, intents = logs["reference"].to_pylist(), logs["intent"].to_pylist()
    copies, examples = Counter(said), defaultdict(float)
    for text, noise, intent in zip(said, noisy, intents, strict=True):
        # Some sentences were recorded many times. Each weighs the same.
        examples[text, intent] += 1 / copies[text]
        examples[noise, intent] += 1 / copies[text]
    weights, passes = np.array(list(examples.values())), -(-STEPS // len(examples))
    linear = SGDClassifier("log_loss", alpha=1e-5, max_iter=passes, tol=None, random_state=seed)
    classifier = make_pipeline(TfidfVectorizer(**reading), linear)
    texts, labels = zip(*examples, strict=True)
    return classifier.fit(texts, labels, sgdclassifier__sample_weight=weights / weights.mean())


def accuracy(classifier: Pipeline, check: pa.Table, column: str) -> float:
    return 100 * classifier.score(check[column].to_pylist(), check["intent"].to_pylist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds slurp/")
    parser.add_argument("--model", default="whisper-large", help="one that never saw SLURP")
    parser.add_argument("--learned", help="a model of slurp/learn.jsonl, to save learning one")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()

    logs, check = read_corpus(args.corpora / "slurp")
    said, heard = logs["reference"].to_pylist(), logs["hypothesis"].to_pylist()
    share = error_rate(said, heard)
    noises: dict[str, Noise] = {
        "none": lambda texts, seed: texts,
        "nlpaug, deleting words": partial(nlpaug_noise, nlpaug.RandomWordAug(aug_p=share)),
        "nlpaug, misspelling": partial(nlpaug_noise, nlpaug.SpellingAug(aug_p=share)),
        args.model: partial(mishear_noise, args.model),
        f"{args.model}, at SLURP's rate": partial(mishear_noise, args.model, wer=share),
        "learned from SLURP": partial(mishear_noise, args.learned or learn([logs])),
        "real hypotheses": lambda texts, seed: heard,
    }
    seeds, rows, scores = range(args.seeds), [], {}
    for name, noise in noises.items():
        copies = [noise(said, seed) for seed in seeds]
        rows.append([name, f"{fmean(error_rate(said, noisy) for noisy in copies):.1%}"])
        for kind, reading in READINGS.items():
            trained = [train(logs, copies[seed], reading, seed) for seed in seeds]
            scores[name, kind] = [accuracy(it, check, "hypothesis") for it in trained]
            gains = np.subtract(scores[name, kind], scores["none", kind])
            rows[-1] += [f"{fmean(scores[name, kind]):.2f}", interval(gains)]
            if name == "none":
                clean = fmean(accuracy(it, check, "reference") for it in trained)
                print(f"{kind}: {clean:.2f}% right on what was said")
    print_table(
        "Intents right on real hypotheses, % (95% intervals over seeds)",
        ["Noise in training", "Its WER", *(it for kind in READINGS for it in (kind, "Gain"))],
        rows,
    )


if __name__ == "__main__":
    main()
