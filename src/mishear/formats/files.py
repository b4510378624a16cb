"""The little that readers and writers need of a file system."""

import glob
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Protocol

STANDARD_STREAM = "-"
UNFINISHED = ".mishear-"
"""What the name of a file or folder starts with until it is whole."""


class Files(Protocol):
    """A file system. It is pickled with each piece of work."""

    def open(self, path: str) -> BinaryIO:
        """A seekable stream of the file's bytes, as stored."""

    def create(self, path: str) -> BinaryIO:
        """A stream to a new file, with any folders that it needs."""

    def find(self, path: str) -> list[tuple[str, int]]:
        """Paths and sizes: of a file, of all files under a folder, or of a glob's matches."""

    def rename(self, source: str, target: str) -> None: ...

    def delete(self, path: str) -> None: ...


class LocalFiles:
    def open(self, path: str) -> BinaryIO:
        return open(path, "rb")

    def create(self, path: str) -> BinaryIO:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        return open(path, "wb")

    def find(self, path: str) -> list[tuple[str, int]]:
        found = []
        for match in [path] if os.path.exists(path) else glob.glob(path, recursive=True):
            found += [match, *map(str, Path(match).rglob("*"))]
        return [(file, os.path.getsize(file)) for file in found if os.path.isfile(file)]

    def rename(self, source: str, target: str) -> None:
        """A file that replaces another is open to nobody that the other was closed to."""
        if os.path.isfile(target):
            shutil.copymode(target, source)
            try:
                if (group := os.stat(target).st_gid) != os.stat(source).st_gid:
                    shutil.chown(source, group=group)
            except PermissionError:
                os.chmod(source, os.stat(source).st_mode & ~stat.S_IRWXG)
        os.replace(source, target)

    def delete(self, path: str) -> None:
        os.remove(path)


LOCAL = LocalFiles()


def is_remote(path: str) -> bool:
    return "://" in path


def identity(path: str) -> str:
    """The same for every spelling of one file's path."""
    return path if is_remote(path) else os.path.realpath(path)


def is_stream(path: str) -> bool:
    """Whether the path is a pipe or a device, which can be neither reread nor replaced."""
    special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return special or path in (STANDARD_STREAM, "/dev/stdin", "/dev/stdout")


@contextmanager
def create_whole(path: str, files: Files) -> Iterator[BinaryIO]:
    """A stream whose bytes appear at `path` only if the block ends well."""
    if path in (STANDARD_STREAM, "/dev/stdout"):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif is_stream(path):
        with open(path, "wb") as stream:
            yield stream
    else:
        folder, slash, _ = path.rpartition("/")
        draft = f"{folder}{slash}{UNFINISHED}{uuid.uuid4().hex}"
        try:
            with files.create(draft) as stream:
                yield stream
            files.rename(draft, path)
        except BaseException:
            with suppress(OSError):
                files.delete(draft)
            raise
