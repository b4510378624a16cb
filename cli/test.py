"""`mishear test`: find what a recogniser's errors do to a bot."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from mishear.cli.exits import BAD_INPUT, INTERRUPTED, UNDER_THRESHOLD
from mishear.cli.hearing import add_simulation_options, simulation_settings
from mishear.cli.options import add_model_argument, add_page_option, add_reading_options, positive
from mishear.errors import MishearError

if TYPE_CHECKING:
    from mishear.bots.report import BotReport
    from mishear.bots.run import BotTest

_UNUSED = {
    "nbest": "a bot is given only the best hypothesis",
    "decoder": "the bot is the decoder",
    "rejects": "a case that cannot be read must be mended",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument(
        "files",
        nargs="+",
        metavar="CASES",
        help="sentences, with any intents and slots or entities: files, folders, globs, or -",
    )
    parser.add_argument(
        "--bot",
        required=True,
        metavar="MODULE:FUNCTION",
        help="your bot: a function of a text, plain or async, imported from the current folder",
    )
    parser.add_argument(
        "--fail-under", type=float, metavar="RATE", help="exit 4 under this pass rate, such as 0.9"
    )
    parser.add_argument(
        "--samples",
        type=positive,
        default=10,
        metavar="N",
        help="hear each case N times (default: 10)",
    )
    parser.add_argument(
        "--concurrency",
        type=positive,
        default=1,
        metavar="N",
        help="calls to the bot at once (default: 1)",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=30.0,
        metavar="SECONDS",
        help="fail a call that takes longer (default: 30)",
    )
    add_page_option(parser)
    parser.add_argument("--junit", metavar="FILE", help="write the report as JUnit XML")
    parser.add_argument("--json", action="store_true", help="print the whole report as JSON")
    parser.add_argument(
        "--baseline", metavar="FILE", help="show what changed since the run that printed this JSON"
    )
    parser.add_argument(
        "--sweep",
        type=_rates,
        default=[],
        metavar="RATES",
        help="also plot the pass rate at these word error rates, such as 0.05,0.1,0.2",
    )
    add_simulation_options(parser)
    add_reading_options(parser)
    for option in _UNUSED:  # Parsed only so that they can be refused with their reason.
        parser._option_string_actions[f"--{option}"].help = argparse.SUPPRESS


def run(args: argparse.Namespace) -> int:
    from mishear.bots.summary import summarise
    from mishear.cli.progress import show_progress

    with _reserved_stdout(args.own_process) as out:
        with chdir("."):  # A bot may change folder; the reports must not.
            test = _prepare(args)
            with show_progress("Testing", test, _state):
                report = test.run()
        _write_files(args, report)
        text = json.dumps(asdict(report), indent=2) if args.json else summarise(report)
        print(text, file=out, flush=True)
    if args.output:
        print(f"The full report is in {args.output}", file=sys.stderr)
    code = _exit_code(report, args.fail_under)
    if args.own_process and (test.calls.timeouts or report.interrupted):
        os._exit(code)  # Python would wait for a call that hangs in the bot's own thread pool.
    return code


def _prepare(args: argparse.Namespace) -> "BotTest":
    from mishear import load
    from mishear.bots.run import BotSettings, BotTest
    from mishear.plugins import import_function
    from mishear.storage.files import absolute

    for option, reason in _UNUSED.items():
        if getattr(args, option):
            raise MishearError(f"--{option} does not apply to a test: {reason}")
    _check_outputs(args)
    settings = BotSettings(
        args.samples, args.concurrency, args.timeout, args.fail_under, args.sweep
    )
    sim, cases = load(args.model, **simulation_settings(args)), _read_cases(args)
    baseline = args.baseline and absolute(args.baseline)
    return BotTest(sim, cases, import_function(args.bot, "the bot"), settings, baseline)


def _read_cases(args: argparse.Namespace) -> list[dict[str, Any]]:
    from mishear.formats import ReadSettings, parse_columns, read_turns
    from mishear.storage.files import AnyFiles

    columns = parse_columns(args.column)
    if "intent" in columns:
        columns["act"] = columns.pop("intent")
    reading = {"columns": columns, "encoding": args.encoding, "format": args.input_format}
    settings = ReadSettings("simulate", "text", files=AnyFiles(), **reading)
    turns = read_turns(args.files, settings)
    if "act" in columns:
        turns = turns.select([name for name in turns.column_names if name.lower() != "intent"])
    return turns.to_pylist()


def _check_outputs(args: argparse.Namespace) -> None:
    from mishear.storage.files import refuse_overwrite

    code = args.bot.partition(":")[0].removesuffix(".py").replace(".", os.sep) + ".py"
    taken = [args.model, code, *args.files, *filter(None, [args.baseline])]
    for path in filter(None, (args.output, args.junit)):
        refuse_overwrite(path, taken)
        folder = next(parent for parent in Path(path).absolute().parents if parent.exists())
        if os.path.isdir(path) or not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise MishearError(f"{path} cannot be written as a file: choose another name")
        taken.append(path)


def _write_files(args: argparse.Namespace, report: "BotReport") -> None:
    from mishear.bots.junit import render_junit
    from mishear.bots.page import render_page
    from mishear.storage.files import write_file

    if args.output:
        write_file(args.output, render_page(report, args.bot, args.model, args.files))
    if args.junit:
        write_file(args.junit, render_junit(report))


def _exit_code(report: "BotReport", fail_under: float | None) -> int:
    if report.interrupted:
        return INTERRUPTED
    if report.reaches(fail_under):
        return 0
    return BAD_INPUT if fail_under is None else UNDER_THRESHOLD


@contextmanager
def _reserved_stdout(own_process: bool) -> Iterator[TextIO]:
    """Standard output, for the report alone. What the bot prints goes to standard error."""
    out = sys.stdout
    if own_process:  # For good, and for the bot's child processes and C libraries too.
        out = os.fdopen(os.dup(1), "w", encoding=out.encoding, errors="backslashreplace")
        os.dup2(2, 1)
    with redirect_stdout(sys.stderr):
        yield out


def _state(test: "BotTest") -> str:
    calls = test.calls
    failed = f", {calls.errors:,} without an answer" if calls.errors else ""
    return f"{test.jobs_done / test.jobs:.0%} of cases, {len(calls.answers):,} calls{failed}"


def _rates(text: str) -> list[float]:
    try:
        return [float(rate) for rate in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list such as 0.05,0.1,0.2") from None
