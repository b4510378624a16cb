"""Rows of cells as a spreadsheet has them: titles, then a header, then the turns."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl
import pyarrow as pa

from mishear.errors import MishearError
from mishear.formats.columns import count_known, field_of
from mishear.formats.lines import Records
from mishear.formats.rows import Rows
from mishear.formats.settings import ReadSettings

LATEST_HEADER = 50
FORMULA = r"['\s]*[=+\-@\t\r]"
"""What a spreadsheet would run, and whatever would read back as such a cell with its guard."""

_UNIT = re.compile(r"|[(\[].*[)\]]|[^\w\s]|m?s|sec(ond)?s?|min(ute)?s?|k?Hz|dB|0 ?\W ?10*")
_TOTALS = re.compile(r"(Grand )?(Total|TOTAL)\n\n[-.,\s]*[0-9][-0-9.,\s]*")


class Header(NamedTuple):
    known: int = 0
    """How many of its names could be a field's."""
    names: tuple[str, ...] = ()
    last_line: int = 0

    @property
    def rank(self) -> tuple[int, ...]:
        """Of two readings of one file, the higher is the likelier."""
        return bool(self.names), self.known, -self.last_line, len(self.names)


def find_header(rows: Iterable[tuple[int, int, list[str]]], settings: ReadSettings) -> Header:
    """The row with the most known names, among rows given with their first and last lines."""
    header, widest, line_above, has_utterances = Header(), 0, 0, False
    for first_line, last_line, cells in rows:
        known, filled = count_known(cells, settings), sum(map(bool, cells))
        # Known words amid rows of the same width are data, unless no utterances were named above.
        starts_table = first_line > line_above + 1 or filled > widest
        could_be = starts_table or (known > 1 and not has_utterances)
        if filled and (not header.names or (known > header.known and could_be)):
            header = Header(known, _names(cells), last_line)
            has_utterances = any(_is_utterance(name, settings) for name in cells)
        elif header.last_line == line_above and _are_units(cells, header, settings):
            header = header._replace(last_line=last_line)
        widest = filled if first_line > line_above + 1 else max(widest, filled)
        line_above = last_line
    return header


def under_header(cells: pl.Series, records: Records, header: Header, unit: str = "line") -> Rows:
    """Each record's list of cells as a row, or as a fault. A null list has an open quote."""
    names, width = header.names, len(header.names)
    if repeated := [name for name in names if names.count(name) > 1]:
        raise MishearError(f"two columns are named {repeated[0]!r}")
    first = cells.list.first()
    odd = (cells.list.len() != width) | (first == names[0]) | first.str.contains("Total|TOTAL")
    rows = odd.fill_null(True).arg_true()
    found = zip(rows, cells.gather(rows).to_list(), strict=True)
    causes = {row: cause for row, values in found if (cause := _fault(values, names))}
    sound = cells.filter(records.sound(causes))
    columns = [_unguard(sound.list.get(place)).to_arrow() for place in range(width)]
    return records.without(causes).parsed(pa.table(columns, names=names), unit)


def _fault(cells: list[str] | None, names: tuple[str, ...]) -> str | None:
    if cells is None:
        return "a quotation mark opens a cell that it does not close"
    if len(cells) < len(names) or any(cells[len(names) :]):
        return f"the header has {len(names)} columns, but this row has {len(cells)}"
    if len(names) > 1 and tuple(cells[: len(names)]) == names:
        return "the header again: give joined files one by one"
    if _TOTALS.fullmatch("\n".join(cells)):
        return "a row of totals, not a turn: delete it"
    return None


def _is_utterance(name: str, settings: ReadSettings) -> bool:
    return field_of(name, settings) in ("reference", "act")


def _are_units(cells: list[str], header: Header, settings: ReadSettings) -> bool:
    texts = (
        cell
        for cell, name in zip(cells, header.names, strict=False)
        if field_of(name, settings) in ("id", "reference", "hypothesis", "act")
    )
    return not any(texts) and all(map(_UNIT.fullmatch, cells))


def _names(cells: list[str]) -> tuple[str, ...]:
    while not cells[-1]:
        cells = cells[:-1]
    names = _unguard(pl.Series(cells))
    return tuple(name or f"column_{place}" for place, name in enumerate(names, 1))


def _unguard(cells: pl.Series) -> pl.Series:
    guarded = cells.str.starts_with("'").any()
    return cells.str.replace(rf"\A'({FORMULA})", "$1") if guarded else cells
