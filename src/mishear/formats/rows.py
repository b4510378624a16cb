"""What every reader is given, and what it gives back."""

import codecs
import gzip
import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.formats.settings import ReadSettings

BATCH_ROWS = 1 << 16
"""The most rows in a batch of a format that is not measured in bytes."""
HEAD_BYTES = 1 << 16


@dataclass(frozen=True)
class SourceFile:
    """One input file."""

    path: str
    size: int
    settings: ReadSettings
    label: str
    """What messages call it."""
    format: str = "text"
    gzipped: bool = False
    layout: Any = None
    """What its reader has to know to start anywhere in it."""
    name: str = ""
    """What the ids of rows without one start with."""

    @property
    def decimal_commas(self) -> bool:
        return self.format in ("csv", "tsv") and self.layout.separator != ","

    @property
    def recoded(self) -> bool:
        return codecs.lookup(self.settings.encoding).name not in ("utf-8", "utf-8-sig")

    @property
    def head(self) -> "SourceFile":
        """The same file, to be read in small blocks by whoever needs only its top."""
        return replace(self, settings=replace(self.settings, piece_bytes=HEAD_BYTES))

    @contextmanager
    def open(self) -> Iterator[Any]:
        with ExitStack() as stack:
            stream: Any = stack.enter_context(self.settings.files.open(self.path))
            yield stack.enter_context(gzip.open(stream)) if self.gzipped else stream

    @contextmanager
    def open_text(self) -> Iterator[io.TextIOWrapper]:
        encoding = self.settings.encoding if self.recoded else "utf-8-sig"
        with self.open() as stream:
            yield io.TextIOWrapper(stream, encoding)

    @contextmanager
    def open_utf8(self) -> Iterator[Any]:
        with self.open() as stream:
            if self.recoded:
                stream = pa.PythonFile(stream, mode="r")
                stream = pa.transcoding_input_stream(stream, self.settings.encoding, "utf-8")
            yield stream


class Span(NamedTuple):
    """A range of a file, in bytes or rows as its reader counts. By default, all of it."""

    start: int = 0
    stop: int | None = None
    rows_before: int = 0
    lines_before: int = 0
    rows: int | None = None


class Fault(NamedTuple):
    """A row that cannot be used."""

    place: int
    cause: str
    record: str


class Rows(NamedTuple):
    """A batch as the file has it. `places` and `faults` give line or row numbers, from 1."""

    table: pa.Table
    places: np.ndarray
    faults: Sequence[Fault] = ()
    unit: str = "line"
    objects: Sequence[dict[str, Any]] = ()
    """The same rows, where the file holds them as JSON, each with only its own keys."""


def batches_of(frame: pl.DataFrame) -> Iterator[Rows]:
    """From rows that have their places in the column `line`."""
    for batch in frame.iter_slices(BATCH_ROWS):
        yield Rows(batch.drop("line").to_arrow(), batch["line"].to_numpy())


def numbered(table: pa.Table, rows_before: int) -> Rows:
    return Rows(table, rows_before + 1 + np.arange(len(table)), unit="row")
