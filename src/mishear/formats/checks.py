"""From a table as it was read to turns that are fit for their purpose, and rejects."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from mishear.errors import MishearError
from mishear.formats.cells import TEXT, Column
from mishear.formats.columns import match_columns, name_fields
from mishear.formats.fields import (
    COLOUR,
    Causes,
    off_scale,
    read_nbest,
    read_number,
    read_text,
    rows_where,
    tidy_text,
)
from mishear.formats.json_rows import encode_json_lines
from mishear.formats.rows import Fault, Rows, numbered
from mishear.formats.settings import TURN, ReadSettings
from mishear.text.acts import explain_malformed, malformed_acts
from mishear.text.labels import label_faults
from mishear.text.labels.spans import find_column
from mishear.text.tokens import MAX_WORDS, tokenise

REJECTS = pa.schema({"file": TEXT, "row": pa.int64(), "cause": TEXT, "record": TEXT})

_UTTERANCES = ("reference", "hypothesis")
_LONGEST_RECORD = 100_000
_LOG = logging.getLogger(__name__)


def check_turns(table: pa.Table, settings: ReadSettings) -> tuple[pa.Table, pa.Table]:
    """Turns and rejects, for rows that come from no file. They are given no ids."""
    turns, _, faults = check_rows(numbered(table, 0), settings)
    return turns, report_faults(faults, None, "row", settings)


def check_rows(
    rows: Rows, settings: ReadSettings, known: Sequence[str] = (), decimal_commas: bool = False
) -> tuple[pa.Table, np.ndarray, list[Fault]]:
    """The sound turns, their places, and every fault. `known` are the file's first columns."""
    matched = match_columns(list(dict.fromkeys([*known, *rows.table.column_names])), settings)
    table = name_fields(rows.table, matched, settings)
    causes: Causes = {}
    for place, name in enumerate(table.column_names):
        if name in matched:
            column, found = _read_field(table, name, decimal_commas)
            table = table.set_column(place, name, column)
            causes = found | causes
    if "nbest" in table.column_names:
        table = _with_best(table)
    causes = dict(_missing(table, len(rows.places), settings)) | causes
    if settings.purpose == "simulate":
        causes = label_faults(table) | causes
    if not causes:
        return table, rows.places, sorted(rows.faults)

    sound = np.ones(len(rows.places), bool)
    sound[list(causes)] = False
    records = encode_json_lines(rows.table.filter(~sound)).decode().split("\n")
    faults = [
        Fault(int(rows.places[row]), causes[row], record)
        for row, record in zip(sorted(causes), records, strict=False)
    ]
    turns = table.filter(sound) if table.num_columns else table
    return turns, rows.places[sound], sorted([*rows.faults, *faults])


def report_faults(
    faults: list[Fault], file: str | None, unit: str, settings: ReadSettings
) -> pa.Table:
    """The table of rejects. Unless they are to be kept, the first is raised."""
    if not faults:
        return pa.Table.from_batches([], REJECTS)
    if not settings.keep_rejects:
        where = f"{unit} {faults[0].place}"
        raise MishearError(
            f"{file}, {where}: {faults[0].cause}" if file else f"{where}: {faults[0].cause}"
        )
    rejects = [(file, place, cause, record[:_LONGEST_RECORD]) for place, cause, record in faults]
    return pl.DataFrame(rejects, pl.Schema(REJECTS), orient="row").to_arrow()


def read_text_field(table: pa.Table, name: str) -> tuple[Column, Causes]:
    """Spans and tokens follow an utterance as it was written, so then it is not tidied."""
    column, causes = read_text(table[name], name)
    if name not in _UTTERANCES:
        return tidy_text(column), causes
    causes = dict(_too_long(column, name)) | causes
    if find_column(table, "entities") or find_column(table, "tokens"):
        coloured = np.flatnonzero(pc.match_substring_regex(column, COLOUR).fill_null(False))
        cause = f"the {name} has a terminal's colour codes among its labelled words: remove them"
        return column, dict.fromkeys(coloured.tolist(), cause) | causes
    return tidy_text(column), causes


def without_odd_scores(turns: pa.Table, places: np.ndarray, where: str) -> pa.Table:
    """A score off the others' scale, such as -1 for a failure, is named and taken as no score."""
    if "confidence" not in turns.column_names or not (odd := off_scale(turns["confidence"])):
        return turns
    _LOG.warning(
        "%s %d: the confidence %g is off the scale of the others, and is taken as no score%s",
        *(where, places[odd[0]], turns["confidence"][odd[0]].as_py()),
        f", as are {len(odd) - 1:,} more below it" if odd[1:] else "",
    )
    scores = pl.Series(turns["confidence"]).scatter(odd, None).to_arrow()
    return turns.set_column(turns.column_names.index("confidence"), "confidence", scores)


def _with_best(turns: pa.Table) -> pa.Table:
    """Where no column has the hypothesis, it is the first of the list, with that entry's score."""
    if "hypothesis" in turns.column_names:
        return turns
    lists = pl.Series(turns["nbest"])
    best = lists.list.first().struct.unnest()
    texts = best["hypothesis"].set((lists.list.len() == 0).fill_null(False), "")
    turns = turns.append_column("hypothesis", tidy_text(texts.to_arrow()))
    if "confidence" in turns.column_names or not best["confidence"].count():
        return turns
    return turns.append_column("confidence", best["confidence"].to_arrow())


def _read_field(table: pa.Table, name: str, decimal_commas: bool) -> tuple[Column, Causes]:
    if name == "nbest":
        return read_nbest(table[name])
    if TURN.field(name).type != TEXT:
        return read_number(table[name], name, decimal_commas)
    column, causes = read_text_field(table, name)
    if name in _UTTERANCES:
        return column, causes
    if pc.min(pc.binary_length(column)).as_py() == 0:
        column = pl.Series(column).replace("", None).to_arrow()
    if name.endswith("act"):
        for row in np.flatnonzero(malformed_acts(column)).tolist():
            causes.setdefault(row, explain_malformed(column[row].as_py()))
    return column, causes


def _too_long(column: Column, name: str) -> Iterator[tuple[int, str]]:
    sizes = pc.binary_length(column)
    if (pc.max(sizes).as_py() or 0) <= MAX_WORDS:  # A word takes at least a byte.
        return
    for row in rows_where(pc.greater(sizes, MAX_WORDS)):
        if (count := tokenise(column.slice(row, 1)).sizes()[0]) > MAX_WORDS:
            yield row, f"the {name} has {count:,} words, over the limit of {MAX_WORDS:,}"


def _missing(table: pa.Table, size: int, settings: ReadSettings) -> Iterator[tuple[int, str]]:
    for group in reversed(settings.needs):  # Of two causes, the later is kept.
        columns = [table[name] for name in group if name in table.column_names]
        if all(column.null_count for column in columns):
            empty = (rows_where(column.is_null()) for column in columns)
            hint = ' (an empty one is written "")' if len(group) == 1 and "act" not in group else ""
            for row in set(range(size)).intersection(*empty):
                yield row, f"no {' or '.join(group)}{hint}"
