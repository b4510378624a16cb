"""Keep Beam's log off the terminal."""

import logging
import threading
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
    threading.excepthook = _log_lost_connection


def _log_lost_connection(failure: threading.ExceptHookArgs) -> None:
    """When a job fails, the runner may hang up on a worker's threads before they end."""
    import grpc

    if isinstance(failure.exc_value, grpc.RpcError):
        logging.getLogger("apache_beam").info("A worker lost its runner: %s", failure.exc_value)
    else:
        threading.__excepthook__(failure)
