"""Set batches down as they are made, and join them when all of their columns are known."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from mishear.formats.chat import starts_inside_chat
from mishear.formats.files import LOCAL, Files
from mishear.formats.schemas import common_schema, drop_unused_nanoseconds
from mishear.formats.writing import Output, write_batches


class Part(NamedTuple):
    """A batch in a temporary file, in Arrow's own format, which costs little more than a copy."""

    path: str
    rows: int
    schema: pa.Schema
    continues: bool
    """Whether it starts inside a chat, and so must go into the same file as the part before."""


def write_part(table: pa.Table, path: str, files: Files = LOCAL) -> Part:
    table = drop_unused_nanoseconds(table)
    with files.create(path) as stream, pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)
    return Part(path, len(table), table.schema, starts_inside_chat(table))


def join_parts(parts: Sequence[Part], output: Output, schema: pa.Schema | None = None) -> int:
    """Write the parts as one file, and count its rows. Shards of one output share a `schema`."""
    schema = schema or common_schema(part.schema for part in parts)
    batches = [partial(_read_part, part, output.files) for part in parts if part.rows]
    left_out = write_batches(batches, schema, output)
    return sum(part.rows for part in parts) - left_out


def _read_part(part: Part, files: Files) -> pa.Table:
    with files.open(part.path) as stream:
        return pa.ipc.open_stream(stream.read()).read_all()
