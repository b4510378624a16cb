"""Does `mishear test` predict how a bot fares behind the real recogniser?

Three intent classifiers of different sturdiness are tested on SLURP's check sentences under a model
learned from its other sentences, and then on the real hypotheses of the same rows.

    python benchmarks/bot_predictions.py CORPORA
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

from corpora import read_corpus
from intervals import interval, print_table
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import SGDClassifier

import mishear
from mishear.learning.fitting import learn

Bot = Callable[[str], str]


def train(examples: list[tuple[str, str]], **features: Any) -> Bot:
    """A linear classifier, which answers without scikit-learn's cost for each call."""
    texts, intents = zip(*sorted(set(examples)), strict=True)
    counter = CountVectorizer(**features)
    fitted = SGDClassifier("log_loss", random_state=0).fit(counter.fit_transform(texts), intents)
    split, places, weights = counter.build_analyzer(), counter.vocabulary_, fitted.coef_.T.copy()

    def bot(text: str) -> str:
        found = [places[feature] for feature in split(text) if feature in places]
        return fitted.classes_[(weights[found].sum(0) + fitted.intercept_).argmax()]

    return bot


def three_bots(rows: list[dict[str, Any]]) -> dict[str, Bot]:
    said = [(row["reference"], row["intent"]) for row in rows]
    heard = [(row["hypothesis"], row["intent"]) for row in rows]
    exact = {"lowercase": False, "token_pattern": r"\S+"}
    return {
        "exact word pairs": train(said, ngram_range=(2, 2), **exact),
        "words": train(said),
        "letters, trained on errors": train(said + heard, analyzer="char_wb", ngram_range=(3, 4)),
    }


def real_pass_rate(bot: Bot, rows: list[dict[str, Any]]) -> float:
    """As `mishear test` counts: of the rows that the bot gets right on clean text."""
    sound = [row for row in rows if bot(row["reference"]) == row["intent"]]
    return 100 * fmean(bot(row["hypothesis"]) == row["intent"] for row in sound)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds slurp/")
    parser.add_argument("--learned", help="a model of slurp/learn.jsonl, to save learning one")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()

    logs, check = read_corpus(args.corpora / "slurp")
    model, cases = args.learned or learn([logs]), check.to_pylist()
    sims = [mishear.load(model, seed) for seed in range(args.seeds)]
    real, predicted = {}, {}
    for name, bot in three_bots(logs.to_pylist()).items():
        real[name] = real_pass_rate(bot, cases)
        reports = (mishear.check_bot(sim, cases, bot, samples=5) for sim in sims)
        predicted[name] = [100 * report.pass_rate.value for report in reports]
    print_table(
        "Pass rates, % (95% intervals over seeds)",
        ["Bot", "Real", "Predicted", "Predicted less real"],
        (
            [name, f"{real[name]:.2f}", interval(rates), interval(r - real[name] for r in rates)]
            for name, rates in predicted.items()
        ),
    )
    alike = sorted(real, key=real.__getitem__) == sorted(real, key=lambda n: fmean(predicted[n]))
    print("\nThe bots rank", "alike" if alike else "differently")


if __name__ == "__main__":
    main()
