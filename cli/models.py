"""`mishear models`"""

import argparse
import shutil
import textwrap

from mishear import ready_made

_WIDEST = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A model's name works wherever a model's folder does."


def run(args: argparse.Namespace) -> None:
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    for name in ready_made.names():
        print(name)
        for label, text in _describe(ready_made.facts(name)).items():
            print(
                textwrap.fill(
                    text, width, initial_indent=f"  {label:12}", subsequent_indent=" " * 14
                )
            )
        print()
    print("Each WER is on model-written requests to an assistant: set another with --wer.")
    print("Realism is the AUC of a detector of simulated errors: 0.5 is chance, and 1 is obvious.")
    print("Try one: mishear try whisper-large 'move $250 to savings on July 9th'")


def _describe(facts: dict) -> dict[str, str]:
    conditions = (f"{name} {wer:.1%}" for name, wer in facts["conditions"].items())
    return {
        "Recogniser": facts["recogniser"],
        "Sources": facts["sources"],
        "Credit": facts["credit"],
        "WER": f"{facts['wer']:.1%}, in a mix of its conditions",
        "Conditions": ", ".join(conditions),
        "Realism": facts["realism"],
    }
