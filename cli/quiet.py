"""Keep Beam's log off the terminal."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

# Beam also logs as the process exits, when it stops a job server.
logging.getLogger("apache_beam").addHandler(logging.NullHandler())


@contextmanager
def quiet_beam(verbose: bool = False) -> Iterator[None]:
    """Beam installs a log handler of its own unless the root logger already has one."""
    root = logging.getLogger()
    handler = logging.StreamHandler()
    handler.addFilter(logging.Filter("" if verbose else "mishear"))
    level = root.level
    root.addHandler(handler)
    root.setLevel(logging.INFO if verbose else level)
    try:
        yield
    finally:
        root.removeHandler(handler)
        root.setLevel(level)


def quiet_workers() -> None:
    """A cluster's worker inside this process prints each traceback, besides logging it."""
    from apache_beam.runners.worker import sdk_worker

    vars(sdk_worker)["print"] = lambda *_, **__: None
