"""The columns that simulation adds to a table of turns."""

import numpy as np
import pyarrow as pa

from mishear.compiled.jit import flat
from mishear.errors import MishearError
from mishear.schemas import RESULTS

FEATURES = "_error_features"
"""`Hypotheses.error_features`, as a column that lives from mishearing to scoring."""


def repeat_turns(turns: pa.Table, samples: int = 1) -> pa.Table:
    """Copies of each turn, numbered in `sample`, without any results that it came with."""
    turns = turns.drop_columns([name for name in RESULTS if name in turns.column_names])
    if samples > 1:
        turns = turns.take(np.repeat(np.arange(turns.num_rows), samples))
    numbers = np.arange(turns.num_rows) % samples
    if "sample" in turns.column_names:
        try:
            numbers += samples * turns["sample"].cast(pa.int64()).fill_null(0).to_numpy()
        except pa.ArrowException:
            raise MishearError("the column `sample` must hold whole numbers: rename it") from None
        return put(turns, "sample", numbers)
    return turns.add_column(turns.column_names.index("id") + 1, "sample", [numbers])


def put(turns: pa.Table, name: str, values: object) -> pa.Table:
    """Replace a column where it stands, or add it at the end."""
    column = values if isinstance(values, pa.ChunkedArray) else [values]
    if name in turns.column_names:
        return turns.set_column(turns.column_names.index(name), name, column)
    return turns.append_column(name, column)


def hypotheses_of(turns: pa.Table) -> pa.Array:
    """Every entry of every list, or each turn's one hypothesis."""
    if "nbest" not in turns.column_names:
        return whole(turns["hypothesis"])
    return whole(turns["nbest"]).flatten().field("hypothesis")


def list_offsets(turns: pa.Table) -> np.ndarray:
    """Each turn's range of `hypotheses_of`."""
    if "nbest" not in turns.column_names:
        return np.arange(turns.num_rows + 1)
    offsets = flat(whole(turns["nbest"]).offsets)
    return offsets - offsets[0]


def put_result(turns: pa.Table, name: str, values: pa.Array) -> pa.Table:
    """Add one value for each hypothesis: to the lists if there are any, and the best's beside."""
    if "nbest" not in turns.column_names:
        return put(turns, name, values)
    offsets, entries = list_offsets(turns), whole(turns["nbest"]).flatten()
    fields = {field.name: entries.field(field.name) for field in entries.type} | {name: values}
    names = [name for name in RESULTS if name in fields]
    entries = pa.StructArray.from_arrays([fields[name] for name in names], names)
    turns = put(turns, "nbest", pa.LargeListArray.from_arrays(offsets, entries))
    return put(turns, name, values.take(offsets[:-1]))


def error_features(turns: pa.Table) -> np.ndarray:
    return flat(whole(turns[FEATURES]).flatten()).reshape(-1, 3)


def put_error_features(turns: pa.Table, features: np.ndarray) -> pa.Table:
    return put(turns, FEATURES, pa.FixedSizeListArray.from_arrays(features.ravel(), 3))


def whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
