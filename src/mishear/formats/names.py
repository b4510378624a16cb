"""The formats' names and file extensions."""

import re
from pathlib import PurePosixPath, PureWindowsPath

EXTENSIONS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
    ".avro": "avro",
    ".txt": "text",
    ".yml": "rasa",
    ".yaml": "rasa",
}
OUTPUT_FORMATS = tuple(dict.fromkeys(EXTENSIONS.values()))
LINE_FORMATS = ("kaldi", "sclite", "text")
TIMED_EXTENSIONS = {".srt": "subtitles", ".vtt": "subtitles", ".stm": "stm", ".ctm": "ctm"}
TIMED_FORMATS = tuple(dict.fromkeys(TIMED_EXTENSIONS.values()))
INPUT_FORMATS = tuple(dict.fromkeys(OUTPUT_FORMATS + LINE_FORMATS + TIMED_FORMATS))

_ENDINGS = r"(\.(wav|flac|mp[34]|m4a|ogg|opus|webm|sph|aac|json|jsonl|txt|srt|vtt|gz))+\Z"


def recording_of(path: str) -> str:
    """The same for `calls/17.wav`, its transcript `17.txt` and its result `17.wav.json`."""
    return re.sub(_ENDINGS, "", PureWindowsPath(path).name, flags=re.IGNORECASE)


def is_gzip_name(path: str) -> bool:
    return path.lower().endswith(".gz")


def without_gzip(path: str) -> PurePosixPath:
    return PurePosixPath(path[:-3] if is_gzip_name(path) else path)


def format_named_by(path: str, extensions: dict[str, str] = EXTENSIONS) -> str | None:
    return extensions.get(without_gzip(path).suffix.lower())
