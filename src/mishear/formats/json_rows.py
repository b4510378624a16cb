"""JSON Lines, and JSON documents that hold an array of rows."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import msgspec
import numpy as np
import polars as pl
import pyarrow as pa

from mishear.errors import MishearError
from mishear.formats.cells import as_json, dump_json, is_plain, table_from_rows
from mishear.formats.lines import LONGEST_LINE, Records, joined, read_lines
from mishear.formats.rows import HEAD_BYTES, Rows, SourceFile, Span

_CONTENT = re.compile(r"[^\s,]")
# Python and pandas write NaN for a missing number, though JSON has no such word.
_LENIENT = json.JSONDecoder(parse_constant=lambda _: None)


def read_json_lines(source: SourceFile, span: Span) -> Iterator[Rows]:
    for records in read_lines(source, span):
        yield _parse(records, "line")


def read_json_document(source: SourceFile, span: Span) -> Iterator[Rows]:
    done = 0
    with source.open_text() as stream:
        for texts in _values(stream, source.settings.piece_bytes):
            yield _parse(Records(pl.Series(texts), done + 1 + np.arange(len(texts))), "row")
            done += len(texts)


def read_values(source: SourceFile) -> Iterator[list[Any]]:
    """A document's values whatever their layout, a block at a time."""
    with source.open_text() as stream:
        for texts in _values(stream, HEAD_BYTES):
            yield list(map(_decode_leniently, texts))


def encode_json_lines(table: pa.Table) -> bytes:
    if all(is_plain(kind) for kind in table.schema.types):
        buffer = io.BytesIO()
        pl.DataFrame(table).write_ndjson(buffer)
        return buffer.getvalue()
    members = [
        json.dumps(name, ensure_ascii=False) + ":" + pl.Series(as_json(column)).fill_null("null")
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    lines = pl.select("{" + pl.concat_str(members, separator=",") + "}\n").to_series()
    return joined(lines)


def as_json_array(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks of JSON Lines as one array."""
    yield b"["
    for place, block in enumerate(filter(None, blocks)):
        yield (b",\n" if place else b"\n") + block[:-1].replace(b"\n", b",\n")
    yield b"\n]\n"


def _parse(records: Records, unit: str) -> Rows:
    rows, causes = [], {}
    for row, text in enumerate(records.texts.to_list()):
        try:
            rows.append(_decode(text))
        except ValueError as error:
            causes[row] = str(error)
    table = table_from_rows(rows)
    if "\0" in "".join(table.column_names):
        raise MishearError("a key holds a NUL character")
    return records.without(causes).parsed(table, unit)._replace(objects=rows)


def _decode(text: str) -> dict[str, Any]:
    try:
        row = msgspec.json.decode(text)
    except (ValueError, RecursionError):
        row = _decode_leniently(text)
    if not isinstance(row, dict) or not row:
        what = "a list, not a JSON object" if isinstance(row, list) else "not a JSON object"
        raise ValueError(f'{what} with fields, such as {{"reference": "..."}}')
    return row


def _decode_leniently(text: str) -> Any:
    try:
        return msgspec.json.decode(dump_json(_LENIENT.decode(text.strip().lstrip("\ufeff"))))
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON: {_complaint(error)}") from None
    except UnicodeEncodeError:
        raise ValueError("not valid JSON: a \\u escape holds half a character") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def _values(stream: TextIO, size: int) -> Iterator[list[str]]:
    """The text of each value in a document's arrays, or outside them, a block at a time."""
    text, lines, in_array = "", 0, False
    while True:
        ahead = stream.read(max(size, len(text)))
        text, at, found = text + ahead, 0, []
        while start := _CONTENT.search(text, at):
            at = start.start()
            if start[0] == ("]" if in_array else "["):
                at, in_array = at + 1, not in_array
                continue
            try:
                at = _LENIENT.raw_decode(text, at)[1]
            except json.JSONDecodeError as error:
                if ahead and len(text) - at < LONGEST_LINE:
                    break  # The value may end in the next block.
                line = lines + error.lineno
                raise MishearError(f"line {line} is not valid JSON: {_complaint(error)}") from None
            found.append(text[start.start() : at])
        if found:
            yield found
        if not ahead:
            break
        text, lines = text[at:], lines + text.count("\n", 0, at)
    if in_array:
        raise MishearError("the JSON array is not closed: the file may be cut short")


def _complaint(error: json.JSONDecodeError) -> str:
    return f"{error.msg[0].lower()}{error.msg[1:].removesuffix(' at')} at column {error.colno}"
