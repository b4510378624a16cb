"""One side of a pair, the references or the hypotheses, in any format, as a frame.

Its text is in `words`. It may have an `id`, or a `recording` and times, and further fields.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import polars as pl

from mishear.errors import MishearError
from mishear.formats.cells import as_text
from mishear.formats.checks import check_rows, report_faults
from mishear.formats.columns import match_columns, require_columns
from mishear.formats.json_rows import read_values
from mishear.formats.lines import all_lines
from mishear.formats.names import TIMED_FORMATS, recording_of
from mishear.formats.readers import READERS
from mishear.formats.recognisers import TEXT_ALONE, find_paths, read_result
from mishear.formats.rows import Rows, SourceFile
from mishear.formats.settings import TURN
from mishear.formats.sources import naming_errors
from mishear.formats.timed import read_segments

_AUDIO = ("audio_filepath", "audio_path", "audio", "file_name", "filename", "file", "path", "wav")


def read_side(files: Sequence[SourceFile], field: str) -> pl.DataFrame:
    """Lines of text are left whole, in `text`, until their style is known."""
    frames = []
    for source in files:
        with naming_errors(source):
            frame = _read_file(source, field, len(files) > 1)
        frames.append(frame.with_columns(file=pl.lit(source.label)))
    if len({("text" in it.columns, "start" in it.columns) for it in frames}) > 1:
        raise MishearError(
            f"the files beside {files[0].label} are of several kinds: choose one, as in '*.json'"
        )
    return pl.concat(frames, how="diagonal_relaxed")


def _read_file(source: SourceFile, field: str, is_one_of_many: bool) -> pl.DataFrame:
    recording = pl.lit(recording_of(source.label))
    if source.format == "text":
        return all_lines(source).with_columns(recording=recording)
    if source.format in TIMED_FORMATS:
        return read_segments(source)
    if source.format in ("json", "jsonl"):
        blocks = read_values(source)
        values = next(blocks, [])
        is_bare = all(isinstance(it, dict) and it.keys() == {"text"} for it in values)
        alone = TEXT_ALONE if is_bare and (is_one_of_many or len(values) == 1) else None
        if paths := find_paths(values) or alone:
            result = pl.DataFrame([read_result([*values, *chain.from_iterable(blocks)], paths)])
            return result.with_columns(line=1, recording=recording)
    read, split = READERS[source.format]
    batches = [
        _fields(rows, source, field) for span in split(source) for rows in read(source, span)
    ]
    if not batches:
        raise MishearError("it has no rows")
    return pl.concat(batches, how="diagonal_relaxed")


def _fields(rows: Rows, source: SourceFile, field: str) -> pl.DataFrame:
    """A table of hypotheses may call them `text`, as one of references does."""
    names, chosen = rows.table.column_names, source.settings.columns
    settings = replace(source.settings, purpose="text", keep_rejects=False)
    columns = {name: chosen[name] for name in chosen if chosen[name] in ("", *names)}
    matched = match_columns(names, replace(settings, columns=columns))
    if words := chosen.get(field) or matched.get(field) or matched.get("reference"):
        columns["reference"] = words
    settings = replace(settings, columns=columns | {"hypothesis": ""})
    if names:
        require_columns(names, settings)
    turns, places, faults = check_rows(rows, settings, decimal_commas=source.decimal_commas)
    report_faults(faults, None, rows.unit, settings)
    frame = pl.DataFrame(turns.select([name for name in turns.column_names if name in TURN.names]))
    if audio := next((name for name in _AUDIO if name in names), None):
        paths = as_text(rows.table[audio]).to_pylist()
        frame = frame.with_columns(
            audio=pl.Series([it and recording_of(it) for it in paths], dtype=pl.String)
        )
    return (
        frame.drop("hypothesis", strict=False)
        .rename({"reference": "words"})
        .with_columns(line=places)
    )
