"""Do the report's 95% intervals hold the truth 95% of the time?

Each trial draws 40 of DSTC2's callers, with replacement. The true word error rate is then that of
the whole check file. The detector is given two seeds of one channel, so the true AUC is 0.5.

    python benchmarks/evaluation.py CORPORA
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from corpora import error_rate, read_corpus

import mishear
from mishear.corpus.settings import LearnSettings
from mishear.evaluation.alignment import align_turns
from mishear.evaluation.detector.detection import Detection
from mishear.evaluation.intervals import BUCKETS, ratio
from mishear.learning.fitting import learn
from mishear.reporting.estimate import Estimate

CALLERS, TRIALS = 40, 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    logs, check = read_corpus(parser.parse_args().corpora / "dstc2")
    model, real = learn([logs], LearnSettings(channel="contextual")), pl.DataFrame(check)
    simulator = mishear.load(model, decoder="none")
    callers = real.select("speaker", "reference", "hypothesis").partition_by("speaker")
    errors, words = pl.col("errors"), pl.col("words")
    wer = error_rate(real["reference"], real["hypothesis"])

    def hear(turns: pl.DataFrame) -> pl.DataFrame:
        heard = pl.DataFrame(simulator.hear_many(turns["reference"].to_list()))
        unlisted = pl.lit(None, pl.List(pl.String))
        return turns.with_columns(heard.select("hypothesis", "confidence"), alternatives=unlisted)

    def trial(seed: int) -> dict[str, bool]:
        drawn = np.random.default_rng(seed).integers(len(callers), size=CALLERS)
        turns = pl.concat(callers[at].with_columns(bucket=n) for n, at in enumerate(drawn))
        counted = align_turns(turns).turns
        by_turn = counted.with_columns(bucket=pl.col("row") % BUCKETS)
        aucs = Detection(hear(turns), hear(turns), model).aucs
        return {
            "word error rate": holds(ratio(counted, errors, words), wer),
            "the same, if turns were resampled": holds(ratio(by_turn, errors, words), wer),
            **{name: holds(auc, 0.5) for name, auc in aucs.items()},
        }

    for held in pl.DataFrame(map(trial, range(TRIALS))):
        print(f"{held.name:36}{held.mean():.0%} of {TRIALS} intervals")


def holds(estimate: Estimate, truth: float) -> bool:
    return estimate.low <= truth <= estimate.high


if __name__ == "__main__":
    main()
