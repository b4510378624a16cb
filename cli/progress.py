"""Show how far a long run has got. A short one shows nothing."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from mishear.progress import Progress

SECONDS_BEFORE_BAR = 1.5
SECONDS_BETWEEN_LINES = 15.0


class Work(Protocol):
    jobs: int
    jobs_done: int


Describe = Callable[[Any], str]


@contextmanager
def show_progress(title: str, work: Work, describe: Describe | None = None) -> Iterator[None]:
    """A bar on a terminal; in a log, a line now and then. By default they count rows."""
    done = threading.Event()
    show = _show_bar if sys.stderr.isatty() else _show_lines
    thread = threading.Thread(
        target=show, args=(title, work, describe or _state, done), daemon=True
    )
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _show_bar(title: str, work: Work, describe: Describe, done: threading.Event) -> None:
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
            bar.tasks[0].total = work.jobs if 0 < work.jobs_done < work.jobs else None
            bar.update(task, completed=work.jobs_done, description=describe(work), refresh=True)


def _show_lines(title: str, work: Work, describe: Describe, done: threading.Event) -> None:
    started = time.monotonic()
    while not done.wait(SECONDS_BETWEEN_LINES):
        print(f"{title}: {describe(work)}, {time.monotonic() - started:.0f} s", file=sys.stderr)


def _state(work: Progress) -> str:
    if not work.jobs_done:
        return "running"
    share = f"{work.jobs_done / work.jobs:.0%}" if work.jobs_done < work.jobs else "finishing"
    return f"{work.rows:,} rows, {share}"
