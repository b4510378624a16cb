"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator

import fastexcel
import numpy as np
import polars as pl

from mishear.errors import MishearError
from mishear.formats.columns import missing_fields
from mishear.formats.grid import LATEST_HEADER, find_header, under_header
from mishear.formats.lines import Records
from mishear.formats.rows import Rows, SourceFile, Span


def read_workbook(source: SourceFile, span: Span) -> Iterator[Rows]:
    """Every visible sheet that has the columns needed. Failing one, the first, to show why not."""
    with source.open() as stream:
        content = stream.read()
    try:
        book = fastexcel.read_excel(content)
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in book.sheet_names
        ]
        grids = {it.name: it.to_polars() for it in sheets if it.visible == "visible" and it.width}
    except fastexcel.FastExcelError as error:
        raise MishearError("not a workbook that can be read: unpack or unlock it") from error

    found = []
    for name, grid in grids.items():
        cells = grid.select(pl.concat_list(pl.all().fill_null("").str.strip_chars())).to_series()
        numbers = np.flatnonzero(cells.list.join("") != "") + 1
        top = [(row, row, cells[row - 1].to_list()) for row in numbers[:LATEST_HEADER].tolist()]
        header = find_header(top, source.settings)
        if len(numbers := numbers[numbers > header.last_line]):
            cells = cells.gather(numbers - 1)
            records = Records(cells.list.join("\t"), numbers)
            found.append(under_header(cells, records, header, f"sheet {name!r}, row"))
    wanted = [
        rows for rows in found if not missing_fields(rows.table.column_names, source.settings)
    ]
    yield from wanted or found[:1]
