"""`mishear evaluate`: compare a model's errors with real ones."""

import argparse
import json
from functools import partial
from typing import Any

from mishear.cli.options import (
    add_model_argument,
    add_page_option,
    add_pipeline_options,
    add_reading_options,
    add_seed_option,
)

_HINT = "Add -o report.html for the full report"
_MEASURES = {
    "wer": ("Word error rate", ".1%"),
    "spoken_wer": ("In spoken form", ".1%"),
    "ser": ("Sentence error rate", ".1%"),
    "highest_auc": ("Highest AUC", ".2f"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="real logs that the model did not learn from"
    )
    add_page_option(parser)
    parser.add_argument("--json", action="store_true", help="print the whole report as JSON")
    parser.add_argument(
        "--channel", metavar="NAME", help="the channel to judge in detail (default: the model's)"
    )
    parser.add_argument(
        "--decoder",
        metavar="NAME",
        help="the decoder of acts for both sides: logged, true, none or module:function",
    )
    add_seed_option(parser)
    parser.add_argument(
        "--as-published", action="store_true", help="judge Schatzmann's procedure as printed"
    )
    add_reading_options(parser, paired=True)
    add_pipeline_options(parser)


def run(args: argparse.Namespace) -> None:
    from mishear.cli.running import check_outputs, run_pipeline, source_of
    from mishear.pipelines.evaluate import evaluate

    source = source_of(args, args.files, "learn")
    check_outputs(args, [args.model, *source.paths])
    settings = {
        name: getattr(args, name) for name in ("seed", "channel", "decoder", "as_published")
    }
    graph = partial(evaluate, model=args.model, source=source, page=args.output, **settings)
    report = run_pipeline(args, "Evaluating", graph, beside=args.output or "report.html")["report"]
    if args.json:
        print(json.dumps(report, indent=2))
    else:
        print_verdict(report)
        print(f"The full report is in {args.output}" if args.output else _HINT)


def print_verdict(report: dict[str, Any]) -> None:
    verdict = report["verdict"]
    print(verdict["headline"], *verdict["reasons"], *verdict["warnings"], sep="\n")
    rows = [["", *(title for title, _ in _MEASURES.values())]]
    for name, scores in {"real": report["real"], **report["channels"]}.items():
        rows.append([name, *(_cell(scores.get(key), form) for key, (_, form) in _MEASURES.items())])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    print("", *lines, "", sep="\n")
    if clearest := [found[0] for found in report["giveaways"].values() if found]:
        print("What gave it away, in shares of real and simulated turns:")
        for it in clearest:
            feature = "".join(filter(str.isprintable, it["feature"]))
            print(f"{it['real']:7.1%}{it['simulated']:7.1%}  {feature}")
        print()


def _cell(estimate: dict[str, float] | None, form: str) -> str:
    if estimate is None:
        return ""
    value, low, high = (format(estimate[part], form) for part in ("value", "low", "high"))
    return f"{value} ({low.rstrip('%')}-{high.rstrip('%')})"
