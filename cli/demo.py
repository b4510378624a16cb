"""`mishear demo`"""

import argparse
import shlex
from pathlib import Path
from typing import Any

TURNS_SHOWN = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default="demo",
        metavar="FOLDER",
        help="where to leave the corpus, the model and the report (default: demo)",
    )


def run(args: argparse.Namespace) -> None:
    from mishear import load
    from mishear.cli.demo_steps import Demo
    from mishear.learning.summary import summary

    demo = Demo(args.output)
    _heading("1. Learning from PocketSphinx's errors on calls to a tourist office")
    print("The sentences are model-written and the speech is synthetic.", flush=True)
    model = demo.learn()
    print(*summary(model), sep="\n")

    _heading("\n2. Simulating callers")
    simulator = load(model)
    _show(demo.simulate(simulator).slice(0, TURNS_SHOWN).to_pylist())

    _heading("\n3. Comparing with calls that the model has not seen")
    verdict = demo.evaluate(simulator).verdict
    print(verdict.headline, *verdict.reasons, *verdict.warnings, sep="\n")

    folder = shlex.quote(str(args.output))
    _heading(f"\nOpen {args.output / 'report.html'} for the full report. Next, try:")
    print(f'  mishear try {folder}/model "a cheap bar near the river please"')
    print(f"  mishear simulate {folder}/model {folder}/acts.txt --nbest 5 -o {folder}/heard.jsonl")


def _heading(title: str) -> None:
    from mishear.cli.highlight import console

    console().print(title, style="bold")


def _show(turns: list[dict[str, Any]]) -> None:
    from rich.text import Text

    from mishear.cli.highlight import LEGEND, console, highlight
    from mishear.text.acts import same_act

    out = console()
    for turn in turns:
        decoded = Text(turn["heard_act"])
        if not same_act(turn["act"], turn["heard_act"]):
            decoded = Text(f"*{decoded}*", "bold red")
        lines = {
            "act": turn["act"],
            "said": turn["reference"],
            "heard": highlight(turn["reference"], turn["hypothesis"]),
            "decoded": decoded,
            "confidence": f"{turn['confidence']:.2f}",
        }
        for label, text in lines.items():
            out.print(Text.assemble((f"{label:12}", "dim"), text))
        out.print()
    out.print(LEGEND)
