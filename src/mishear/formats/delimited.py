"""CSV and TSV, as programs write them and as spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.errors import MishearError
from mishear.formats.cells import as_text
from mishear.formats.grid import FORMULA, LATEST_HEADER, Header, find_header, under_header
from mishear.formats.lines import LONGEST_LINE, NOT_UTF8, Cutting, read_lines, split_lines
from mishear.formats.rows import Rows, SourceFile, Span

SEPARATORS = ",\t;|"

_OFTEN_UNQUOTED = "\t|"  # Text seldom holds these, so many programs never quote between them.
_NO_SEPARATOR = "\x1f"  # For a file of one column, where a comma is a comma.
_LONGEST_CELL_LINES = 10_000
_NUMBER = r"\A[-+][0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?\z"

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


class Dialect(NamedTuple):
    separator: str
    header: Header = Header()

    @property
    def cutting(self) -> Cutting:
        return Cutting(self.group_lines, rf"[^\s{self.separator}]", self.header.last_line)

    def group_lines(self, lines: pl.Series, final: bool) -> np.ndarray:
        """A record runs on while a quoted cell is open, provided that the cell ends properly."""
        starts = np.ones(len(lines) + 1, bool)
        uneven = lines.str.count_matches('"', literal=True) % 2 == 1
        may_open = (uneven | lines.str.contains(rf'[{self.separator}]"[^"]*\z')).arg_true()
        texts = lines.to_list() if len(may_open) else []
        for first in filter(starts.__getitem__, may_open):
            following = range(first, min(first + _LONGEST_CELL_LINES, len(texts)))
            reader = self._reader(self._closed_up(texts[line]) for line in following)
            try:
                next(reader)
            except csv.Error:
                if not final and first + reader.line_num == len(texts):
                    return np.flatnonzero(starts[: first + 1])
                continue
            last = first + reader.line_num - 1
            # A quotation in unquoted text can look like a cell that holds whole rows.
            unquoted = texts[first].count('"') == 1 and '""' not in texts[last]
            ends = texts[first], texts[last]
            starts[first + 1 : last + 1] = unquoted and all(map(self._is_bare_row, ends))
        return np.flatnonzero(starts)

    def cells(self, text: str) -> list[str] | None:
        """A record's cells, without the spaces outside quotes. None if a quote is left open."""
        cells = self._parsed(text) or self._parsed(self._closed_up(text))
        if cells and (len(cells) == len(self.header.names) or not self._is_bare_row(text)):
            return [it if it == it.strip() or _quoted(it) in text else it.strip() for it in cells]
        cells = [cell.strip() for cell in text.split(self.separator)]
        left_open = any(cell.startswith('"') and cell.count('"') % 2 for cell in cells)
        return None if left_open and self.separator not in _OFTEN_UNQUOTED else cells

    def _parsed(self, text: str) -> list[str] | None:
        try:
            return next(self._reader([text]), None)
        except csv.Error:
            return None

    def _reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)

    def _closed_up(self, text: str) -> str:
        """Without spaces after a closing quote, which the csv module refuses."""
        return re.sub(rf'" +(?=[{self.separator}\r\n]|\Z)', '"', text)

    def _is_bare_row(self, line: str) -> bool:
        """Whether the line is a whole row if its quotation marks are taken as text."""
        whole = line.count(self.separator) + 1 == len(self.header.names)
        return whole and self.separator in _OFTEN_UNQUOTED


def find_dialect(source: SourceFile, head: str) -> Dialect:
    """The separator is the one that gives the header most known names."""
    usual = "\t" if source.format == "tsv" else ","
    separators = [usual, *(mark for mark in SEPARATORS if mark != usual and mark in head)]
    return max((_find_header(source, mark) for mark in separators), key=lambda it: it.header.rank)


def split_delimited(source: SourceFile) -> Iterator[Span]:
    return split_lines(source, source.layout.cutting)


def read_delimited(source: SourceFile, span: Span) -> Iterator[Rows]:
    dialect: Dialect = source.layout
    for records in read_lines(source, span, dialect.cutting):
        if not dialect.header.names:
            raise MishearError(NOT_UTF8 if records.faults else "the header has an open quote")
        cells = _split(records.texts.str.strip_prefix("\ufeff"), dialect)
        yield under_header(cells, records, dialect.header)


def _split(texts: pl.Series, dialect: Dialect) -> pl.Series:
    """Each record's cells. Only records that are out of shape are parsed one at a time."""
    separator = dialect.separator
    if not texts.str.contains('"', literal=True).any():
        return texts.str.split(separator).list.eval(pl.element().str.strip_chars())
    pattern = rf'(?:"(?:[^"]|"")*"|[^"{separator}]*)[{separator}]'
    ended = texts.str.strip_chars_end("\r\n") + separator
    cell = pl.element().str.strip_suffix(separator).str.strip_chars()
    inside = cell.str.strip_prefix('"').str.strip_suffix('"')
    cells = ended.str.extract_all(pattern).list.eval(
        inside.str.replace_all('""', '"', literal=True)
    )
    odd = ~ended.str.contains(rf"\A(?:{pattern})*\z") | (
        cells.list.len() != len(dialect.header.names)
    )
    if not odd.any():
        return cells
    parsed = pa.array(map(dialect.cells, texts.filter(odd).to_list()), pa.list_(pa.string()))
    places = np.where(odd, len(cells) + odd.cum_sum() - 1, np.arange(len(cells)))
    return cells.append(pl.Series(parsed)).gather(places)


def encode_header(schema: pa.Schema, separator: str) -> bytes:
    return (separator.join(_escape(pl.Series(schema.names, dtype=pl.String))) + "\n").encode()


def encode_delimited(table: pa.Table, separator: str) -> bytes:
    cells = {
        str(place): pl.Series(column) if _is_number(column) else _escape(pl.Series(as_text(column)))
        for place, column in enumerate(table.columns)
    }
    text = pl.DataFrame(cells).write_csv(
        include_header=False, separator=separator, quote_style="never"
    )
    return text.encode()


def _find_header(source: SourceFile, separator: str) -> Dialect:
    dialect = Dialect(separator)
    records = next(read_lines(source.head, Span(), dialect.cutting), None)
    if records is None:
        return dialect
    rows = [
        (line, line + text.rstrip("\r\n").count("\n"), dialect.cells(text.lstrip("\ufeff")) or [])
        for text, line in zip(records.texts[:LATEST_HEADER], records.places.tolist(), strict=False)
    ]
    header = find_header(rows, source.settings)
    if not header.known and any(it.place < header.last_line for it in records.faults):
        raise MishearError(NOT_UTF8)
    is_split = any(len(cells) > 1 for _, last_line, cells in rows if last_line == header.last_line)
    return Dialect(separator if is_split else _NO_SEPARATOR, header)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _is_number(column: pa.ChunkedArray) -> bool:
    return pa.types.is_integer(column.type) or column.type == pa.float64()


def _escape(cells: pl.Series) -> pl.Series:
    """Put an apostrophe before what a spreadsheet would run, and quote where needed."""
    special = r'[",;\t\r\n]|\A[\s\ufeff]|\s\z'
    rows = cells.str.contains(rf"\A{FORMULA}|{special}").arg_true()
    if not len(rows):
        return cells
    cell = pl.col("cell")
    runs = cell.str.contains(rf"\A{FORMULA}") & ~cell.str.contains(_NUMBER)
    guarded = pl.when(runs).then("'" + cell).otherwise(cell)
    quoted = '"' + guarded.str.replace_all('"', '""', literal=True) + '"'
    return cells.scatter(rows, cells.gather(rows).to_frame("cell").select(quoted).to_series())
