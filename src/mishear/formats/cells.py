"""Columns of Python values. Those that fit no one type are kept as JSON text, losing nothing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, chain
from numbers import Real
from operator import itemgetter
from types import NoneType
from typing import Any, TypeAlias

import msgspec
import numpy as np
import polars as pl
import pyarrow as pa

Column: TypeAlias = pa.Array | pa.ChunkedArray

TEXT = pa.large_string()
JSON = pa.json_(TEXT)
NUMBERS = pa.json_(pa.string())
"""Whole numbers beside decimals. Only formats with typed columns make decimals of them all."""

_DEEPEST = 6


def table_from_rows(rows: Sequence[Mapping[str, Any]]) -> pa.Table:
    """A table with every key of every row."""
    names = dict.fromkeys(chain.from_iterable(rows))
    return pa.table({name: column_of([row.get(name) for row in rows]) for name in names})


def column_of(values: list[Any], kind: pa.DataType | None = None) -> pa.Array:
    with suppress(_UnlikeError, pa.ArrowException, OverflowError):
        column = pa.array(values, kind) if kind else _array_of_alike(values)
        mixed = column.type == pa.float64() and int in set(map(type, values))
        return json_column(values, NUMBERS) if mixed else column
    return json_column(values)


def json_column(values: Iterable[Any], kind: pa.JsonType = JSON) -> pa.Array:
    texts = [None if text == b"null" else text for text in map(dump_json, values)]
    return kind.wrap_array(pa.array(texts, kind.storage_type))


def values_of(column: Column) -> list[Any]:
    if isinstance(column.type, pa.JsonType):
        return [text and msgspec.json.decode(text) for text in column.to_pylist()]
    return column.to_pylist(maps_as_pydicts="lossy" if not is_plain(column.type) else None)


def as_json(column: Column) -> Column:
    """Each value as JSON text."""
    if isinstance(column.type, pa.JsonType):
        return column.cast(TEXT)
    if not is_plain(column.type):
        return json_column(values_of(column)).storage
    encoded = pl.struct("v").struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")
    frame = pl.DataFrame(pa.table({"v": column}))
    return frame.select(pl.when(pl.col("v").is_not_null()).then(encoded)).to_arrow().column(0)


def as_text(column: Column) -> Column:
    """Text as it is, and any other value as JSON writes it."""
    kind = column.type
    if is_text(kind) or pa.types.is_integer(kind) or kind in (pa.null(), pa.bool_(), pa.date32()):
        return column.cast(TEXT)
    if is_plain(kind):
        return as_json(column)
    texts = as_json(column).to_pylist()
    return pa.array([msgspec.json.decode(it) if it and it[0] == '"' else it for it in texts], TEXT)


def is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return is_text(kind.value_type)
    return kind in (pa.string(), TEXT, pa.string_view())


def is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def is_text_list(kind: pa.DataType) -> bool:
    return is_list(kind) and is_text(kind.value_type)


def without_nanoseconds(kind: pa.DataType, other: Callable[[Any], pa.DataType]) -> pa.DataType:
    """With `other` of each timestamp type in nanoseconds in its place, however deep it lies."""
    if pa.types.is_timestamp(kind) and kind.unit == "ns":
        return other(kind)
    fields = [kind.field(place) for place in range(kind.num_fields)]
    changed = [it.with_type(without_nanoseconds(it.type, other)) for it in fields]
    if changed == fields:
        return kind
    if pa.types.is_map(kind):
        return pa.map_(*changed[0].type)
    return pa.large_list(changed[0]) if is_list(kind) else pa.struct(changed)


def is_plain(kind: pa.DataType) -> bool:
    """Whether polars writes the type as JSON."""
    if is_list(kind) or pa.types.is_struct(kind):
        fields = [kind.field(place) for place in range(kind.num_fields)]
        return bool(fields) and all(is_plain(field.type) for field in fields)
    scalars = (pa.null(), pa.bool_(), pa.float32(), pa.float64(), pa.date32())
    return is_text(kind) or pa.types.is_integer(kind) or kind in scalars


class _UnlikeError(Exception):
    """Arrow would not keep the values whole: it adds missing keys, and makes true 1.0."""


def _array_of_alike(values: list[Any], depth: int = 0) -> pa.Array:
    """Checked and built in one pass, a level at a time."""
    kinds = set(map(type, values))
    nulls = pa.array([value is None for value in values]) if NoneType in kinds else None
    kinds.discard(NoneType)
    if depth > _DEEPEST:
        raise _UnlikeError
    if kinds == {list}:
        lists = [value or [] for value in values] if nulls else values
        offsets = np.fromiter(accumulate(map(len, lists), initial=0), np.int32)
        items = _array_of_alike(list(chain.from_iterable(lists)), depth + 1)
        return pa.ListArray.from_arrays(offsets, items, mask=nulls)
    if kinds == {dict} and (keys := dict.fromkeys(chain.from_iterable(filter(None, values)))):
        objects = [keys if value is None else value for value in values] if nulls else values
        if min(map(len, objects)) < len(keys) or any(type(k) is not str or "\0" in k for k in keys):
            raise _UnlikeError
        fields = [_array_of_alike(list(map(itemgetter(key), objects)), depth + 1) for key in keys]
        return pa.StructArray.from_arrays(fields, list(keys), mask=nulls)
    if len(kinds) > 1 and not all(issubclass(it, Real) and it is not bool for it in kinds):
        raise _UnlikeError
    return pa.array(values)


def _spell(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


dump_json = msgspec.json.Encoder(enc_hook=_spell).encode
