"""The `mishear` command: picks a sub-command, and turns its failures into exit codes."""

import argparse
import atexit
import gc
import logging
import os
import sys
import threading
import traceback
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from importlib import import_module
from keyword import iskeyword
from typing import NoReturn

from mishear.cli.beam_flags import split_beam_flags
from mishear.cli.exits import BAD_USAGE, exit_code
from mishear.cli.job import job
from mishear.errors import MishearError
from mishear.storage.scratch import COMMITTING

COMMANDS = {
    "demo": "learn from the built-in corpus, and show what the model does",
    "models": "list the ready-made models",
    "learn": "learn a model from a recogniser's logs",
    "simulate": "mishear a file of sentences or dialogue acts",
    "try": "mishear one sentence or act a few times",
    "test": "find what the recogniser's errors do to a bot",
    "inspect": "show what a model holds",
    "evaluate": "compare a model's errors with real ones",
    "confusable": "find the phrases of a voice menu that will be confused",
    "record": "make logs with a speech synthesiser and a real recogniser",
    "dialogues": "generate whole dialogues between a simulated user and a system",
}


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _collect_garbage_seldom()
        _say_when_compiling()
    try:
        args = parse(sys.argv[1:] if argv is None else list(argv))
        args.own_process = argv is None
        with job(args) if "beam_flags" in args else nullcontext():
            code = args.run(args)
        sys.stdout.flush()
    except (Exception, KeyboardInterrupt) as error:
        _explain(error)
        if argv is None and threading.active_count() > 1:
            _exit_at_once(exit_code(error))
        return exit_code(error)
    return code or 0


def parse(argv: list[str]) -> argparse.Namespace:
    if not argv or argv[0] not in COMMANDS:
        _overview().parse_args(argv or ["--help"])
    name, *rest = argv
    parser = command_parser(name)
    reaches_s3 = any(argument.startswith("--s3_") for argument in rest)
    if parser.get_default("beam_flags") is None and not reaches_s3:
        return parser.parse_intermixed_args(rest)
    ours, beam_flags = split_beam_flags(parser, rest)
    return parser.parse_intermixed_args(ours, argparse.Namespace(beam_flags=beam_flags))


def command_parser(name: str) -> argparse.ArgumentParser:
    command = import_module(f"mishear.cli.{name}{'_' * iskeyword(name)}")
    parser = _Parser(f"mishear {name}", description=f"{COMMANDS[name].capitalize()}.")
    parser.set_defaults(command=name, run=command.run, summary=None, verbose=False)
    command.add_arguments(parser)
    return parser


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str | None = None, **settings: object) -> None:
        super().__init__(prog, description=description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        self.exit(BAD_USAGE, f"{self.prog}: {message} (see {self.prog} --help)\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("mishear", version("mishear"))
        parser.exit()


def _overview() -> argparse.ArgumentParser:
    parser = _Parser(
        "mishear", "Learn how a speech recogniser gets things wrong, then simulate its errors."
    )
    parser.epilog = "Start with mishear models, or mishear demo. Each command has its own --help."
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _collect_garbage_seldom() -> None:
    """Searching the libraries' many objects for cycles would take a third of a short run."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _say_when_compiling() -> None:
    log = logging.getLogger("mishear.compiled")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    log.propagate = False


def _exit_at_once(code: int) -> NoReturn:
    """Worker threads may still be in compiled code, where they would delay or crash the exit."""
    with suppress(OSError):
        sys.stdout.flush()
    with COMMITTING:
        os._exit(code)


def _explain(error: BaseException) -> None:
    match error:
        case BrokenPipeError():  # Python flushes standard output once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        case KeyboardInterrupt():
            print("mishear: interrupted", file=sys.stderr)
        case MishearError() | OSError():
            print("mishear:", *str(error).splitlines(), file=sys.stderr)
        case _:
            traceback.print_exception(error)


if __name__ == "__main__":
    sys.exit(main())
