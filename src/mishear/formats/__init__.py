"""Read turns from the files that people have, and write them back."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mishear.formats.cells import table_from_rows as table_from_rows
    from mishear.formats.checks import check_turns as check_turns
    from mishear.formats.files import LOCAL as LOCAL
    from mishear.formats.parts import join_parts as join_parts
    from mishear.formats.parts import write_part as write_part
    from mishear.formats.reading import Piece as Piece
    from mishear.formats.reading import plan as plan
    from mishear.formats.reading import read_piece as read_piece
    from mishear.formats.reading import read_turns as read_turns
    from mishear.formats.schemas import common_schema as common_schema
    from mishear.formats.settings import ReadSettings as ReadSettings
    from mishear.formats.settings import parse_columns as parse_columns
    from mishear.formats.sources import Paired as Paired
    from mishear.formats.writing import Output as Output
    from mishear.formats.writing import plan_output as plan_output
    from mishear.formats.writing import write_turns as write_turns

__all__ = ["Paired", "ReadSettings", "plan_output", "read_turns", "write_turns"]

_EXPORTS = {
    "cells": ("table_from_rows",),
    "checks": ("check_turns",),
    "files": ("LOCAL",),
    "parts": ("join_parts", "write_part"),
    "reading": ("Piece", "plan", "read_piece", "read_turns"),
    "schemas": ("common_schema",),
    "settings": ("ReadSettings", "parse_columns"),
    "sources": ("Paired",),
    "writing": ("Output", "plan_output", "write_turns"),
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` can list the formats without waiting for polars.
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
