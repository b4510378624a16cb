"""The schema of simulated rows, which Beam must know before any row exists."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.portability.api import schema_pb2
from apache_beam.typehints import schemas
from apache_beam.typehints.row_type import RowTypeConstraint

from mishear.schemas import RESULTS

_MOVED = {"value": str | None, "heard": str | None, "status": str | None}


class _Alternative(NamedTuple):
    hypothesis: str
    confidence: float | None
    heard_act: str | None


@dataclass(frozen=True)
class RowShape:
    packed: bytes
    """A `Schema`, in a form that pickles."""

    @cached_property
    def schema(self) -> schema_pb2.Schema:
        return schema_pb2.Schema.FromString(self.packed)

    def constraint(self) -> RowTypeConstraint:
        return RowTypeConstraint.from_fields(schemas.named_fields_from_schema(self.schema))

    def build(self, values: Mapping[str, Any]) -> beam.Row:
        return _row(values, self.schema)


def simulated_shape(element_type: Any, nbest: bool) -> RowShape | None:
    """The input's fields and those that simulation adds, or None if the input has no schema."""
    try:
        given = dict(schemas.named_fields_from_element_type(element_type))
    except TypeError:
        return None
    kept = {name: kind for name, kind in given.items() if name not in RESULTS}
    fields: dict[str, Any] = (
        {"id": str} | kept | {"sample": int, "reference": str} | _Alternative.__annotations__
    )
    if nbest:
        fields["nbest"] = list[_Alternative]
    schema = schemas.named_fields_to_schema(list(fields.items()))
    for field in schema.fields:
        if field.name == "entities" and _items(field.type).HasField("row_type"):
            _add_fields(_items(field.type).row_type.schema, _MOVED)
    return RowShape(schema.SerializeToString())


def _items(kind: schema_pb2.FieldType) -> schema_pb2.FieldType:
    lists = kind.iterable_type if kind.HasField("iterable_type") else kind.array_type
    return lists.element_type


def _add_fields(schema: schema_pb2.Schema, fields: dict[str, Any]) -> None:
    names = {field.name for field in schema.fields}
    added = schemas.named_fields_to_schema(
        [item for item in fields.items() if item[0] not in names]
    )
    schema.fields.extend(added.fields)
    schema.id = added.id  # Beam remembers a schema by its id.


def _row(values: Mapping[str, Any], schema: schema_pb2.Schema) -> beam.Row:
    return beam.Row(**{f.name: _value(values.get(f.name), f.type) for f in schema.fields})


def _value(value: Any, kind: schema_pb2.FieldType) -> Any:
    if isinstance(value, Mapping) and kind.HasField("row_type"):
        return _row(value, kind.row_type.schema)
    if isinstance(value, list):
        return [_value(item, _items(kind)) for item in value]
    return value
