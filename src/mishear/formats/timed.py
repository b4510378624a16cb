"""Transcripts with times: SRT and WebVTT subtitles, and NIST's stm segments and ctm words."""

import html
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from mishear.errors import MishearError
from mishear.formats.lines import all_lines
from mishear.formats.names import recording_of
from mishear.formats.rows import Rows, SourceFile, Span, batches_of

IGNORED = "ignore_time_segment_in_scoring"

_SEGMENT = {
    **{"line": pl.Int64, "recording": pl.String, "channel": pl.String, "speaker": pl.String},
    **{"start": pl.Float64, "end": pl.Float64, "words": pl.String, "confidence": pl.Float64},
}
_CLOCK = r"((?:\d+:)?\d+:\d+[.,]\d+)"
_TIMING = re.compile(rf"{_CLOCK}\s*-->\s*{_CLOCK}")
_VOICE = re.compile(r"<v(?:\.\S+)? ([^<>]+)>")
_STYLING = re.compile(r"</?(?:[biucv]|font|lang|ruby)\b[^<>]*>|<rt>.*?</rt>|<[\d:.]+>|\{\\[^{}]*\}")
_SECONDS = r"\d*\.?\d+"
_LINES = {
    "ctm": rf"(?<recording>\S+)\s+(?<channel>\S+)\s+(?<start>{_SECONDS})\s+(?<end>{_SECONDS})\s+"
    r"(?<words>\S+)(?:\s+(?<confidence>\S+).*)?",
    "stm": rf"(?<recording>\S+)\s+(?<channel>\S+)\s+(?<speaker>\S+)\s+(?<start>{_SECONDS})\s+"
    rf"(?<end>{_SECONDS})(?:\s+<(?:\S*,\S*|[A-Za-z]?\d*|NA)>)?(?:\s+(?<words>.*))?",
}
_PAUSE = 0.5  # Seconds of silence that end an utterance, among single words.
_SLACK = 0.3  # Seconds by which two files' times for one moment may differ.
_NEAR = 2.0


def guess_timed(head: str) -> str | None:
    if head.startswith("WEBVTT") or re.match(rf"\s*(?:\d+\s+)?{_TIMING.pattern}", head):
        return "subtitles"
    lines = [line.strip() for line in head.splitlines()[:20]]
    lines = [line for line in lines if line and not line.startswith(";;")]
    # With whole seconds alone, the lines could as well be ids and digits.
    if any(re.search(r"\s\d+\.\d+\s+\d+\.\d+(\s|\Z)", line) for line in lines):
        for name in ("stm", "ctm"):
            if pl.Series(lines).str.contains(rf"\A{_LINES[name]}\z").all():
                return name
    return None


def read_timed(source: SourceFile, span: Span) -> Iterator[Rows]:
    """One file by itself, as references."""
    turns = as_utterances(read_segments(source), source.format)
    turns = turns.filter(pl.col("words").str.to_lowercase() != IGNORED)
    return batches_of(_with_turn_ids(turns).rename({"words": "reference"}))


def read_segments(source: SourceFile) -> pl.DataFrame:
    lines = all_lines(source)
    if source.format == "subtitles":
        cues = pl.DataFrame(list(_cues(lines)), _SEGMENT)
        return cues.with_columns(recording=pl.lit(recording_of(source.label)), channel=pl.lit(""))
    lines = lines.filter(pl.col("text") != "", ~pl.col("text").str.starts_with(";;"))
    parts = pl.col("text").str.extract_groups(rf"\A{_LINES[source.format]}\z").struct.unnest()
    segments = lines.select("line", parts).with_columns(pl.col("words").fill_null(""))
    for line in segments.filter(pl.col("start").is_null())["line"]:
        raise MishearError(f"line {line} is not a line of {source.format}, with times in seconds")
    segments = pl.concat([pl.DataFrame(schema=_SEGMENT), segments], how="diagonal_relaxed")
    segments = segments.cast(pl.Schema(_SEGMENT), strict=False)
    # A ctm has each word's length in place of its end.
    return segments.with_columns(end=pl.col("end") + pl.col("start") * (source.format == "ctm"))


def as_utterances(segments: pl.DataFrame, format: str) -> pl.DataFrame:
    """Single words are joined between pauses."""
    segments = segments.sort("recording", "channel", "start", maintain_order=True)
    if format != "ctm":
        return segments
    pause = (pl.col("start") - pl.col("end").shift()).over("recording", "channel")
    return _merged(segments.with_columns(turn=(pause.fill_null(_PAUSE) >= _PAUSE).cum_sum()))


def join_by_time(said: pl.DataFrame, heard: pl.DataFrame) -> pl.DataFrame:
    """Each reference takes what was heard nearest to it. A cue across several joins them."""
    keys = [name for name in ("recording", "channel") if _tells_apart(said[name], heard[name])]
    track = pl.concat_str(pl.lit(""), *keys, separator=" ").str.to_lowercase().alias("track")
    references, hypotheses = (
        side.with_columns(track)
        .sort("start", maintain_order=True)
        .partition_by("track", as_dict=True)
        for side in (said, heard)
    )
    for (name,) in hypotheses.keys() - references.keys():
        raise MishearError(f"the recording {name.strip()!r} has hypotheses but no reference")
    for (name,) in references.keys() - hypotheses.keys():
        raise MishearError(f"the recording {name.strip()!r} has a reference but no hypotheses")
    pairs = [_join_track(references[name], hypotheses[name]) for name in sorted(references)]
    return _with_turn_ids(pl.concat(pairs)) if pairs else said


def _tells_apart(*names: pl.Series) -> bool:
    """Where each side has one recording or channel, they are the same, whatever their names."""
    are_named = all((side != "").all() for side in names)
    return are_named and any(side.n_unique() > 1 for side in names)


def _join_track(said: pl.DataFrame, heard: pl.DataFrame) -> pl.DataFrame:
    """One channel of one recording. Each cue spans the references from `first` to `last`."""
    starts, ends = said["start"].to_numpy(), said["end"].cum_max().to_numpy()
    borders = np.maximum.accumulate((starts[1:] + ends[:-1]) / 2)
    slack = np.clip((heard["end"] - heard["start"]).to_numpy() / 2, 0, _SLACK)
    opens, closes = heard["start"].to_numpy() + slack, heard["end"].to_numpy() - slack
    first, last = np.searchsorted(borders, opens), np.searchsorted(borders, closes)
    near = (opens < ends[first] + _NEAR) & (closes > starts[first] - _NEAR) | (last > first)
    if near.mean() < 0.5:
        raise MishearError(
            f"most hypotheses of {said['recording'][0]!r} are at times that have no reference"
        )
    crossing = np.bincount(first, minlength=len(said)) - np.bincount(last, minlength=len(said))
    # Overlapping references are one turn too, for a word could belong to either.
    apart = (np.cumsum(crossing)[:-1] <= 0) & (starts[1:] > ends[:-1] - _SLACK)
    turns = np.concatenate([[0], np.cumsum(apart)])
    ignored = turns[(said["words"].str.to_lowercase() == IGNORED).to_numpy()]
    said, heard = (
        _merged(it.with_columns(turn=at)) for it, at in ((said, turns), (heard, turns[first]))
    )
    heard = heard.select("turn", "confidence", hypothesis="words")
    pairs = said.drop("confidence").join(heard, on="turn", how="left", maintain_order="left")
    pairs = pairs.filter(~pl.col("turn").is_in(ignored.tolist()))
    return pairs.with_columns(pl.col("hypothesis").fill_null("")).rename({"words": "reference"})


def _merged(segments: pl.DataFrame) -> pl.DataFrame:
    return segments.group_by("turn", maintain_order=True).agg(
        pl.col("line", "recording", "channel", "speaker", "start").first(),
        pl.col("end").max(),
        pl.col("words").str.join(" "),
        pl.col("confidence").mean(),
    )


def _with_turn_ids(turns: pl.DataFrame) -> pl.DataFrame:
    """A recording is a dialogue. Columns that the format lacks are left out."""
    turns = turns.sort("recording", "start", maintain_order=True).drop(
        "turn", "channel", strict=False
    )
    turn = pl.int_range(pl.len()).over("recording")
    rest = pl.exclude("recording", *(it.name for it in turns if len(it) and not it.count()))
    ids = pl.format("{}/{}", "recording", turn).alias("id")
    return turns.select(ids, pl.col("recording").alias("dialogue"), turn.alias("turn"), rest)


def _cues(lines: pl.DataFrame) -> Iterator[dict[str, Any]]:
    """A cue is a block of lines: perhaps its name, then its times, then its text."""
    blocks = lines.with_columns(block=(pl.col("text") == "").cum_sum()).filter(pl.col("text") != "")
    blocks = blocks.group_by("block", maintain_order=True).agg("line", "text")
    for _, numbers, texts in blocks.rows():
        timed = [at for at, text in enumerate(texts) if "-->" in text]
        if not timed and re.match(r"(WEBVTT|NOTE|STYLE|REGION)\b", texts[0]):
            continue
        if timed not in ([0], [1]) or not (times := _TIMING.match(texts[timed[0]])):
            raise MishearError(f"line {numbers[0]} does not start one subtitle, with its times")
        text = " ".join(texts[timed[0] + 1 :])
        yield {
            "line": numbers[0],
            "speaker": (voice := _VOICE.search(text)) and voice[1],
            "start": _seconds(times[1]),
            "end": _seconds(times[2]),
            "words": html.unescape(_STYLING.sub("", text)),
        }


def _seconds(clock: str) -> float:
    parts = reversed(clock.replace(",", ".").split(":"))
    return sum(float(part) * 60**place for place, part in enumerate(parts))
