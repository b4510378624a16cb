"""Show how far a long run has got. A short one shows nothing."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from mishear.transforms.watch import Watch

SECONDS_BEFORE_BAR = 1.5
SECONDS_BETWEEN_LINES = 15.0


class Work(Protocol):
    jobs: int
    jobs_done: int


Describe = Callable[[Any], str]


@contextmanager
def show_progress(title: str, watch: Work, describe: Describe | None = None) -> Iterator[None]:
    """A bar on a terminal; in a log, a line now and then. By default they count rows."""
    done = threading.Event()
    show = _show_bar if sys.stderr.isatty() else _show_lines
    thread = threading.Thread(
        target=show, args=(title, watch, describe or _state, done), daemon=True
    )
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def announce_compiling() -> Iterator[None]:
    from mishear.compiled.jit import on_compiling

    with on_compiling(_say_compiling):
        yield


@cache
def _say_compiling() -> None:
    print("Compiling (first run only)...", file=sys.stderr)


def _show_bar(title: str, watch: Work, describe: Describe, done: threading.Event) -> None:
    if done.wait(SECONDS_BEFORE_BAR):
        return
    from rich import console, progress

    columns = (
        progress.TextColumn(title),
        progress.BarColumn(),
        progress.TextColumn("{task.description}"),
        progress.TimeElapsedColumn(),
    )
    stderr = console.Console(stderr=True)
    with progress.Progress(
        *columns, console=stderr, transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=None)
        while not done.wait(0.2):
            # Before the first batch and after the last there is nothing to count: the bar pulses.
            bar.tasks[0].total = watch.jobs if 0 < watch.jobs_done < watch.jobs else None
            bar.update(task, completed=watch.jobs_done, description=describe(watch), refresh=True)


def _show_lines(title: str, watch: Work, describe: Describe, done: threading.Event) -> None:
    started = time.monotonic()
    while not done.wait(SECONDS_BETWEEN_LINES):
        print(f"{title}: {describe(watch)}, {time.monotonic() - started:.0f} s", file=sys.stderr)


def _state(watch: "Watch") -> str:
    if not watch.jobs_done:
        return "running"
    share = f"{watch.jobs_done / watch.jobs:.0%}" if watch.jobs_done < watch.jobs else "finishing"
    return f"{watch.rows:,} rows, {share}"
