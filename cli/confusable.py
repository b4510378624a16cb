"""`mishear confusable`"""

import argparse
import json
from typing import TYPE_CHECKING, Any

from mishear.cli.options import positive
from mishear.errors import MishearError

if TYPE_CHECKING:
    from rich.console import Console

    from mishear.phonetics.curves import Curve
    from mishear.phonetics.grammar import GrammarAnalysis

_BARS = " ▁▂▃▄▅▆▇█"
_BINS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="one phrase a line (- reads them), or an ontology in .json"
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")
    parser.add_argument(
        "--pairs",
        type=positive,
        default=10,
        metavar="N",
        help="show the N riskiest pairs, and all homophones (default: 10)",
    )
    parser.add_argument(
        "--model", help="predict for this model's recogniser, with its language and lexicon"
    )
    parser.add_argument(
        "--language",
        metavar="CODE",
        help="the phrases' language, such as de or fr (default: guess from the script)",
    )
    parser.add_argument(
        "--lexicon", metavar="FILE", help="your own pronunciations, Kaldi or CMUdict style"
    )
    parser.add_argument("--encoding", default="utf-8", help="the file's encoding (default: utf-8)")


def run(args: argparse.Namespace) -> None:
    from mishear.cli.highlight import console
    from mishear.phonetics.menus import analyse_menus
    from mishear.storage.files import local_copies

    is_ontology = args.file.lower().endswith(".json")
    with local_copies(args.file, args.model, args.lexicon) as paths:
        file, model, lexicon = paths
        menus = _read_slots(file) if is_ontology else _read_lines(file, args.encoding)
        analyses = analyse_menus(menus, model, args.language, lexicon, args.pairs)
    if args.json:
        described = {name: _describe(analysis) for name, analysis in analyses.items()}
        print(json.dumps(described if is_ontology else described[file], indent=2))
    else:
        _show(console(), analyses)


def _read_slots(path: str) -> dict[str, list[str]]:
    from mishear.semantics.ontology import read_ontology

    if slots := {slot: values for slot, values in read_ontology(path).items() if values}:
        return slots
    raise MishearError(f"{path}: no slot has any values")


def _read_lines(path: str, encoding: str) -> dict[str, list[str]]:
    from mishear.formats import ReadSettings, read_turns

    lines = read_turns(path, ReadSettings("text", encoding=encoding, format="text"))["reference"]
    return {path: [line.strip() for line in lines.to_pylist() if line.strip()]}


def _describe(analysis: "GrammarAnalysis") -> dict[str, Any]:
    curves = {"right": analysis.right, "wrong": analysis.wrong}
    return {
        "phrases": analysis.phrases,
        "acoustic_perplexity": analysis.acoustic_perplexity,
        "predicted_wer": analysis.predicted_wer,
        "mean_distance": analysis.mean_distance,
        "confidence": {
            name: {**curve._asdict(), "mean": curve.mean, "histogram": curve.histogram(_BINS)}
            for name, curve in curves.items()
        },
        "pairs": [pair._asdict() for pair in analysis.pairs],
        "unpronounced": analysis.unpronounced,
    }


def _show(out: "Console", analyses: dict[str, "GrammarAnalysis"]) -> None:
    from rich.table import Table
    from rich.text import Text

    from mishear.cli.highlight import printable

    for number, (name, found) in enumerate(analyses.items()):
        out.print("\n" * bool(number) + printable(name), style="bold")
        out.print(f"  phrases              {found.phrases}")
        out.print(f"  acoustic perplexity  {found.acoustic_perplexity:.3f}")
        out.print(f"  predicted WER        {found.predicted_wer:.1%}")
        out.print(f"  confidence if right  {_sketch(found.right, out.encoding)}")
        out.print(f"  confidence if wrong  {_sketch(found.wrong, out.encoding)}")
        if found.unpronounced:
            out.print(f"  no pronunciation     {printable(', '.join(found.unpronounced))}")
        pairs = Table(box=None, padding=(0, 0, 0, 2))
        for heading in ("said", "heard as", "chance", "distance", ""):
            side: Any = "right" if heading in ("chance", "distance") else "left"
            pairs.add_column(heading, justify=side, overflow="fold")
        for pair in found.pairs:
            flag = Text("homophones" * pair.homophones, "bold red")
            phrases = Text(printable(pair.said)), Text(printable(pair.heard))
            pairs.add_row(*phrases, f"{pair.probability:.1%}", f"{pair.distance:.2f}", flag)
        if found.pairs:
            out.print()
            out.print(pairs)


def _sketch(curve: "Curve", encoding: str) -> str:
    shares, marks = curve.histogram(_BINS), _BARS if encoding.startswith("utf") else " .:-=+*%#"
    bars = "".join(marks[round(share / max(shares) * (len(marks) - 1))] for share in shares)
    return f"0 {bars} 1  mean {curve.mean:.2f}"
