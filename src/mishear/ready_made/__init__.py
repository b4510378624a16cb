"""The models that ship in the package: one folder each, beside this file."""

import os
from pathlib import Path

FOLDER = Path(__file__).parent


def names() -> list[str]:
    return sorted(manifest.parent.name for manifest in FOLDER.glob("*/manifest.json"))


def is_ready_made(model: str | os.PathLike[str]) -> bool:
    """Whether this is the name of one. A folder of that name wins."""
    return os.fspath(model) in names() and not os.path.isdir(model)
