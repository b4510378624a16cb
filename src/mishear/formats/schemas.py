"""Give batches whose columns differ one schema."""

from collections.abc import Iterable
from contextlib import suppress

import pyarrow as pa

from mishear.errors import MishearError
from mishear.formats.cells import (
    JSON,
    NUMBERS,
    TEXT,
    Column,
    as_json,
    as_text,
    is_list,
    is_text,
    values_of,
    without_nanoseconds,
)


def common_schema(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """Every column, in order of appearance, with a type that holds all of its values."""
    types: dict[str, pa.DataType] = {}
    for schema in schemas:
        for name, kind in zip(schema.names, schema.types, strict=True):
            types[name] = _common_type(types.get(name, kind), kind)
    return pa.schema(types)


def portable_schema(schema: pa.Schema) -> pa.Schema:
    """With text in place of the types that Spark cannot read from Parquet and Avro."""
    return pa.schema({field.name: _portable(field.type) or TEXT for field in schema})


def drop_unused_nanoseconds(table: pa.Table) -> pa.Table:
    """Spark refuses nanoseconds, so a column is in microseconds unless it would lose a digit."""
    for place, field in enumerate(table.schema):
        kind = without_nanoseconds(field.type, lambda it: pa.timestamp("us", it.tz))
        if kind != field.type:
            with suppress(pa.ArrowInvalid):
                table = table.set_column(place, field.name, table.column(place).cast(kind))
    return table


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    if table.schema == schema:
        return table
    columns = [
        _convert(table[field.name], field.type)
        if field.name in table.column_names
        else pa.nulls(len(table), field.type)
        for field in schema
    ]
    return pa.table(columns, schema)


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if first == second:
        return first
    if is_text(first) and is_text(second):
        return TEXT
    if all(kind in (pa.int64(), pa.float64(), NUMBERS) for kind in (first, second)):
        return NUMBERS
    try:
        schemas = [pa.schema({"": kind}) for kind in (first, second)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return JSON


def _convert(column: Column, kind: pa.DataType) -> Column:
    if column.type == kind:
        return column
    if column.null_count == len(column):
        return pa.nulls(len(column), kind)
    if isinstance(kind, pa.JsonType):
        return kind.wrap_array(as_json(column).cast(kind.storage_type))
    if kind == pa.float64():
        try:
            return pa.array(values_of(column), kind)
        except pa.ArrowInvalid as error:
            raise MishearError(
                f"a column also has decimals, so write it as JSON: {error}"
            ) from None
    if pa.types.is_timestamp(kind):
        try:
            return column.cast(kind)
        except pa.ArrowInvalid as error:
            raise MishearError(f"a column's timestamps fit no one unit: {error}") from None
    return as_text(column) if kind == TEXT else column.cast(kind, safe=False)


def _portable(kind: pa.DataType) -> pa.DataType | None:
    if is_text(kind) or pa.types.is_null(kind):
        return TEXT
    if pa.types.is_dictionary(kind):
        return _portable(kind.value_type)
    if is_list(kind):
        item = _portable(kind.value_type)
        return None if item is None else pa.large_list(item)
    if pa.types.is_struct(kind):
        fields = {field.name: _portable(field.type) for field in kind}
        return pa.struct(fields) if fields and None not in fields.values() else None
    if kind == NUMBERS:
        return pa.float64()
    if pa.types.is_timestamp(kind):
        return kind if kind.unit == "ns" else pa.timestamp("us", kind.tz)
    if (
        pa.types.is_time(kind)
        or pa.types.is_duration(kind)
        or (pa.types.is_decimal(kind) and kind.precision > 38)
        or isinstance(kind, pa.BaseExtensionType)
    ):
        return None
    return {pa.uint64(): pa.decimal128(20), pa.float16(): pa.float32()}.get(kind, kind)
