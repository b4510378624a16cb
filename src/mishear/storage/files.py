"""Files anywhere. Beam is imported only for an `s3://` or `gs://` path."""

import os
import posixpath
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from mishear.errors import MishearError
from mishear.formats.files import LOCAL, Files, create_whole, is_remote, is_stream
from mishear.storage.scratch import COMMITTING, make_room


@dataclass(frozen=True)
class AnyFiles:
    """The `Files` of `mishear.formats`. A relative path means the same on every worker."""

    working_folder: str = field(default_factory=os.getcwd)

    def open(self, path: str) -> BinaryIO:
        return _files_for(path).open(self._absolute(path))

    def create(self, path: str) -> BinaryIO:
        if is_remote(path):
            make_room(path, local=False)
            return _files_for(path).create(path)
        with COMMITTING:
            make_room(self._absolute(path), local=True)
            return LOCAL.create(self._absolute(path))

    def find(self, path: str) -> list[tuple[str, int]]:
        return _files_for(path).find(path)

    def rename(self, source: str, target: str) -> None:
        _files_for(target).rename(self._absolute(source), self._absolute(target))

    def delete(self, path: str) -> None:
        _files_for(path).delete(self._absolute(path))

    def _absolute(self, path: str) -> str:
        return path if is_remote(path) else os.path.join(self.working_folder, path)


def absolute(path: str | os.PathLike[str]) -> str:
    path = os.fspath(path)
    return path.rstrip("/") if is_remote(path) else os.path.realpath(path)


def read_file(path: str) -> bytes:
    try:
        with AnyFiles().open(path) as file:
            return file.read()
    except (FileNotFoundError, IsADirectoryError) as error:
        raise MishearError(f"{path}: no such file") from error


def write_file(path: str, content: bytes) -> None:
    """The file appears whole or not at all."""
    with create_whole(absolute(path), AnyFiles()) as file:
        file.write(content)


@contextmanager
def local_copies(*paths: Any) -> Iterator[list[Any]]:
    """The same paths, but with each remote file or flat folder fetched for the time being."""
    with tempfile.TemporaryDirectory(prefix="mishear-") as folder:
        yield [
            _fetch(absolute(path), f"{folder}/{number}") if path and is_remote(path) else path
            for number, path in enumerate(paths)
        ]


def _fetch(path: str, folder: str) -> str:
    copy = posixpath.join(folder, posixpath.basename(path))
    for file, _ in AnyFiles().find(path) or [(path, 0)]:
        if ".." not in file.split("/"):  # A key may be anything.
            write_file(copy + file.removeprefix(path), read_file(file))
    return copy


def entries(folder: str) -> list[str]:
    """The names of the files and folders directly inside a folder, which need not exist."""
    if not is_remote(folder):
        return sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    prefix = posixpath.join(folder, "")
    found = AnyFiles().find(f"{prefix}**")
    return sorted({path.removeprefix(prefix).split("/")[0] for path, _ in found})


def remove_folder(folder: str) -> None:
    if not is_remote(folder):
        shutil.rmtree(folder, ignore_errors=True)
    elif entries(folder):
        AnyFiles().delete(posixpath.join(folder, ""))


def parent(path: str) -> str:
    return (posixpath if is_remote(path) else os.path).dirname(absolute(path))


def missing_folders(output: str) -> list[str]:
    """The local folders that writing an output may create, deepest first."""
    path = Path(absolute(output))
    return [] if is_remote(output) else [str(p) for p in (path, *path.parents) if not p.exists()]


def refuse_overwrite(output: str, reads: Iterable[str]) -> None:
    """Refuse an output that is one of the files or folders in use, holds one, or lies in one."""
    target = absolute(output)
    if is_stream(output):
        raise MishearError(f"{output} is a pipe or a device: name a file instead")
    for path in reads:
        source = absolute(path)
        linked = all(map(os.path.exists, (source, target))) and os.path.samefile(source, target)
        if linked or f"{source}/".startswith(f"{target}/"):
            raise MishearError(f"writing {output} would overwrite {path}: choose another name")
        if target.startswith(f"{source}/"):
            raise MishearError(f"{output} is inside {path}, which this run uses: write elsewhere")


def _files_for(path: str) -> Files:
    if not is_remote(path):
        return LOCAL
    from mishear.storage.remote import RemoteFiles

    return RemoteFiles()
