"""Avro container files, which are split between their blocks of rows.

fastavro handles the container, and rows of any type. Where every column is a primitive, polars
codes the blocks instead, ten times as fast.
"""

import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, BinaryIO

import fastavro
import fastavro.write
import polars as pl
import pyarrow as pa
from polars.exceptions import PanicException

from mishear.errors import MishearError
from mishear.formats.cells import (
    TEXT,
    Column,
    column_of,
    is_list,
    is_text,
    values_of,
    without_nanoseconds,
)
from mishear.formats.rows import BATCH_ROWS, Rows, SourceFile, Span, numbered
from mishear.schemas.loading import PRIMITIVES

# The marker between blocks is usually random. A fixed one makes equal rows give equal files.
_MARKER = hashlib.sha256(b"mishear").digest()[:16]


def split_avro(source: SourceFile) -> Iterator[Span]:
    with source.open() as stream, _naming_damage():
        start = before = rows = 0
        for block in fastavro.block_reader(stream):
            start, stop = start if rows else block.offset, block.offset + block.size
            rows += block.num_records
            if rows >= BATCH_ROWS or (rows and stop - start >= source.settings.piece_bytes):
                yield Span(start, stop, before, rows=rows)
                before, rows = before + rows, 0
        if rows:
            yield Span(start, stop, before, rows=rows)


def read_avro(source: SourceFile, span: Span) -> Iterator[Rows]:
    assert span.stop is not None
    with source.open() as stream, _naming_damage():
        reader: Any = fastavro.block_reader(stream)
        stream.seek(span.start)
        blocks = []
        while stream.tell() < span.stop:
            blocks.append(next(reader))
        table = _decode(blocks, reader.writer_schema)
    yield numbered(table, span.rows_before)


def _decode(blocks: list[Any], record: Any) -> pa.Table:
    types = {it["name"]: _arrow_type(it["type"]) for it in record["fields"]}
    # polars takes a block's count of rows on trust, and makes room for them all.
    if _are_primitive(types.values()) and all(
        0 <= it.num_records <= len(it.bytes_.getbuffer()) for it in blocks
    ):
        uncompressed = io.BytesIO()
        writer = fastavro.write.Writer(uncompressed, record)
        for block in blocks:
            writer.write_block(block)
        return pl.read_avro(io.BytesIO(uncompressed.getvalue())).to_arrow()
    rows = list(chain.from_iterable(blocks))
    return pa.table({name: column_of([it[name] for it in rows], types[name]) for name in types})


def writable_schema(schema: pa.Schema) -> pa.Schema:
    """With text in place of what Avro cannot hold, such as a nested key that it forbids."""
    return pa.schema({it.name: it.type if _avro_type(it.type, "") else TEXT for it in schema})


def write_avro(tables: Iterable[pa.Table], schema: pa.Schema, stream: BinaryIO) -> None:
    names = _valid_names(schema.names)
    _, record = _avro_type(pa.struct(zip(names, schema.types, strict=True)), "Turn")
    branches = [field["type"][1] for field in record["fields"]]
    writer = fastavro.write.Writer(stream, record, sync_marker=_MARKER)
    for table in tables:
        if _are_primitive(schema.types):
            encoded = io.BytesIO()
            pl.DataFrame(table.rename_columns(names)).rechunk().write_avro(encoded, name="Turn")
            for block in fastavro.block_reader(io.BytesIO(encoded.getvalue())):
                writer.write_block(block)
        else:
            for row in zip(*map(_union_values, table.columns, branches), strict=True):
                writer.write(dict(zip(names, row, strict=True)))
    writer.flush()


def _are_primitive(kinds: Iterable[pa.DataType | None]) -> bool:
    return all(kind in PRIMITIVES.values() for kind in kinds)


def _union_values(column: Column, branch: Any) -> list[Any]:
    """A value given with its type's name spares fastavro from trying each branch of the union."""
    # fastavro takes nanoseconds only as a number.
    values = values_of(column.cast(without_nanoseconds(column.type, lambda _: pa.int64())))
    return [it and (branch, it) for it in values] if isinstance(branch, str) else values


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except OSError:
        raise
    except PanicException as error:
        raise MishearError("cannot be read as Avro: a block is damaged") from error
    except Exception as error:  # fastavro's errors, and its codecs', share no class.
        cause = str(error).partition("\n")[0] or "it is damaged or cut short"
        raise MishearError(f"cannot be read as Avro: {cause}") from error


def _arrow_type(avro: Any) -> pa.DataType | None:
    """None where the values must tell."""
    match avro:
        case ["null", optional] | [optional, "null"]:
            return _arrow_type(optional)
        case {"type": "map", "values": values} if kind := _arrow_type(values):
            return pa.map_(TEXT, kind)
        case {"logicalType": "timestamp-nanos" | "local-timestamp-nanos" as name}:
            return pa.timestamp("ns", None if name.startswith("local") else "UTC")
        case {"logicalType": "decimal", "precision": precision} if precision <= 38:
            return pa.decimal128(precision, avro.get("scale", 0))
    return PRIMITIVES.get(avro) if isinstance(avro, str) else None


def _avro_type(kind: pa.DataType, name: str) -> Any:
    """A union with null, or None if Avro has no such type. Records are named after their path."""
    avro: Any = next((it for it in PRIMITIVES if PRIMITIVES[it] == kind), None)
    if is_text(kind):
        avro = "string"
    elif pa.types.is_integer(kind):
        avro = avro or "long"
    elif pa.types.is_binary(kind) or pa.types.is_fixed_size_binary(kind):
        avro = "bytes"
    elif pa.types.is_date(kind):
        avro = {"type": "int", "logicalType": "date"}
    elif pa.types.is_timestamp(kind):
        zone, unit = "" if kind.tz else "local-", "nanos" if kind.unit == "ns" else "micros"
        avro = {"type": "long", "logicalType": f"{zone}timestamp-{unit}"}
    elif pa.types.is_decimal(kind):
        digits = {"precision": kind.precision, "scale": kind.scale}
        avro = {"type": "bytes", "logicalType": "decimal", **digits}
    elif is_list(kind) and (items := _avro_type(kind.value_type, name)):
        avro = {"type": "array", "items": items}
    elif pa.types.is_map(kind) and is_text(kind.key_type):
        avro = (values := _avro_type(kind.item_type, name)) and {"type": "map", "values": values}
    elif pa.types.is_struct(kind) and kind.names == _valid_names(kind.names):
        types = {it.name: _avro_type(it.type, f"{name}_{at}") for at, it in enumerate(kind)}
        if all(types.values()):
            fields = [{"name": key, "type": types[key]} for key in types]
            avro = {"type": "record", "name": name, "fields": fields}
    return avro and ["null", avro]


def _valid_names(names: list[str]) -> list[str]:
    """Avro allows only ASCII letters, digits and underscores, and no digit first."""
    valid: list[str] = []
    for name in names:
        new = re.sub(r"\W|\A(?=\d|\Z)", "_", name, flags=re.ASCII)
        while new != name and (new in names or new in valid):
            new += "_"
        valid.append(new)
    return valid
