"""What surrounds a command that runs pipelines: Beam's set-up, signals, and the run's summary."""

import argparse
import json
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from mishear.cli.exits import exit_code
from mishear.cli.quiet import quiet_beam, quiet_workers
from mishear.errors import MishearError

_SUMMARY_START = b'{\n  "command": "mishear '


@contextmanager
def job(args: argparse.Namespace) -> Iterator[None]:
    """Gives `args` its `beam_options`, and the `counts` that `run_pipeline` fills in."""
    started = time.monotonic()
    with quiet_beam(args.verbose), _terminating_gently():
        from apache_beam.io.filesystems import FileSystems

        from mishear.pipelines.options import beam_options

        quiet_workers()
        args.beam_options, args.counts = beam_options(args.beam_flags), {}
        FileSystems.set_options(args.beam_options)
        if args.summary:
            _check_summary_file(args)
        try:
            yield
        except BaseException as error:
            _write_summary(args, started, error)
            raise
        _write_summary(args, started, None)


def _check_summary_file(args: argparse.Namespace) -> None:
    """A summary is written even when the run fails, so it may replace only an earlier summary."""
    from mishear.storage.files import AnyFiles, refuse_overwrite

    path, files = args.summary, AnyFiles()
    others = (getattr(args, name, None) for name in ("model", "output", "rejects"))
    refuse_overwrite(path, filter(None, others))
    for found, size in files.find(path)[:1]:
        with files.open(found) as file:
            if found != path or (size and not file.read(64).startswith(_SUMMARY_START)):
                raise MishearError(f"{path} is not an earlier run's summary: choose another name")


def _write_summary(args: argparse.Namespace, started: float, error: BaseException | None) -> None:
    from mishear.storage.files import write_file

    if not args.summary:
        return
    summary = {
        "command": f"mishear {args.command}",
        "status": "failed" if error else "ok",
        "exit_code": exit_code(error) if error else 0,
        "error": str(error) or type(error).__name__ if error else None,
        "output": getattr(args, "output", None),
        **args.counts,
        "seconds": round(time.monotonic() - started, 2),
    }
    write_file(args.summary, (json.dumps(summary, indent=2) + "\n").encode())


@contextmanager
def _terminating_gently() -> Iterator[None]:
    """Let Ctrl-C through, and treat SIGTERM as it, so that unfinished output is cleared away."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    import polars  # noqa: F401

    # That import installs a handler under which a thread that waits on a lock sleeps on.
    signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
