"""Plain text: one utterance or act a line."""

from collections.abc import Iterator

import polars as pl
import pyarrow as pa

from mishear.errors import MishearError
from mishear.formats.lines import joined, read_lines
from mishear.formats.rows import Rows, SourceFile, Span

# An act's brackets touch its type and end the line, unlike "hello (laughs)" or "friend(s) only".
# One that is left open matches too, so that it is rejected and not spoken.
_ACT = r"\A[A-Za-z][\w.\-]*\((?:.*\)\z|.*[=|]|[^)]*\z)"


def read_plain(source: SourceFile, span: Span) -> Iterator[Rows]:
    settings, line = source.settings, pl.col("line")
    for records in read_lines(source, span):
        frame = records.texts.str.strip_chars().to_frame("line")
        if settings.source == "act":
            frame = frame.select(act=line)
        elif settings.needs == [("reference", "act")]:
            is_act = line.str.contains(_ACT)
            frame = frame.select(
                reference=pl.when(~is_act).then(line), act=pl.when(is_act).then(line)
            )
            frame = frame.select(column for column in frame if column.count())
        else:
            frame = frame.select(reference=line)
        yield records.parsed(frame.to_arrow())


def encode_plain(table: pa.Table) -> bytes:
    """A line for each row's hypothesis, even an empty one."""
    if "hypothesis" not in table.column_names:
        raise MishearError("plain text holds hypotheses, and these rows have none: use .jsonl")
    lines = pl.Series(table["hypothesis"]).fill_null("").str.replace_all(r"[\r\n]+", " ")
    return joined(lines + "\n")
