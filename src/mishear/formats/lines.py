"""Cut a text file into records, a block at a time.

Planning and reading use the same cutting, so they agree on every record's number.
"""

import codecs
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.compiled.strings import to_strings
from mishear.errors import MishearError
from mishear.formats.fields import COLOUR
from mishear.formats.rows import Fault, Rows, SourceFile, Span

LONGEST_LINE = 64 << 20
NOT_UTF8 = "not UTF-8 text: name its encoding, as in --encoding cp1252 or --encoding utf-16"


class Records(NamedTuple):
    """Records, with their line ends, and the line on which each starts."""

    texts: pl.Series
    places: np.ndarray
    faults: Sequence[Fault] = ()

    def sound(self, causes: Mapping[int, str]) -> np.ndarray:
        return ~np.isin(np.arange(len(self.texts)), list(causes))

    def without(self, causes: Mapping[int, str]) -> "Records":
        """With the records that have a cause moved among the faults."""
        if not causes:
            return self
        faults = [Fault(int(self.places[at]), causes[at], self.texts[at].strip()) for at in causes]
        sound = self.sound(causes)
        return Records(self.texts.filter(sound), self.places[sound], [*self.faults, *faults])

    def parsed(self, table: pa.Table, unit: str = "line") -> Rows:
        return Rows(table, self.places, self.faults, unit)


def joined(texts: pl.Series) -> bytes:
    return to_strings(texts).data.tobytes()


def each_line(lines: pl.Series, final: bool) -> np.ndarray:
    return np.arange(len(lines) + 1)


class Cutting(NamedTuple):
    """How a format's lines make records."""

    group: Callable[[pl.Series, bool], np.ndarray] = each_line
    """The line that starts each record, then the first line that must wait for more."""
    content: str = r"\S"
    """A record with no match for this is blank."""
    header_lines: int = 0


LINES = Cutting()


def split_lines(source: SourceFile, cutting: Cutting = LINES) -> Iterator[Span]:
    if source.gzipped or source.recoded or source.size <= source.settings.piece_bytes:
        yield Span()
        return
    for span, _ in _blocks(source, Span(), cutting):
        if span.rows:
            yield span


def read_lines(source: SourceFile, span: Span, cutting: Cutting = LINES) -> Iterator[Records]:
    return (records for block, records in _blocks(source, span, cutting) if block.rows)


def all_lines(source: SourceFile) -> pl.DataFrame:
    """Every line's number and `text`, blank ones too."""
    frames = [pl.DataFrame(schema={"line": pl.Int64, "text": pl.String})]
    for records in read_lines(source, Span(), Cutting(content="")):
        for fault in records.faults:
            raise MishearError(f"line {fault.place} is {fault.cause}")
        frames.append(pl.DataFrame({"line": records.places, "text": records.texts}))
    text = pl.col("text").str.replace_all(rf"{COLOUR}|\A\ufeff", "").str.strip_chars()
    return pl.concat(frames).with_columns(text)


def _blocks(source: SourceFile, span: Span, cutting: Cutting) -> Iterator[tuple[Span, Records]]:
    start, stop, rows, lines, _ = span
    size = source.settings.piece_bytes if stop is None else stop - start
    with source.open_utf8() as stream:
        if start:
            stream.seek(start)
        data = stream.read(size)
        while data:
            ahead = stream.read(size) if stop is None else b""
            if start == 0 and data.startswith(codecs.BOM_UTF8):
                start, data = 3, data[3:]
            records, used, line_count = _cut(data, not ahead, lines, cutting)
            count = len(records.texts) + len(records.faults)
            yield Span(start, start + used, rows, lines, count), records
            start, rows, lines = start + used, rows + count, lines + line_count
            if len(data) - used > LONGEST_LINE:
                raise MishearError(f"line {lines + 1} is over {LONGEST_LINE >> 20} MB long")
            data = data[used:] + ahead


def _cut(data: bytes, final: bool, before: int, cutting: Cutting) -> tuple[Records, int, int]:
    """The whole records in `data`, with the bytes and the lines that they take up."""
    breaks = re.sub(rb"\r(?=[^\n])", b"\n", data) if b"\r" in data else data
    ends = np.flatnonzero(np.frombuffer(breaks, np.uint8) == ord("\n")) + 1
    unended = [len(data)] if final and not data.endswith(b"\n") else []
    offsets = np.concatenate([[0], ends, unended]).astype(np.int64)
    data, undecodable = _mask_undecodable(data, offsets[-1])

    lines = _series(data, offsets)
    firsts = cutting.group(lines, final)
    offsets = offsets[firsts]
    texts = lines if len(firsts) > len(lines) else _series(data, offsets)
    places = firsts[:-1] + before + 1
    kept = texts.str.contains(cutting.content).to_numpy() & (places > cutting.header_lines)
    records = Records(texts.filter(kept), places[kept])
    causes = {}
    if len(undecodable):
        garbled = np.diff(np.searchsorted(undecodable, offsets))[kept]
        causes = dict.fromkeys(np.flatnonzero(garbled).tolist(), NOT_UTF8)
    return records.without(causes), int(offsets[-1]), int(firsts[-1])


def _mask_undecodable(data: bytes, size: int) -> tuple[bytes, np.ndarray]:
    """The data with "?" for each byte that is not UTF-8, and where those bytes are."""
    try:
        if not data.isascii():
            data[:size].decode()
    except UnicodeDecodeError:
        masked = data[:size].decode(errors="surrogateescape").encode(errors="replace")
        differs = np.frombuffer(masked, np.uint8) != np.frombuffer(data, np.uint8, size)
        return masked, np.flatnonzero(differs)
    return data, np.empty(0, np.int64)


def _series(data: bytes, offsets: np.ndarray) -> pl.Series:
    buffers = pa.py_buffer(offsets), pa.py_buffer(data)
    return pl.Series(pa.LargeStringArray.from_buffers(len(offsets) - 1, *buffers))
