"""Whatever a caller hands to `hear_many`, as a table of turns."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl
import pyarrow as pa

from mishear.errors import MishearError
from mishear.formats.cells import TEXT, column_of
from mishear.formats.checks import read_text_field
from mishear.formats.columns import match_columns, name_fields
from mishear.formats.settings import TURN, ReadSettings

_TEXT_FIELDS = {field.name for field in TURN if field.type == TEXT}


def to_turns(data: Any, source: str | None, columns: Mapping[str, Any]) -> pa.Table:
    """Columns are named and text is tidied as a file's are, so both give the same rows."""
    if isinstance(data, str):
        raise MishearError("hear_many takes many texts: put this one in a list, or call hear")
    try:
        table = _table(data, "act" if source == "act" else "reference")
        for name, values in columns.items():
            one = isinstance(values, str) or not isinstance(values, Iterable)
            column = pa.repeat(values, table.num_rows) if one else pa.array(values)
            table = table.drop_columns([n for n in table.column_names if n == name])
            table = table.append_column(name, column)
    except pa.ArrowException as error:
        raise MishearError(f"the input is not a table of turns: {error}") from None
    settings = ReadSettings("simulate", source)
    turns = name_fields(table, match_columns(table.column_names, settings), settings)
    if {"reference", "act"}.isdisjoint(turns.column_names):
        found = ", ".join(table.column_names)
        raise MishearError(f"the input needs a column called reference or act, and has: {found}")
    for place, name in enumerate(turns.column_names):
        # Whole numbers seed the noise as their digits do, so ids can stay numbers.
        if name in _TEXT_FIELDS and (
            name == "reference" or not pa.types.is_integer(turns[name].type)
        ):
            column, causes = read_text_field(turns, name)
            for row, cause in causes.items():
                raise MishearError(f"row {row + 1}: {cause}")
            turns = turns.set_column(place, name, column)
    return turns


def _table(data: Any, column: str) -> pa.Table:
    if isinstance(data, pa.Table):
        return data
    if isinstance(data, pa.Array | pa.ChunkedArray):
        return pa.table({column: data})
    if isinstance(data, Mapping):
        if any(hasattr(split, "with_format") for split in data.values()):
            raise MishearError(f"give one split of the dataset: {', '.join(map(str, data))}")
        return pa.table(dict(data))
    if isinstance(data, pl.DataFrame | pl.Series):
        # A column's own export has no views, which take() refuses.
        many = isinstance(data, pl.DataFrame)
        return pa.table(
            {it.name: it.to_arrow() for it in data} if many else {column: data.to_arrow()}
        )
    if hasattr(data, "with_format") and hasattr(data, "num_rows"):  # A Hugging Face dataset.
        return data.with_format("arrow")[:]
    if hasattr(data, "reset_index") and hasattr(data, "columns"):  # A pandas frame.
        keys = [name for name in data.index.names if name is not None and name not in data.columns]
        frame = data.reset_index(keys) if keys else data
        return pa.table({str(name): _from_pandas(values) for name, values in frame.items()})
    if hasattr(data, "__arrow_c_stream__"):
        chunks = pa.chunked_array(data)
        is_table = pa.types.is_struct(chunks.type)
        return pa.Table.from_struct_array(chunks) if is_table else pa.table({column: chunks})
    rows = data if isinstance(data, list) else list(data)
    if rows and isinstance(rows[0], Mapping):
        return pa.Table.from_struct_array(pa.array(rows))
    return pa.table({column: pa.array(rows, TEXT)})


def _from_pandas(series: Any) -> pa.Array:
    try:
        return pa.array(series)
    except pa.ArrowException:  # A spreadsheet's column of text and numbers.
        return column_of(series.tolist())
