"""Each file format, at a usual size and at ten times it. Reading includes checking the rows."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from mishear.formats import ReadSettings, read_turns, write_turns
from speed_suite.inputs import Inputs
from speed_suite.processes import cpu_seconds
from speed_suite.rows import Cost, Row

_WRITTEN = ("parquet", "avro", "jsonl", "jsonl.gz", "json", "csv", "tsv", "txt", "yml")
_SMALL = {"yml": 20, "xlsx": 10}  # Such files are usually this many times smaller.


def _clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


# The text of a numbered row, in the formats that are only read.
_ENTRIES: dict[str, Callable[[int, str], str]] = {
    "kaldi": lambda at, text: f"turn-{at} {text}\n",
    "trn": lambda at, text: f"{text} (turn-{at})\n",
    "srt": lambda at, text: f"{at}\n{_clock(at)},000 --> {_clock(at)},900\n{text}\n\n",
    "stm": lambda at, text: f"call{at // 100} A caller {at}.0 {at}.9 {text}\n",
    "ctm": lambda at, text: "".join(
        f"call{at // 100} A {at * 3 + place / 10:.1f} 0.1 {word}\n"
        for place, word in enumerate(text.split())
    ),
    "chat.jsonl": lambda _, text: (
        json.dumps({"messages": [{"role": "user", "content": text}]}) + "\n"
    ),
}


def formats(inputs: Inputs) -> Iterator[Row]:
    turns = _turns(inputs, inputs.size(1_000_000))
    for suffix in (*_WRITTEN, "xlsx", *_ENTRIES):
        large = max(len(turns) // _SMALL.get(suffix, 10 if suffix in _ENTRIES else 1), 100)
        path = inputs.folder / f"turns.{suffix}"
        _time(turns.head(10), path, suffix)  # Imports are not counted.
        usual = _time(turns.head(large // 10), path, suffix)
        for verb, seconds in _time(turns.head(large), path, suffix).items():
            note = f"{seconds:.2f} s, and {usual[verb]:.2f} s for a tenth"
            yield Row(f"{verb} {large:,} rows of .{suffix}", Cost(seconds), large, note=note)


def _turns(inputs: Inputs, size: int) -> pl.DataFrame:
    """A comma in the hypothesis has CSV quote it."""
    return (
        inputs.sentences("short", size)
        .to_frame()
        .select(
            id="turn-" + pl.int_range(size).cast(pl.String),
            reference="reference",
            hypothesis=pl.col("reference").str.replace(" ", ", "),
            confidence=np.random.default_rng(0).random(size).round(5),
            act=pl.lit("inform"),
        )
    )


def _time(turns: pl.DataFrame, path: Path, suffix: str) -> dict[str, float]:
    times = {}
    if suffix in _WRITTEN:
        times["Write"] = cpu_seconds(write_turns, turns.to_arrow(), path)
    elif suffix == "xlsx":
        turns.write_excel(path)
    else:
        path.write_text("".join(map(_ENTRIES[suffix], range(len(turns)), turns["reference"])))
    settings = ReadSettings("simulate", format={"kaldi": "kaldi", "trn": "sclite"}.get(suffix))
    return times | {"Read": cpu_seconds(read_turns, path, settings)}
