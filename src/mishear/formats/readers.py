"""Which function reads, and which splits, each format."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mishear.formats import avro, delimited, dstc, json_rows, keyed, parquet, plain, rasa, timed
from mishear.formats.lines import split_lines
from mishear.formats.rows import Rows, SourceFile, Span
from mishear.formats.workbook import read_workbook


class Reader(NamedTuple):
    read: Callable[[SourceFile, Span], Iterator[Rows]]
    split: Callable[[SourceFile], Iterable[Span]] = lambda source: [Span()]


READERS = {
    "jsonl": Reader(json_rows.read_json_lines, split_lines),
    "json": Reader(json_rows.read_json_document),
    "csv": Reader(delimited.read_delimited, delimited.split_delimited),
    "tsv": Reader(delimited.read_delimited, delimited.split_delimited),
    "parquet": Reader(parquet.read_parquet, parquet.split_parquet),
    "avro": Reader(avro.read_avro, avro.split_avro),
    "workbook": Reader(read_workbook),
    "text": Reader(plain.read_plain, split_lines),
    "rasa": Reader(rasa.read_rasa),
    "kaldi": Reader(keyed.read_keyed),
    "sclite": Reader(keyed.read_keyed),
    "subtitles": Reader(timed.read_timed),
    "stm": Reader(timed.read_timed),
    "ctm": Reader(timed.read_timed),
    "dstc": Reader(dstc.read_dstc),
}
