"""Write batches of turns as one file, whole or not at all."""

import gzip
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TypeVar

import pyarrow as pa

from mishear.errors import MishearError
from mishear.forking import usable_cores
from mishear.formats import avro, delimited, json_rows, parquet, plain, rasa
from mishear.formats.chat import CHAT, encode_chats
from mishear.formats.files import LOCAL, Files, create_whole, identity, is_stream
from mishear.formats.names import EXTENSIONS, OUTPUT_FORMATS, format_named_by, is_gzip_name
from mishear.formats.reading import Piece
from mishear.formats.rows import BATCH_ROWS, SourceFile
from mishear.formats.schemas import conform, drop_unused_nanoseconds, portable_schema
from mishear.formats.settings import check_choice

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADS = min(usable_cores(), 4)
_BINARY = ("parquet", "avro")


@dataclass(frozen=True)
class Output:
    path: str
    format: str
    files: Files = LOCAL
    rasa_sources: tuple[SourceFile, ...] = ()
    """The files whose synonyms, regexes and lookups go into Rasa output."""

    @property
    def suffix(self) -> str:
        return next(suffix for suffix, name in EXTENSIONS.items() if name == self.format)

    def shard(self, path: str) -> "Output":
        return replace(self, path=path)


def plan_output(
    path: str | os.PathLike,
    format: str | None = None,
    pieces: Iterable[Piece] = (),
    files: Files = LOCAL,
) -> Output:
    """Where and how to write, checked before the work begins.

    Give a `Source`'s `pieces` to protect its files from being overwritten.
    """
    path = os.fspath(path)
    named = format_named_by(path)
    format = format or named or ("text" if is_stream(path) else None)
    if format is None:
        raise MishearError(f"{path}: end the name in {', '.join(EXTENSIONS)}, or give --format")
    check_choice("output format", format, OUTPUT_FORMATS)
    if named not in (None, format) and {named, format} != {"json", "jsonl"}:
        raise MishearError(f"{path}: the name says {named}, but --format says {format}")
    if format in _BINARY and is_gzip_name(path):
        raise MishearError(f"{path}: {format} is compressed already, so leave out .gz")
    sources = {piece.path: piece.source for piece in pieces}
    pairs = [source.layout for source in sources.values() if source.format == "paired"]
    partners = [file.path for sides in pairs for file in sides.said + sides.heard]
    if identity(path) in map(identity, [*sources, *partners]):
        raise MishearError(f"{path} is also an input: write to another file")
    return Output(path, format, files, tuple(it for it in sources.values() if it.format == "rasa"))


def write_turns(table: pa.Table, output: Output | str | os.PathLike) -> None:
    """Write a table to a file, whole or not at all, in the format that the file's name gives."""
    output = output if isinstance(output, Output) else plan_output(output)
    table = drop_unused_nanoseconds(table)
    starts = range(0, len(table), BATCH_ROWS)
    write_batches([partial(table.slice, at, BATCH_ROWS) for at in starts], table.schema, output)


def write_batches(
    batches: Iterable[Callable[[], pa.Table]], schema: pa.Schema, output: Output
) -> int:
    """Each batch is fetched and encoded on a thread, and only a few are in memory at once.

    Returns how many rows were left out, as the format cannot hold them.
    """
    as_chats = CHAT in schema.names and output.format in ("json", "jsonl")
    as_chats = as_chats and {"sample", "hypothesis"} <= {*schema.names}
    schema = schema if as_chats else pa.schema(it for it in schema if it.name != CHAT)
    schema = portable_schema(schema) if output.format in _BINARY else schema
    schema = avro.writable_schema(schema) if output.format == "avro" else schema

    def encoded(encode: Callable[[pa.Table], Result]) -> Iterator[Result]:
        return _map_in_order(lambda fetch: encode(conform(fetch(), schema)), batches)

    tables, left_out = encoded(lambda table: table), 0
    with create_whole(output.path, output.files) as stream:
        blocks: Iterable[bytes] = ()
        match output.format:
            case "parquet":
                parquet.write_parquet(tables, schema, stream)
            case "avro":
                avro.write_avro(tables, schema, stream)
            case "jsonl" | "json":
                blocks = encode_chats(tables) if as_chats else encoded(json_rows.encode_json_lines)
                blocks = json_rows.as_json_array(blocks) if output.format == "json" else blocks
            case "csv" | "tsv":
                separator = "," if output.format == "csv" else "\t"
                rows = encoded(partial(delimited.encode_delimited, separator=separator))
                blocks = chain([delimited.encode_header(schema, separator)], rows)
            case "text":
                blocks = encoded(plain.encode_plain)
            case "rasa":
                document, left_out = rasa.encode_rasa(tables, output.rasa_sources)
                blocks = [document]
        if is_gzip_name(output.path):  # Members of a gzip file can be compressed apart.
            compress = partial(gzip.compress, compresslevel=3, mtime=0)
            blocks = _map_in_order(compress, chain(blocks, [b""]))
        for block in blocks:
            stream.write(block)
    return left_out


def _map_in_order(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    with ThreadPoolExecutor(_THREADS) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > _THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
