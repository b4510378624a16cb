"""References in some files and hypotheses in others, joined by time, id, name or line."""

from collections.abc import Iterator

import polars as pl

from mishear.errors import MishearError
from mishear.formats.keyed import IF_NO_IDS, guess_style, settle_alternatives, with_ids
from mishear.formats.names import LINE_FORMATS, recording_of
from mishear.formats.rows import Rows, SourceFile, Span, batches_of
from mishear.formats.sides import read_side
from mishear.formats.sources import Sides
from mishear.formats.timed import IGNORED, as_utterances, join_by_time
from mishear.schemas import RESULTS


def read_paired(source: SourceFile, span: Span) -> Iterator[Rows]:
    files: Sides = source.layout
    sides = [read_side(files.said, "reference"), read_side(files.heard, "hypothesis")]
    style = source.settings.format
    if style not in LINE_FORMATS:
        style = guess_style([side for side in sides if "text" in side.columns])
    said, heard = (with_ids(side, style) if "text" in side.columns else side for side in sides)

    if "start" in said.columns and "start" in heard.columns:
        pairs = join_by_time(as_utterances(said, files.said[0].format), heard)
    elif any(_holds_recordings(*it) for it in zip((said, heard), sides, strict=True)):
        said, heard = _by_recording(said), _by_recording(heard)
        if len(said) == len(heard) == 1:
            heard = heard.with_columns(said["key"])
        pairs = _join_by_id(said, heard, files)
    elif "id" in said.columns and "id" in heard.columns:
        pairs = _join_by_id(_keyed(said, "id", style), _keyed(heard, "id", style), files)
    elif all("audio" in it.columns and it["audio"].is_unique().all() for it in (said, heard)):
        pairs = _join_by_id(_keyed(said, "audio", style), _keyed(heard, "audio", style), files)
    else:
        pairs = _join_by_line(said, heard, files)
    has_alternatives = style == "sclite" or files.said[0].format == "stm"
    return batches_of(settle_alternatives(pairs) if has_alternatives and len(pairs) else pairs)


def _holds_recordings(side: pl.DataFrame, unparsed: pl.DataFrame) -> bool:
    """One file of lines is a list of utterances, unless the other side shows otherwise."""
    is_list = "text" in unparsed.columns and side["file"].n_unique() <= 1
    return "recording" in side.columns and not is_list


def _by_recording(side: pl.DataFrame) -> pl.DataFrame:
    """One row for each recording, with its name as the key."""
    if "recording" not in side.columns:
        column = next((name for name in ("id", "audio") if name in side.columns), None)
        if column is None:
            raise MishearError(f"{side['file'][0]} needs an id column, to name each recording")
        names = pl.Series([name and recording_of(name) for name in side[column]], dtype=pl.String)
        return _keyed(side.with_columns(id=column, name=names), "name")
    if "start" in side.columns:
        side = side.filter(pl.col("words").str.to_lowercase() != IGNORED)
        side = side.sort("start", maintain_order=True)
    recordings = side.group_by("file", id="recording", maintain_order=True).agg(
        pl.col("words").str.join(" "),
        pl.col("^confidence$").mean(),
        pl.col("^(line|nbest)$").first(),
    )
    return _keyed(recordings, "id")


def _keyed(side: pl.DataFrame, name: str, style: str = "") -> pl.DataFrame:
    key = pl.col(name).str.normalize("NFC")
    side = side.with_columns(key=key.str.to_lowercase() if style == "sclite" else key)
    unusable = side.filter(pl.col("key").is_null() | ~pl.col("key").is_first_distinct())
    for file, line, id in unusable["file", "line", name].rows():
        cause = f"the id {id!r} is used again" if id else "no id"
        advice = IF_NO_IDS if style in ("kaldi", "sclite") else ""
        raise MishearError(f"{file}, line {line}: {cause}{advice}")
    return side


def _join_by_id(said: pl.DataFrame, heard: pl.DataFrame, files: Sides) -> pl.DataFrame:
    complaints = []
    for side, other, label in zip((said, heard), (heard, said), files.labels, strict=True):
        alone = side.join(other, on="key", how="anti", maintain_order="left")["key"]
        if len(alone):
            ids = "1 id is" if len(alone) == 1 else f"{len(alone):,} ids are"
            complaints.append(f"{ids} only in {label} (first {alone[0]!r})")
    if complaints:
        raise MishearError(" and ".join(complaints))
    return _side_by_side(said, said.select("key").join(heard, on="key", maintain_order="left"))


def _join_by_line(said: pl.DataFrame, heard: pl.DataFrame, files: Sides) -> pl.DataFrame:
    """Blank lines at the end do not count."""
    size = max(
        (side["words"] != "").arg_true().to_numpy().astype(int).max(initial=-1) + 1
        for side in (said, heard)
    )
    if min(len(said), len(heard)) < size:
        raise MishearError(
            f"{files.labels[0]} has {len(said):,} lines and {files.labels[1]} has "
            f"{len(heard):,}: files without ids are paired line by line"
        )
    return _side_by_side(said.head(size), heard.head(size))


def _side_by_side(said: pl.DataFrame, heard: pl.DataFrame) -> pl.DataFrame:
    """Results come from the hypotheses' side, and other fields from the references' first."""
    said = said.drop(RESULTS, strict=False).rename({"words": "reference"})
    heard = heard.rename({"words": "hypothesis"}).drop(said.columns, strict=False)
    pairs = said.hstack(heard).drop("file", "key", "name", "audio", "recording", strict=False)
    return pairs.select(column for column in pairs if column.count() or column.name == "line")
