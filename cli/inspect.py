"""`mishear inspect`"""

import argparse
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from mishear.cli.hearing import utf8
from mishear.cli.options import add_model_argument, positive

if TYPE_CHECKING:
    from rich.text import Text

    from mishear.model.folder import Model

_HEARINGS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument(
        "words", type=utf8, nargs="*", metavar="WORDS", help="show how these few words are misheard"
    )
    parser.add_argument(
        "--top", type=positive, default=10, metavar="N", help="rows in each list (default: 10)"
    )


def run(args: argparse.Namespace) -> None:
    from mishear.migration import upgrade
    from mishear.storage.models import read_model

    model = upgrade(read_model(args.model))
    if not args.words:
        _show_model(model, args.top)
        return
    text = " ".join(args.words)
    if "fragments" in model.tables:
        _show_fragment(model, text, args.top)
    _show_hearings(model, text, args.top)


def _show_model(model: "Model", top: int) -> None:
    from mishear.learning.summary import summary

    print(*summary(model), "", sep="\n")
    if "task" in model.manifest["channels"]:
        tasks = model.tables["tasks"].select("task", "wer").head(top)
        _list("Word error rate by task", [(f"{wer:.1%}", task) for task, wer in tasks.iter_rows()])
    if "fragments" in model.tables:
        from mishear.channels.fragment.lookup import commonest_confusions

        found = commonest_confusions(model.tables["fragments"], top)
        _list(
            "Commonest confusions",
            [
                (f"{count:,}", f"{share:.0%}", f"{said} -> {heard or '(nothing)'}")
                for said, heard, count, share in found.iter_rows()
            ],
        )


def _show_fragment(model: "Model", text: str, top: int) -> None:
    from mishear.channels.fragment.lookup import confusions_of, continuations_of, phi_along
    from mishear.cli.highlight import highlight
    from mishear.text.tokens import words

    table, fragment = model.tables["fragments"], " ".join(words(text))
    found = confusions_of(table, fragment)
    if found.is_empty():
        _list(f'The model holds no fragment "{fragment}"', [])
    else:
        _list(
            f'Confusions of the fragment "{fragment}" in the logs',
            [
                (f"{count:,}", f"{share:.1%}", highlight(fragment, heard))
                for heard, count, share in found.head(top).iter_rows()
            ],
        )
    steps = [*phi_along(table, fragment), *continuations_of(table, fragment)[:top]]
    if steps:
        _list(
            "phi: the chance that a word joins the fragment before it",
            [(f"{step.phi:.3f}", f"{step.fragment} + {step.word}") for step in steps],
        )


def _show_hearings(model: "Model", text: str, top: int) -> None:
    from mishear import load
    from mishear.cli.highlight import highlight

    sim = load(model, decoder="none")
    heard = Counter(sim.hear(text).hypothesis for _ in range(_HEARINGS))
    _list(
        f"Said alone {_HEARINGS:,} times through the {sim.channel_name} channel",
        [(f"{n / _HEARINGS:.1%}", highlight(text, words)) for words, n in heard.most_common(top)],
    )


def _list(title: str, rows: Iterable[Sequence["str | Text"]]) -> None:
    """Each row is some figures, and then its text."""
    from rich.text import Text

    from mishear.cli.highlight import console, printable

    out = console()
    out.print(Text(printable(title), "bold"))
    for *figures, text in rows:
        shown = printable(text) if isinstance(text, str) else text
        out.print(Text.assemble(*(f"{figure:>7} " for figure in figures), " ", shown))
    out.print()
