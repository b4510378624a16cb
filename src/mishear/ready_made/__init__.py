"""The models that ship in the package: one folder each, beside this file."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


def names() -> list[str]:
    return sorted(manifest.parent.name for manifest in FOLDER.glob("*/manifest.json"))


def is_ready_made(model: str | os.PathLike[str]) -> bool:
    """Whether this is the name of one. A folder of that name wins."""
    return os.fspath(model) in names() and not os.path.isdir(model)


def facts(name: str) -> dict[str, Any]:
    """Its entry in the catalogue, with the error rates that were measured when it was built."""
    catalogue = tomllib.loads((FOLDER / "catalogue.toml").read_text("utf-8"))
    manifest = json.loads((FOLDER / name / "manifest.json").read_text("utf-8"))
    return catalogue[name] | manifest["ready_made"]
