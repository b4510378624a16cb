"""The word error rates of `fragment`, as published and calibrated, and of `fixed`.

    python benchmarks/calibration.py CORPORA

Each channel learns from a corpus's learn file, and hears its check file 20 times.
"""

import argparse
from pathlib import Path

import pyarrow as pa
from corpora import read_corpus
from intervals import print_table

import mishear
from mishear.corpus.settings import LearnSettings
from mishear.learning.fitting import learn
from mishear.text.align import word_errors


def error_rate(turns: pa.Table) -> str:
    errors, words = word_errors(turns["reference"], turns["hypothesis"])
    return f"{errors[words > 0].sum() / words.sum():.1%}"


def measure(folder: Path) -> list[str]:
    logs, check = read_corpus(folder)
    fragment, fixed = (
        learn([logs], LearnSettings(name, min_callers=1)) for name in ("fragment", "fixed")
    )
    simulators = [
        mishear.load(fragment, decoder="none", as_published=True),
        mishear.load(fragment, decoder="none"),
        mishear.load(fixed, decoder="none"),
    ]
    heard = (sim.hear_many(check, samples=20) for sim in simulators)
    return [folder.name, *map(error_rate, (logs, check, *heard))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    folders = sorted(path.parent for path in parser.parse_args().corpora.glob("*/learn.jsonl"))
    header = "Corpus", "Real, learn", "Real, check", "As published", "`fragment`", "`fixed`"
    print_table("Word error rates", header, map(measure, folders))
