"""Plan the reading of files as pieces, and read a piece."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.errors import MishearError
from mishear.formats.chat import holds_chats, user_turns
from mishear.formats.checks import check_rows, report_faults, without_odd_scores
from mishear.formats.columns import require_columns
from mishear.formats.paired import read_paired
from mishear.formats.readers import READERS, Reader
from mishear.formats.rows import Rows, SourceFile, Span
from mishear.formats.schemas import common_schema, conform
from mishear.formats.settings import ReadSettings
from mishear.formats.sources import (
    Input,
    Paired,
    find_sources,
    naming_errors,
    printable,
)

_DEFAULTS = ReadSettings()
_READERS = READERS | {"paired": Reader(read_paired)}


@dataclass(frozen=True)
class Piece:
    """A range of a file, with all that a worker needs to read it alone."""

    index: int
    source: SourceFile
    span: Span
    columns: tuple[str, ...]
    """Those at the top of the file, so that every piece takes a field from the same one."""
    size: int
    """Its share of the file's bytes."""

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def rows(self) -> int | None:
        return self.span.rows


def plan(paths: Input | Iterable[Input], settings: ReadSettings = _DEFAULTS) -> list[Piece]:
    """The pieces of files, folders and globs, in order. Missing files and columns fail here."""
    paths = [paths] if isinstance(paths, str | os.PathLike | Paired) else list(paths)
    sources = find_sources(paths, settings)
    pieces: list[Piece] = []
    for source in sources:
        with naming_errors(source):
            spans = list(_READERS[source.format].split(source))
            columns = _first_columns(source, spans[0]) if spans else None
        if columns is not None:
            size = source.size // len(spans)
            for span in spans:
                pieces.append(Piece(len(pieces), source, span, columns, size))
    if not pieces:
        where = sources[0].label if len(sources) == 1 else "the input"
        raise MishearError(f"{where} is empty: it has no rows")
    return pieces


def read_piece(piece: Piece) -> Iterator[tuple[pa.Table, pa.Table]]:
    """Batches of turns, each with its rejects."""
    source, settings = piece.source, piece.source.settings
    before = piece.span.rows_before
    for rows in _read(source, piece.span):
        with naming_errors(source):
            turns, places, faults = check_rows(rows, settings, piece.columns, source.decimal_commas)
        rejects = report_faults(faults, printable(source.label), rows.unit, settings)
        turns = without_odd_scores(turns, places, f"{printable(source.label)}, {rows.unit}")
        # A bad row keeps its number, so that mending it changes no other row's id.
        skipped = np.searchsorted([fault.place for fault in faults], places)
        yield _with_ids(turns, source.name, before + 1 + np.arange(len(places)) + skipped), rejects
        before += len(places) + len(faults)


def read_turns(paths: Input | Iterable[Input], settings: ReadSettings = _DEFAULTS) -> pa.Table:
    """The turns of files, folders and globs as one Arrow table, for jobs that fit in memory."""
    tables = [turns for piece in plan(paths, settings) for turns, _ in read_piece(piece)]
    schema = common_schema(table.schema for table in tables)
    return pa.concat_tables(conform(table, schema) for table in tables)


def _read(source: SourceFile, span: Span) -> Iterator[Rows]:
    with naming_errors(source):
        for rows in _READERS[source.format].read(source, span):
            is_chat = holds_chats(rows.table.column_names, source.settings)
            yield user_turns(rows, source) if is_chat else rows


def _first_columns(source: SourceFile, span: Span) -> tuple[str, ...] | None:
    """The columns at the top of a file, once they are known to serve. None if it has no rows."""
    if source.format == "dstc":
        return ()
    in_lines = source.format not in ("parquet", "avro")
    rows = next(_read(source.head, Span() if in_lines else span), None)
    if rows is None:
        return None
    names = rows.table.column_names
    if len(set(names)) < len(names):
        raise MishearError(f"two columns are named {max(names, key=names.count)!r}")
    if names and source.format == "text" and source.settings.purpose == "learn":
        raise MishearError(
            "plain text has no hypotheses: give them with --ref and --hyp, "
            "or learn from sentences alone with --channel phonetic"
        )
    if names and source.format != "text":
        require_columns(names, source.settings)
    return tuple(names)


def _with_ids(turns: pa.Table, name: str, numbers: np.ndarray) -> pa.Table:
    given = "id" in turns.column_names
    if given and not turns["id"].null_count:
        return turns
    ids = f"{name}:" + pl.Series(numbers).cast(pl.String)
    if not given:
        return turns.add_column(0, "id", ids.to_arrow())
    filled = pl.Series(turns["id"]).fill_null(ids).to_arrow()
    return turns.set_column(turns.column_names.index("id"), "id", filled)
