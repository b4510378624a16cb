"""Read a schema by name, as Avro or as Arrow."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

RESULTS = ("hypothesis", "confidence", "nbest", "heard_act")
"""The fields of a turn that a simulation makes, and so never reads."""

PRIMITIVES = {
    "boolean": pa.bool_(),
    "int": pa.int32(),
    "long": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "bytes": pa.large_binary(),
    "string": pa.large_string(),
}


@cache
def avro_schema(name: str) -> dict[str, Any]:
    return json.loads(Path(__file__).with_name(f"{name}.avsc").read_text(encoding="utf-8"))


@cache
def arrow_schema(name: str) -> pa.Schema:
    return to_arrow_schema(avro_schema(name))


def to_arrow_schema(avro: Any) -> pa.Schema:
    return pa.schema(_arrow_type(avro))


def _arrow_type(avro: Any) -> pa.DataType:
    match avro:
        case ["null", optional] | [optional, "null"]:
            return _arrow_type(optional)
        case {"type": "array", "items": items}:
            return pa.large_list(_arrow_type(items))
        case {"type": "record", "fields": fields}:
            return pa.struct([(field["name"], _arrow_type(field["type"])) for field in fields])
    return PRIMITIVES[avro]
