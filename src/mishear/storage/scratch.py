"""Hidden folders for unfinished output, which go when their run ends."""

import os
import posixpath
import re
import threading
import uuid

from mishear.formats.files import UNFINISHED

_FOLDER = re.compile(rf".*/{re.escape(UNFINISHED)}\w+(?=/)")

COMMITTING = threading.RLock()
"""Held while finished output takes its place, so that a run is never stopped halfway through."""

_given_up: set[str] = set()


def scratch_in(folder: str) -> str:
    """A new name that readers of the folder skip, as Spark, Arrow and mishear do."""
    return posixpath.join(folder, f"{UNFINISHED}{uuid.uuid4().hex[:12]}")


def is_scratch(name: str) -> bool:
    return name.startswith(UNFINISHED)


def give_up(folder: str) -> None:
    """Let nothing more be put there: Beam's local runner lets its threads go on after a failure."""
    with COMMITTING:
        _given_up.add(folder)


def make_room(path: str, local: bool) -> None:
    """Before a file is written. A scratch folder is private, as its output may be."""
    if found := _FOLDER.match(path):
        if found[0] in _given_up:
            raise OSError("the run has been stopped")
        if local:
            os.makedirs(found[0], 0o700, exist_ok=True)
