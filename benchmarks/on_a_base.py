"""What `learn --base` gives: a learning curve with and without a base, and a daily update.

python benchmarks/on_a_base.py CORPORA
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from intervals import print_table

from mishear.corpus.settings import LearnSettings
from mishear.evaluation.assessment import evaluate
from mishear.evaluation.trial import load_channels
from mishear.formats import read_turns
from mishear.learning.fitting import learn
from mishear.model.folder import Model

BASE, CURVE = "whisper-small", (50, 250, 1000)


def learned(logs: pl.DataFrame, base: Model | str | None = None) -> Model:
    return learn([logs.to_arrow()], LearnSettings(channel="contextual", base=base))


def judged(model: Model, check: pl.DataFrame) -> list[str]:
    scores = evaluate(load_channels(model), [check.to_arrow()]).channels["contextual"]
    return [f"{scores.auc_listener.value:.3f}", f"{scores.wer.value:.1%}"]


def curve(logs: pl.DataFrame) -> Iterator[list[str]]:
    check = logs[max(CURVE) :]
    yield ["0", *judged(Model.read(BASE), check), "", ""]
    for size in CURVE:
        on_top, alone = learned(logs[:size], BASE), learned(logs[:size])
        yield [f"{size:,}", *judged(on_top, check), *judged(alone, check)]


def update(logs: pl.DataFrame, check: pl.DataFrame) -> Iterator[list[str]]:
    first, second = logs[: logs.height // 2], logs[logs.height // 2 :]
    yesterday = learned(first)
    yield ["One half", *judged(yesterday, check)]
    yield ["The other half on top of it", *judged(learned(second, yesterday), check)]
    yield ["Both at once", *judged(learned(logs), check)]


def shuffled(path: Path) -> pl.DataFrame:
    return pl.DataFrame(read_turns(path)).sample(fraction=1, shuffle=True, seed=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help=f"the folder that holds {BASE}/ and slurp/")
    folder = parser.parse_args().corpora
    print_table(
        f"Earnings calls, on top of {BASE} and alone",
        ["Turns", "AUC on top", "WER on top", "AUC alone", "WER alone"],
        curve(shuffled(folder / BASE / "check.jsonl")),
    )
    slurp = (shuffled(folder / "slurp" / f"{name}.jsonl") for name in ("learn", "check"))
    print_table("SLURP", ["Learned from", "AUC", "WER"], update(*slurp))


if __name__ == "__main__":
    main()
