"""Put a table together from parts, as one file or as a folder of shards, whole or not at all.

Each attempt at a part is spilled under a name of its own. A runner passes on only the names from
attempts that succeeded, and only those are joined, so a retry neither loses nor doubles a row.
"""

import json
import os
import posixpath
import re
import uuid
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from mishear.errors import MishearError
from mishear.formats import Output, common_schema, join_parts, write_part
from mishear.formats.parts import Part
from mishear.storage.files import AnyFiles, absolute, entries, parent, remove_folder, write_file
from mishear.storage.scratch import COMMITTING, is_scratch, scratch_in

SUCCESS = "_SUCCESS"
ROWS_IN_SHARD = 500_000
_SHARD_NAME = re.compile(r"mishear-\d{5,}\.[\w.]+")

Counts = dict[str, Any]


def is_folder(path: str) -> bool:
    return path.endswith(("/", os.sep)) or os.path.isdir(path)


def check_shard_folder(folder: str) -> None:
    """Refuse a folder that holds anything but an earlier run's shards and hidden files."""
    if os.path.isfile(absolute(folder)):
        raise MishearError(f"{folder} is a file, not a folder for shards: choose another name")
    for name in entries(absolute(folder)):
        if not (name in (SUCCESS, ".DS_Store") or is_scratch(name) or _SHARD_NAME.fullmatch(name)):
            raise MishearError(
                f"{folder} holds {name}, which mishear did not write: choose an empty folder"
            )


class Draft:
    """An output in the making. Parts and shards are given to it as `(order, value)`."""

    def __init__(self, output: Output) -> None:
        self.output, self.target = output, absolute(output.path)
        self.sharded = is_folder(output.path)
        if self.sharded:
            check_shard_folder(output.path)
        self.scratch = scratch_in(self.target if self.sharded else parent(self.target))

    def spill(self, turns: pa.Table) -> Part:
        return write_part(turns, self._attempt(), AnyFiles())

    def join(self, parts: Iterable[tuple[int, Part]], counts: Counts) -> Counts:
        name = posixpath.basename(self.output.path)
        staged = posixpath.join(self._attempt(), name)
        rows = join_parts(self._in_order(parts), self.output.shard(staged))
        with COMMITTING:
            AnyFiles().rename(staged, self.target)
        return counts | {"written": rows, "files": [name]}

    def plan_shards(self, parts: Iterable[tuple[int, Part]]) -> list[tuple[int, Any]]:
        """Runs of whole parts, so that every runner makes the same shards."""
        ordered = self._in_order(parts)
        schema = common_schema(part.schema for part in ordered)
        shards: list[list[Part]] = [[]]
        rows = 0
        for part in ordered:
            if rows >= ROWS_IN_SHARD and part.rows and not part.continues:
                shards.append([])
                rows = 0
            shards[-1].append(part)
            rows += part.rows
        return [(order, (shard, schema)) for order, shard in enumerate(shards)]

    def write_shard(self, plan: tuple[list[Part], pa.Schema]) -> tuple[str, int]:
        (parts, schema), staged = plan, self._attempt()
        return staged, join_parts(parts, self.output.shard(staged), schema)

    def commit_shards(self, shards: Iterable[tuple[int, Any]], counts: Counts) -> Counts:
        staged, rows = zip(*self._in_order(shards), strict=True)
        names = [f"mishear-{number:05}{self.output.suffix}" for number in range(len(staged))]
        result, files = counts | {"written": sum(rows), "files": names}, AnyFiles()
        with COMMITTING:
            waiting, present = set(entries(self.scratch)), entries(self.target)
            if not waiting:
                raise OSError(f"{self.scratch} is gone: workers must share the output's storage")
            stale = [name for name in present if _SHARD_NAME.fullmatch(name) and name not in names]
            for name in [SUCCESS] * (SUCCESS in present) + stale:
                files.delete(posixpath.join(self.target, name))
            for path, name in zip(staged, names, strict=True):
                if posixpath.basename(path) in waiting:  # Or else an earlier attempt moved it.
                    files.rename(path, posixpath.join(self.target, name))
            marker = json.dumps(result, indent=2) + "\n"
            write_file(posixpath.join(self.target, SUCCESS), marker.encode())
        return result

    def tidy(self, result: Counts) -> Counts:
        remove_folder(self.scratch)
        return result

    def _attempt(self) -> str:
        return posixpath.join(self.scratch, uuid.uuid4().hex)

    def _in_order(self, numbered: Iterable[tuple[int, Any]]) -> list[Any]:
        ordered = [value for _, value in sorted(numbered, key=lambda item: item[0])]
        if not ordered:
            raise MishearError(f"there are no rows to write to {self.output.path}")
        return ordered
