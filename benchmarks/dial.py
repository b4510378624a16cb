"""How close each of Pietquin's three channels lands to the word error rate that is asked for.

    python benchmarks/dial.py CORPORA

Each learns from a corpus's learn file, then hears its check file, repeated to 100,000 words.
A cell has two relative errors: on the input that was tuned on, as `--wer` does, and on fresh draws.
"""

import argparse
import math
from pathlib import Path

import jiwer
import pyarrow as pa

import mishear
from mishear.corpus.settings import LearnSettings
from mishear.formats import read_turns
from mishear.learning.fitting import learn
from mishear.text.tokens import words

RATES = (0.02, 0.1, 0.3, 0.6)
WORDS = 100_000


def tasks(texts: list[str]) -> list[str]:
    """These corpora name no tasks, so length stands in."""
    return ["short" if len(text.split()) < 6 else "long" for text in texts]


def measure(folder: Path) -> None:
    logs = read_turns(str(folder / "learn.jsonl")).select(["reference", "hypothesis"])
    texts = read_turns(str(folder / "check.jsonl"))["reference"].to_pylist()
    texts = [" ".join(spoken) for spoken in map(words, texts) if spoken]
    texts *= math.ceil(WORDS / len(" ".join(texts).split()))
    turns = pa.table({"reference": texts, "task": tasks(texts)})
    cases = {
        "fixed": ("fixed", logs),
        "task": ("task", logs.append_column("task", [tasks(logs["reference"].to_pylist())])),
        "phonetic": ("phonetic", logs),
        "phonetic, no logs": ("phonetic", logs.select(["reference"])),
    }
    for name, (channel, corpus) in cases.items():
        model, reached = learn([corpus], LearnSettings(channel=channel)), []
        for rate in RATES:
            sim = mishear.load(model, wer=rate)
            sim.tune(turns)
            misses = []
            for ids in ({}, {"id": [f"fresh {row}" for row in range(len(texts))]}):
                heard = sim.hear_many(turns, **ids)["hypothesis"].to_pylist()
                wer = jiwer.wer(texts, [text.replace("'", "").lower() for text in heard])
                misses.append(f"{wer / rate - 1:+.1%}")
            reached.append(" ".join(misses))
        print(f"{folder.name:12}{name:19}", *reached, sep="  ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--names", nargs="+", default=["dstc2", "librispeech"])
    args = parser.parse_args()
    print(f"{'asked for':31}", *(f"{rate:<11}" for rate in RATES), sep="  ")
    for corpus in args.names:
        measure(args.corpora / corpus)
