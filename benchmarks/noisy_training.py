"""Does training on simulated errors help an intent classifier behind a real recogniser?

Each classifier learns every row of SLURP twice: as it was said, and with some kind of noise.
All are tested on the real hypotheses of other sentences.

    python benchmarks/noisy_training.py CORPORA
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import nlpaug.augmenter.word as nlpaug
import numpy as np
import pyarrow as pa
from intervals import interval, print_table
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier

import mishear
from mishear.formats import read_turns
from mishear.learning.fitting import learn
from mishear.text.align import word_errors

Noise = Callable[[list[str], int], list[str]]
"""From texts and a seed to noisy texts."""


def mishear_noise(model: Any, texts: list[str], seed: int) -> list[str]:
    return mishear.load(model, seed).hear_many(texts)["hypothesis"].to_pylist()


def nlpaug_noise(augmenter: Any, texts: list[str], seed: int) -> list[str]:
    random.seed(seed)
    np.random.seed(seed)
    return [augmenter.augment(text)[0] for text in texts]


def error_rate(said: list[str], heard: list[str]) -> float:
    errors, words = word_errors(said, heard)
    return errors.sum() / words.sum()


def accuracy(logs: pa.Table, noisy: list[str], check: pa.Table, seed: int) -> float:
    said, intents = logs["reference"].to_pylist(), logs["intent"].to_pylist()
    copies, words = Counter(said), TfidfVectorizer()
    # Some sentences were recorded many times. Each weighs the same.
    weights = [len(said) / len(copies) / copies[text] for text in said]
    classifier = SGDClassifier("log_loss", alpha=1e-5, max_iter=10, tol=None, random_state=seed)
    classifier.fit(words.fit_transform(said + noisy), intents * 2, sample_weight=weights * 2)
    heard = words.transform(check["hypothesis"].to_pylist())
    return 100 * classifier.score(heard, check["intent"].to_pylist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds slurp/")
    parser.add_argument("--model", default="whisper-large", help="one that never saw SLURP")
    parser.add_argument("--learned", help="a model of slurp/learn.jsonl, to save learning one")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()

    logs, check = (read_turns(args.corpora / "slurp" / f"{n}.jsonl") for n in ("learn", "check"))
    said, heard = logs["reference"].to_pylist(), logs["hypothesis"].to_pylist()
    share = error_rate(said, heard)
    noises: dict[str, Noise] = {
        "none": lambda texts, seed: texts,
        "nlpaug, deleting words": partial(nlpaug_noise, nlpaug.RandomWordAug(aug_p=share)),
        "nlpaug, misspelling": partial(nlpaug_noise, nlpaug.SpellingAug(aug_p=share)),
        args.model: partial(mishear_noise, args.model),
        "learned from SLURP": partial(mishear_noise, args.learned or learn([logs])),
        "real hypotheses": lambda texts, seed: heard,
    }
    rows, scores = [], {}
    for name, noise in noises.items():
        copies = [noise(said, seed) for seed in range(args.seeds)]
        scores[name] = [accuracy(logs, noisy, check, seed) for seed, noisy in enumerate(copies)]
        wer = fmean(error_rate(said, noisy) for noisy in copies)
        gains = np.subtract(scores[name], scores["none"])
        rows.append([name, f"{wer:.1%}", interval(scores[name]), interval(gains)])
    print_table(
        "Intents right on real hypotheses, % (95% intervals over seeds)",
        ["Noise in training", "Its WER", "Accuracy", "Gain over none"],
        rows,
    )


if __name__ == "__main__":
    main()
