"""Parquet."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from mishear.formats.rows import BATCH_ROWS, Rows, SourceFile, Span, numbered

# A piece decodes its row group from the start, so a group is cut into only a few.
_PIECES_PER_GROUP = 8
_BATCHES_PER_PIECE = 8
_FREE_TEXT = ("id", "reference", "hypothesis", "confidence")


def split_parquet(source: SourceFile) -> Iterator[Span]:
    with source.open() as stream:
        groups = list(_groups(pq.read_metadata(stream), source))
    for _, first, rows, batch in groups:
        step = max(_BATCHES_PER_PIECE * batch, -(-rows // _PIECES_PER_GROUP))
        for start in range(first, first + rows, step):
            stop = min(start + step, first + rows)
            yield Span(start, stop, start, rows=stop - start)


def read_parquet(source: SourceFile, span: Span) -> Iterator[Rows]:
    assert span.stop is not None
    with source.open() as stream:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        groups = _groups(file.metadata, source)
        group, at, _, size = next(it for it in groups if it[1] + it[2] > span.start)
        for batch in file.iter_batches(size, [group], use_threads=False):
            start, stop = max(at, span.start), min(at + len(batch), span.stop)
            if start < stop:
                yield numbered(pa.table(batch.slice(start - at, stop - start)), start)
            at += len(batch)
            if at >= span.stop:
                return


def write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, stream: BinaryIO) -> None:
    options = {
        # Free text gains nothing from either, and both take time.
        "use_dictionary": (labels := [n for n in schema.names if n not in _FREE_TEXT]),
        "write_statistics": labels,
    }
    with pq.ParquetWriter(stream, schema, **options) as writer:
        for table in tables:
            writer.write_table(table)


def _groups(metadata: Any, source: SourceFile) -> Iterator[tuple[int, int, int, int]]:
    """Each row group's number, first row and rows, and the rows to read at a time."""
    first = 0
    for number in range(metadata.num_row_groups):
        group = metadata.row_group(number)
        fitting = source.settings.piece_bytes * group.num_rows // max(group.total_byte_size, 1)
        yield number, first, group.num_rows, min(max(fitting, 1), BATCH_ROWS)
        first += group.num_rows
