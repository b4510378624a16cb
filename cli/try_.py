"""`mishear try`"""

import argparse
import re
from typing import TYPE_CHECKING

from mishear.cli.hearing import (
    add_simulation_options,
    simulation_settings,
    utf8,
    warn_if_out_of_depth,
)
from mishear.cli.options import add_model_argument, positive
from mishear.errors import MishearError

if TYPE_CHECKING:
    from mishear import Heard, Simulator

_LOOKS_LIKE_AN_ACT = re.compile(r"\s*[\w.-]+\((.*\)\s*|[^)]*)", re.DOTALL)
_WIDEST_COLUMN = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument(
        "text",
        type=utf8,
        nargs="+",
        metavar="TEXT_OR_ACT",
        help="a sentence, or an act such as 'bye()'",
    )
    parser.add_argument(
        "--from",
        dest="source",
        choices=("text", "act"),
        help="which of the two it is (default: guess)",
    )
    parser.add_argument(
        "--samples", type=positive, default=8, metavar="N", help="hear it N times (default: 8)"
    )
    add_simulation_options(parser)
    parser.add_argument("--condition", help="one of the model's conditions, such as read")
    parser.add_argument("--task", help="a class of task, for the task channel")


def run(args: argparse.Namespace) -> None:
    from mishear import load

    text = " ".join(args.text)
    sim = load(args.model, **simulation_settings(args))
    spoken = args.source == "act" or (args.source is None and _is_act(sim, text))
    hear = sim.hear_act if spoken else sim.hear
    context = {"condition": args.condition, "task": args.task}
    for field, value in context.items():
        if value is not None and not sim.channel.knows(field, value):
            raise MishearError(f"the {sim.channel_name} channel knows no {field} {value!r}")
    _show([hear(text, **context) for _ in range(args.samples)])
    if not spoken:
        warn_if_out_of_depth(sim, [text])


def _is_act(sim: "Simulator", text: str) -> bool:
    """A bare intent looks like text, and is told apart only by being in the logs."""
    if _LOOKS_LIKE_AN_ACT.fullmatch(text):
        return True
    return "utterances" in sim.model.tables and sim.utterances.knows(text)


def _show(turns: list["Heard"]) -> None:
    from rich.text import Text

    from mishear.cli.highlight import LEGEND, console, highlight, printable

    marked = [[highlight(t.reference, entry["hypothesis"]) for entry in t.nbest] for t in turns]
    width = min(max(text.cell_len for texts in marked for text in texts), _WIDEST_COLUMN)
    out, said = console(), None
    for turn, texts in zip(turns, marked, strict=True):
        if turn.reference != said:
            said = turn.reference
            out.print(Text.assemble(("said   ", "dim"), (printable(said), "bold")))
        for rank, (entry, text) in enumerate(zip(turn.nbest, texts, strict=True)):
            notes = [_score(entry["confidence"]), printable(entry.get("heard_act") or "")]
            line = Text.assemble(("   or  " if rank else "heard  ", "dim"), text)
            line.append(" " * (width - text.cell_len + 2) + "  ".join(filter(None, notes)), "cyan")
            line.rstrip()
            out.print(line)
    out.print()
    out.print(LEGEND)


def _score(confidence: float | None) -> str:
    if confidence is None:
        return ""
    return f"{confidence:.2f}" if abs(confidence) < 10 else f"{confidence:.0f}"
