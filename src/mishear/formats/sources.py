"""Find the files that paths name, and tell each one's format."""

import atexit
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from glob import has_magic
from pathlib import PurePosixPath
from typing import NamedTuple

import pyarrow as pa
from polars.exceptions import PolarsError

from mishear.errors import MishearError
from mishear.formats.columns import count_known
from mishear.formats.delimited import SEPARATORS, find_dialect
from mishear.formats.dstc import LABEL, LOG
from mishear.formats.files import STANDARD_STREAM, identity, is_stream
from mishear.formats.lines import NOT_UTF8
from mishear.formats.names import (
    EXTENSIONS,
    LINE_FORMATS,
    TIMED_EXTENSIONS,
    format_named_by,
    without_gzip,
)
from mishear.formats.rows import HEAD_BYTES, SourceFile
from mishear.formats.settings import ReadSettings
from mishear.formats.timed import guess_timed

_MAGIC = {
    **{b"PAR1": "parquet", b"Obj\x01": "avro"},
    **dict.fromkeys([b"PK\x03\x04", b"\xd0\xcf\x11\xe0"], "workbook"),
}
_DIALOGUES_PER_SOURCE = 100
_ENDINGS = EXTENSIONS | TIMED_EXTENSIONS


@dataclass(frozen=True)
class Paired:
    """References and their hypotheses, each in a file, a folder or the matches of a glob."""

    ref: str | os.PathLike
    hyp: str | os.PathLike


class Sides(NamedTuple):
    """The files of a `Paired`, and what messages call each side."""

    said: list[SourceFile]
    heard: list[SourceFile]
    labels: tuple[str, str]


Input = str | os.PathLike | Paired


def find_sources(paths: Iterable[Input], settings: ReadSettings) -> list[SourceFile]:
    """In the order given, and by name within a folder or glob. No file is read twice."""
    sources: dict[object, SourceFile] = {}
    for path in paths:
        if isinstance(path, Paired):
            labels = os.fspath(path.ref), os.fspath(path.hyp)
            said, heard = (_side(label, settings) for label in labels)
            layout = Sides(said, heard, labels)
            joined = replace(settings, columns={})  # Each side's columns are named as it is read.
            sources[path] = replace(said[0], format="paired", settings=joined, layout=layout)
        else:
            for source in _expand(os.fspath(path), settings):
                sources.setdefault(identity(source.path), source)
    found = list(sources.values())
    return [replace(it, name=name) for it, name in zip(found, _short_names(found), strict=True)]


def _short_names(sources: list[SourceFile]) -> list[str]:
    """Each file's stem, with as much more of its path as tells it from the others."""
    spellings = []
    for source in sources:
        parts = PurePosixPath(os.path.abspath(source.label)).parts
        endings = ("/".join(parts[-size:]) for size in range(1, len(parts) + 1))
        spellings.append([without_gzip(source.label).stem, *endings])
    uses = Counter(name for names in spellings for name in set(names))
    names = [
        next((name for name in names if uses[name] == 1), f"{names[0]}#{place}")
        for place, names in enumerate(spellings, 1)
    ]
    return [printable(name) for name in names]


def printable(path: str) -> str:
    """A path as valid text, whatever the locale made of its bytes."""
    return os.fsencode(path).decode(errors="replace")


@contextmanager
def naming_errors(source: SourceFile) -> Iterator[None]:
    """Say in one line which file could not be read, and why."""
    try:
        yield
    except ConnectionError:  # The store failed, not the file, and a scheduler may try again.
        raise
    except MishearError as error:
        if source.format in ("paired", "dstc") or str(error).startswith(source.label):
            raise
        raise MishearError(f"{source.label}: {error}") from error
    except UnicodeError as error:
        cause = f"not {source.settings.encoding} text: check --encoding"
        raise MishearError(f"{source.label}: {cause if source.recoded else NOT_UTF8}") from error
    except (OSError, EOFError, zlib.error, pa.ArrowException, PolarsError, RecursionError) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        raise MishearError(f"{source.label}: cannot be read: {cause}") from error


def _expand(
    path: str, settings: ReadSettings, endings: dict[str, str] = EXTENSIONS
) -> Iterator[SourceFile]:
    if is_stream(path):
        yield _identify(_spool(path, settings))
        return
    sizes = dict(sorted(settings.files.find(path), key=lambda file: _natural_order(file[0])))
    folders = [file.removesuffix(LOG) for file in sizes if file.endswith("/" + LOG)]
    if any(folder + LABEL in sizes for folder in folders):
        if unlabelled := [folder for folder in folders if folder + LABEL not in sizes]:
            raise MishearError(f"{unlabelled[0]} has a {LOG} but no {LABEL}")
        for first in range(0, len(folders), _DIALOGUES_PER_SOURCE):
            group = tuple(folders[first : first + _DIALOGUES_PER_SOURCE])
            size = sum(sizes[folder + LOG] for folder in group)
            yield SourceFile(group[0] + LOG, size, settings, path, "dstc", layout=group)
        return
    wanted = [file for file in sizes if _is_wanted(file, path, settings, endings)]
    if not wanted and (sizes or os.path.isdir(path)):
        raise MishearError(f"{path}: holds no file that ends in {', '.join(endings)}")
    if not wanted:
        raise MishearError(f"{path}: no such file or folder")
    for file in wanted:
        yield _identify(_unwrapped(SourceFile(file, sizes[file], settings, file)))


def _is_wanted(file: str, path: str, settings: ReadSettings, endings: dict[str, str]) -> bool:
    """Folders and globs leave out bookkeeping, such as _SUCCESS. Folders also leave out audio."""
    given, found = PurePosixPath(path).parts, PurePosixPath(file).parts
    if given == found or identity(file) == identity(path):
        return True
    named = next((place for place, part in enumerate(given) if has_magic(part)), len(given))
    if any(part.startswith((".", "_")) for part in found[named:] if part not in given):
        return False
    matched = named < len(given) == len(found) and given[-1] != "**"
    return matched or bool(settings.format or format_named_by(file, endings))


def _natural_order(path: str) -> list[str]:
    """Puts part-2 before part-10."""
    return [re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path), path]


def _side(path: str, settings: ReadSettings) -> list[SourceFile]:
    """A named style of lines applies only to the files that hold lines."""
    unstyled = replace(settings, format=None) if settings.format in LINE_FORMATS else settings
    files = _expand(path, unstyled, _ENDINGS)
    return [replace(file, format="text") if _is_headless(file) else file for file in files]


def _is_headless(source: SourceFile) -> bool:
    """Lines, or Kaldi's ids and words, may be saved as .csv or .tsv."""
    if source.format not in ("csv", "tsv") or source.layout.header.known:
        return False
    return source.layout.separator == "\t" or len(source.layout.header.names) < 2


def _spool(path: str, settings: ReadSettings) -> SourceFile:
    """A pipe is copied to disk, where it can be split and read again."""
    standard = path in (STANDARD_STREAM, "/dev/stdin")
    with (
        nullcontext(sys.stdin.buffer) if standard else open(path, "rb") as pipe,
        tempfile.NamedTemporaryFile(prefix="mishear-", delete=False) as copy,
    ):
        atexit.register(os.remove, copy.name)
        shutil.copyfileobj(pipe, copy)
        size = copy.tell()
    return _unwrapped(SourceFile(copy.name, size, settings, "stdin" if standard else path))


def _unwrapped(source: SourceFile) -> SourceFile:
    with naming_errors(source), source.open() as stream:
        return replace(source, gzipped=stream.read(2) == b"\x1f\x8b")


def _identify(source: SourceFile) -> SourceFile:
    with naming_errors(source):
        with source.open() as stream:
            binary = _MAGIC.get(stream.read(4))
        named = source.settings.format or format_named_by(source.label, _ENDINGS)
        if binary or named in _MAGIC.values():
            return replace(source, format=binary or named or "")
        head = _head(source)
        if named is None or (named == "text" and not source.settings.format):
            named = _guess_format(head, source.settings)
        if named in ("json", "jsonl"):
            # An array, or an object that goes on past its first line.
            named = "json" if re.match(r"\s*(\[|\{[ \t]*[\r\n])", head) else "jsonl"
        source = replace(source, format=named)
        if named in ("csv", "tsv"):
            return replace(source, layout=find_dialect(source, head))
        return source


def _head(source: SourceFile) -> str:
    with source.open_utf8() as stream:
        head = stream.read(HEAD_BYTES)
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in head[:16]:
        raise UnicodeError
    return head.decode("utf-8-sig", errors="replace")


def _guess_format(head: str, settings: ReadSettings) -> str:
    if re.match(r'\s*(\[\s*)?\{\s*"', head):
        return "jsonl"
    if re.search(r"^nlu:\s*$", head, re.MULTILINE):
        return "rasa"
    if timed := guess_timed(head):
        return timed
    first = next(iter(head.strip().splitlines()), "").replace('"', "")
    for separator in filter(first.__contains__, SEPARATORS):
        if count_known(first.split(separator), settings) > (separator != "\t"):
            return "csv"
    return "text"
