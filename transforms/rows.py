"""From a pipeline's own rows to batches and back, keeping windows and timestamps."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, cast

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from apache_beam.metrics import Metrics
from apache_beam.typehints.row_type import RowTypeConstraint
from apache_beam.utils.windowed_value import WindowedValue

from mishear.collector import collector_paused
from mishear.errors import MishearError
from mishear.formats import ReadSettings, check_turns, table_from_rows
from mishear.formats.cells import TEXT, values_of
from mishear.schemas import RESULTS
from mishear.simulation.numbering import Numbering
from mishear.transforms.batches import Batch
from mishear.transforms.row_schemas import RowShape

ROWS_IN_BATCH = 8192
PLACE = "_place"
"""A column that leads from each turn back to the row that it came from."""

# Checking may respell these, as when it turns a number into text. A row keeps its own.
_CONTEXT = {"id", "act", "dialogue", "turn", "speaker", "condition", "task", "system_act"}


@dataclass(frozen=True)
class _Origins:
    rows: list[WindowedValue]
    table: pa.Table
    columns: list[str]
    """Those left after checking, which may have given `text` the name `reference`."""


@dataclass
class ToBatches(beam.PTransform):
    """Rows to batches, and to dead letters: the `element` and `msg` of each bad row.

    Rows are checked as those of a file are, unless there are no `settings`. A batch never outlasts
    its bundle, so a stream is not held up.
    """

    settings: ReadSettings | None

    def expand(self, rows: beam.PCollection) -> Any:
        made = rows | "Collect" >> beam.ParDo(_Collect(self.settings)).with_outputs(
            "bad", main="batches"
        )
        made.batches.element_type = Batch
        made.bad.element_type = RowTypeConstraint.from_fields(
            [("element", cast(type, rows.element_type)), ("msg", str)]
        )
        return made.batches, made.bad


@dataclass
class ToRows(beam.PTransform):
    """The turns of `ToBatches`, with what stages made of them, as dicts or rows of a `shape`."""

    shape: RowShape | None = None

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        rows = batches | "Scatter" >> beam.FlatMap(_scatter, self.shape)
        rows.element_type = self.shape.constraint() if self.shape else Any
        return rows


class _Collect(beam.DoFn):
    def __init__(self, settings: ReadSettings | None) -> None:
        self.settings = settings
        self.ids = Numbering()  # Each worker has a copy, and so ids of its own.

    def start_bundle(self) -> None:
        self.rows: list[WindowedValue] = []

    def process(self, _: Any, row: Any = beam.DoFn.WindowedValueParam) -> Any:
        self.rows.append(row)
        return self.finish_bundle() if len(self.rows) >= ROWS_IN_BATCH else None

    def finish_bundle(self) -> Iterator[Any]:
        rows, self.rows = self.rows, []
        if not rows:
            return
        fields = table_from_rows(_fields_of(rows))
        columns = dict(zip(fields.column_names, fields.columns, strict=True))
        table = pa.table(columns | {PLACE: np.arange(len(rows))})
        turns, faults = self._check(table)
        Metrics.counter("mishear", "rows_read").inc(len(rows))
        Metrics.counter("mishear", "rows_rejected").inc(len(faults))
        for place, cause in faults.items():
            row = rows[place]
            if not (self.settings and self.settings.keep_rejects):
                raise MishearError(f"{cause}, in the row {row.value!r:.200}")
            yield beam.TaggedOutput("bad", row.with_value(beam.Row(element=row.value, msg=cause)))
        if len(turns):
            first = min(rows, key=attrgetter("timestamp_micros"))
            batch = Batch(0, turns, _Origins(rows, table, turns.column_names))
            yield WindowedValue(batch, first.timestamp, first.windows[:1], first.pane_info)

    def _check(self, table: pa.Table) -> tuple[pa.Table, dict[int, str]]:
        if self.settings is None:
            return table, {}
        turns, rejects = check_turns(table, replace(self.settings, keep_rejects=True))
        bad = np.setdiff1d(table[PLACE], turns[PLACE]).tolist()
        faults = dict(zip(bad, rejects["cause"].to_pylist(), strict=True))
        return self._with_ids(turns) if self.settings.purpose == "simulate" else turns, faults

    def _with_ids(self, turns: pa.Table) -> pa.Table:
        given = turns["id"] if "id" in turns.column_names else pa.nulls(len(turns), TEXT)
        if not given.null_count:
            return turns
        made = pa.array(self.ids.take(len(turns)) + np.arange(len(turns))).cast(TEXT)
        others = turns.select([name for name in turns.column_names if name != "id"])
        return others.add_column(0, "id", pc.coalesce(given, made))


def _fields_of(rows: list[WindowedValue]) -> list[dict[str, Any]]:
    return [value if type(value := row.value) is dict else _fields(value) for row in rows]


def _fields(row: Any) -> dict[str, Any]:
    if isinstance(row, Mapping):
        return dict(row)
    if isinstance(row, str):
        return {"reference": row}
    if hasattr(row, "_asdict"):
        return {name: _plain(value) for name, value in row._asdict().items()}
    return {}


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return _fields(value)
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


@collector_paused()
def _scatter(batch: Batch, shape: Any) -> list[Any]:
    """Values that no stage changed are the row's own objects, not copies made through Arrow."""
    turns, places, before = batch.turns, batch.turns[PLACE], batch.origins.table
    origins = [batch.origins.rows[place] for place in values_of(places)]
    rows = list(map(dict.copy, _fields_of(origins)))
    dropped = {*before.column_names} - {*turns.column_names}
    for name in dropped & {*batch.origins.columns, *RESULTS}:
        for row in rows:
            row.pop(name, None)
    before = before.drop_columns(list(dropped)).take(places)
    for name in turns.column_names:
        known = name in before.column_names
        if not known or (name not in _CONTEXT and not turns[name].equals(before[name])):
            for row, value in zip(rows, values_of(turns[name]), strict=True):
                row[name] = value
        elif name == "id" and before[name].null_count:
            for row, value in zip(rows, values_of(turns[name]), strict=True):
                row[name] = value if row.get(name) is None else row[name]
    Metrics.counter("mishear", "rows_written").inc(len(turns))
    return list(map(WindowedValue.with_value, origins, map(shape.build, rows) if shape else rows))
