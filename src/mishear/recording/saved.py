"""What has been heard so far, a file to a take, so that an interrupted run loses nothing."""

import json
import os
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass

from mishear.formats.files import LOCAL, Files, create_whole
from mishear.simulation.heard import Entry

_OWN_FILE = re.compile(r"take-[0-9a-f]{32}\.json|\.mishear-[0-9a-f]{32}")


@dataclass(frozen=True)
class SavedTakes:
    folder: str
    files: Files = LOCAL

    def get(self, key: int) -> list[Entry] | None:
        if not self.files.find(self._path(key)):
            return None
        with self.files.open(self._path(key)) as file, suppress(ValueError):
            return json.load(file)
        return None  # A power cut left it unfinished.

    def put(self, key: int, heard: list[Entry]) -> None:
        with create_whole(self._path(key), self.files) as file:
            file.write(json.dumps(heard).encode())

    def count(self) -> int:
        return sum(path.endswith(".json") for path in self._own_files())

    def clear(self) -> None:
        """Remove the takes, and the folder unless someone has put other things in it."""
        for path in self._own_files():
            self.files.delete(path)
        with suppress(OSError):
            os.rmdir(self.folder)

    def _own_files(self) -> list[str]:
        paths = (path for path, _ in self.files.find(self.folder))
        return [path for path in paths if _OWN_FILE.fullmatch(posixpath.relpath(path, self.folder))]

    def _path(self, key: int) -> str:
        return posixpath.join(self.folder, f"take-{key:032x}.json")
