"""From a pipeline's own rows to batches and back, keeping windows and timestamps."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

import apache_beam as beam
import numpy as np
import pyarrow as pa
from apache_beam.metrics import Metrics
from apache_beam.typehints.row_type import RowTypeConstraint
from apache_beam.utils.windowed_value import WindowedValue

from mishear.corpus.sample import column_hashes
from mishear.errors import MishearError
from mishear.formats import ReadSettings, check_turns, table_from_rows
from mishear.formats.cells import values_of
from mishear.simulation.columns import RESULTS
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


class ToBatches(beam.PTransform):
    """Rows to batches, and to dead letters: the `element` and `msg` of each bad row.

    Rows are checked as those of a file are, unless there are no `settings`. A batch never outlasts
    its bundle, so a stream is not held up.
    """

    def __init__(self, settings: ReadSettings | None) -> None:
        super().__init__()
        self.settings = settings

    def expand(self, rows: beam.PCollection) -> Any:
        made = rows | "Collect" >> beam.ParDo(_Collect(self.settings)).with_outputs(
            "bad", main="batches"
        )
        made.batches.element_type = Batch
        made.bad.element_type = RowTypeConstraint.from_fields(
            [("element", cast(type, rows.element_type)), ("msg", str)]
        )
        return made.batches, made.bad


class ToRows(beam.PTransform):
    """The turns of `ToBatches`, with what stages made of them, as dicts or rows of a `shape`."""

    def __init__(self, shape: RowShape | None = None) -> None:
        super().__init__()
        self.shape = shape

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        rows = batches | "Scatter" >> beam.FlatMap(_scatter, self.shape)
        rows.element_type = self.shape.constraint() if self.shape else Any
        return rows


class _Collect(beam.DoFn):
    def __init__(self, settings: ReadSettings | None) -> None:
        self.settings = settings
        self.history = 0

    def start_bundle(self) -> None:
        self.rows: list[WindowedValue] = []

    def process(
        self,
        row: Any,
        timestamp: Any = beam.DoFn.TimestampParam,
        window: Any = beam.DoFn.WindowParam,
        pane: Any = beam.DoFn.PaneInfoParam,
    ) -> Iterator[Any]:
        self.rows.append(WindowedValue(row, timestamp, (window,), pane))
        if len(self.rows) >= ROWS_IN_BATCH:
            yield from self.finish_bundle()

    def finish_bundle(self) -> Iterator[Any]:
        rows, self.rows = self.rows, []
        if not rows:
            return
        table = table_from_rows([_fields(row.value) | {PLACE: n} for n, row in enumerate(rows)])
        turns, faults = self._check(table)
        Metrics.counter("mishear", "rows_read").inc(len(rows))
        Metrics.counter("mishear", "rows_rejected").inc(len(faults))
        for place, cause in faults.items():
            row = rows[place]
            if not (self.settings and self.settings.keep_rejects):
                raise MishearError(f"{cause}, in the row {row.value!r:.200}")
            yield beam.TaggedOutput("bad", row.with_value(beam.Row(element=row.value, msg=cause)))
        if len(turns):
            earliest = min(rows, key=lambda row: row.timestamp_micros)
            yield earliest.with_value(Batch(0, turns, _Origins(rows, table, turns.column_names)))

    def _check(self, table: pa.Table) -> tuple[pa.Table, dict[int, str]]:
        if self.settings is None:
            return table, {}
        turns, rejects = check_turns(table, replace(self.settings, keep_rejects=True))
        bad = np.setdiff1d(table[PLACE], turns[PLACE]).tolist()
        faults = dict(zip(bad, rejects["cause"].to_pylist(), strict=True))
        return self._with_ids(turns) if self.settings.purpose == "simulate" else turns, faults

    def _with_ids(self, turns: pa.Table) -> pa.Table:
        """A missing id is made from all that this worker has seen, so no two rows share one."""
        given = turns["id"].to_pylist() if "id" in turns.column_names else [None] * len(turns)
        if None not in given:
            return turns
        texts = column_hashes(turns, "reference") ^ column_hashes(turns, "act")
        self.history = hash((self.history, *texts.tolist())) % 2**48
        ids = [id or f"{self.history:x}:{place}" for place, id in enumerate(given)]
        others = turns.select([name for name in turns.column_names if name != "id"])
        return others.add_column(0, "id", pa.array(ids, pa.large_string()))


def _fields(row: Any) -> dict[str, Any]:
    if isinstance(row, (dict, Mapping)):  # The first is far quicker to test.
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


def _scatter(batch: Batch, shape: Any) -> Iterator[Any]:
    """Values that no stage changed are the row's own objects, not copies made through Arrow."""
    turns, places = batch.turns, batch.turns[PLACE]
    before = batch.origins.table.take(places)
    dropped = {*batch.origins.columns, *RESULTS} - set(turns.column_names)
    changed = {
        name: values_of(turns[name])
        for name in turns.column_names
        if name not in before.column_names
        or (name not in _CONTEXT and not turns[name].equals(before[name]))
    }
    ids = turns["id"].to_pylist() if "id" in turns.column_names else None
    for number, place in enumerate(places.to_pylist()):
        origin = batch.origins.rows[place]
        row = {name: value for name, value in _fields(origin.value).items() if name not in dropped}
        row.update((name, values[number]) for name, values in changed.items())
        if ids and row.get("id") is None:
            row["id"] = ids[number]
        yield origin.with_value(shape.build(row) if shape else row)
    Metrics.counter("mishear", "rows_written").inc(len(turns))
