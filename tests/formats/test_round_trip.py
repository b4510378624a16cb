import csv
import datetime
import decimal
import gzip
import json
import unicodedata

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mishear.errors import MishearError
from mishear.formats import (
    ReadSettings,
    join_parts,
    plan,
    plan_output,
    read_turns,
    write_part,
    write_turns,
)

TABLES = ["jsonl", "json", "csv", "tsv", "parquet", "avro", "jsonl.gz", "csv.gz"]
TEXT = ReadSettings(purpose="text")

cells = st.one_of(
    st.sampled_from(["no", "null", "NA", "007", "2020-01-01", "=1+1", "'=1", "-3.5", "@a", "text"]),
    st.text(",;\"'\t\r\n =-\\{}[]aé日😀\u2028\ufeff\0", max_size=8),
)
utterances = cells.map(lambda text: unicodedata.normalize("NFC", text).replace("\0", "").strip())
scores = st.none() | st.floats(max_value=0, allow_infinity=False)
alternatives = st.fixed_dictionaries(
    {"hypothesis": utterances, "confidence": scores, "heard_act": st.just("bye()")}
)
turns = st.fixed_dictionaries(
    {
        "id": st.sampled_from(["007", "a/1", "-1"]),
        "reference": utterances,
        "hypothesis": utterances,
        "confidence": scores,
        "turn": st.integers(0, 99),
        "nbest": st.lists(alternatives, max_size=2),
        "note": cells,
    }
)


@pytest.mark.parametrize("extension", TABLES)
@settings(max_examples=15)
@given(rows=st.lists(turns, min_size=1, max_size=6), piece_bytes=st.sampled_from([150, 1 << 20]))
def test_what_is_written_reads_back(tmp_path_factory, extension, rows, piece_bytes):
    path = tmp_path_factory.getbasetemp() / f"turns.{extension}"
    write_turns(pa.Table.from_pylist(rows), path)
    assert read_turns(path, ReadSettings(piece_bytes=piece_bytes)).to_pylist() == rows


def read_independently(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    with path.open("rb") as file:
        if path.suffix == ".avro":
            return list(fastavro.reader(file))
        if path.suffix == ".csv":
            return list(csv.DictReader(file.read().decode().splitlines(keepends=True)))
        return [json.loads(line) for line in file]


@pytest.mark.parametrize("extension", ["jsonl", "parquet", "avro", "csv"])
def test_parts_with_different_columns_are_joined(tmp_path, extension):
    tables = [
        pa.table({"reference": ["a"], "key": [7], "size": [1]}),
        pa.table({"reference": pa.array([], pa.string())}),
        pa.table({"late": [True], "reference": ["b"], "key": ["x"], "size": [0.5]}),
    ]
    parts = [write_part(table, str(tmp_path / str(at))) for at, table in enumerate(tables)]
    path = tmp_path / f"out.{extension}"
    assert join_parts(parts, plan_output(path)) == 2
    expected = {
        "jsonl": [["a", 7, 1.0, None], ["b", "x", 0.5, True]],
        "csv": [["a", "7", "1", ""], ["b", "x", "0.5", "true"]],
    }.get(extension, [["a", "7", 1.0, None], ["b", "x", 0.5, True]])
    assert [list(row.values()) for row in read_independently(path)] == expected


json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.just(0.5) | cells,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("aé$"), inner),
    max_leaves=4,
)


@given(values=st.lists(json_values, min_size=1, max_size=3))
def test_any_json_passes_through(tmp_path_factory, values):
    folder = tmp_path_factory.getbasetemp()
    rows = [{"id": "1", "reference": "a", "extra": value} for value in values for _ in range(9)]
    (folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    table = read_turns(folder / "in.jsonl", TEXT)
    for extension in ("jsonl", "parquet", "avro", "csv"):
        write_turns(table, folder / f"out.{extension}")
        assert len(read_independently(folder / f"out.{extension}")) == len(rows)
    assert read_independently(folder / "out.jsonl") == rows


TYPED = {
    "when": datetime.datetime(2020, 1, 2, 3, 4, 5),
    "day": datetime.date(2020, 1, 2),
    "price": decimal.Decimal("1.50"),
    "audio": {"bytes": b"\xff\x00", "path": "a.wav"},
    "counts": {"a": 1},
    "kind": "x",
}


@pytest.fixture
def typed(tmp_path):
    types = {"when": pa.timestamp("ns"), "counts": pa.map_(pa.string(), pa.int64())}
    columns = {name: pa.array([value], types.get(name)) for name, value in TYPED.items()}
    columns["kind"] = columns["kind"].dictionary_encode()
    pq.write_table(pa.table({"id": ["1"], "text": ["a"], **columns}), tmp_path / "in.parquet")
    return read_turns(tmp_path / "in.parquet", TEXT)


@pytest.mark.parametrize("extension", ["parquet", "avro"])
def test_typed_columns_keep_their_values(tmp_path, typed, extension):
    write_turns(typed, tmp_path / f"out.{extension}")
    (row,) = read_independently(tmp_path / f"out.{extension}")
    assert row | {"counts": dict(row["counts"])} == {"id": "1", "reference": "a", **TYPED}


@pytest.mark.parametrize("extension", ["parquet", "avro"])
@pytest.mark.parametrize("zone", [None, "UTC"])
def test_timestamps_keep_the_nanoseconds_that_they_use(tmp_path, extension, zone):
    kind, path = pa.timestamp("ns", zone), tmp_path / f"out.{extension}"
    moments = [1_700_000_000_123_456_000, 1_700_000_000_123_456_789]
    parts = []
    for moment in moments:
        columns = {
            "text": ["a"],
            "fine": pa.array([moment], kind),
            "coarse": pa.array(moments[:1], kind),
            "nested": pa.array([[{"at": moment}]], pa.list_(pa.struct({"at": kind}))),
            "keyed": pa.array([{"at": moment}], pa.map_(pa.string(), kind)),
        }
        parts.append(write_part(pa.table(columns), str(tmp_path / str(moment))))
    join_parts(parts, plan_output(path))
    table = read_turns(path, TEXT)
    assert table["fine"].combine_chunks() == pa.array(moments, kind)
    assert table["coarse"].type.unit == "us"
    nested = table["nested"].cast(pa.list_(pa.struct({"at": pa.int64()})))
    assert nested.to_pylist() == [[{"at": it}] for it in moments]
    keyed = table["keyed"].cast(pa.map_(pa.string(), pa.int64()))
    assert keyed.to_pylist() == [[("at", it)] for it in moments]


def test_a_date_too_far_off_for_nanoseconds_does_not_wrap_round(tmp_path):
    columns = pa.array([1], pa.timestamp("ns")), pa.array([datetime.datetime(9999, 1, 1)])
    parts = [write_part(pa.table({"at": it}), str(tmp_path / it.type.unit)) for it in columns]
    with pytest.raises(MishearError, match="timestamps fit no one unit"):
        join_parts(parts, plan_output(tmp_path / "out.parquet"))


def test_typed_columns_are_spelt_in_json(tmp_path, typed):
    write_turns(typed, tmp_path / "out.jsonl")
    assert read_independently(tmp_path / "out.jsonl")[0] == {
        "id": "1",
        "reference": "a",
        **TYPED,
        "when": "2020-01-02T03:04:05",
        "day": "2020-01-02",
        "price": "1.50",
        "audio": {"bytes": "/wA=", "path": "a.wav"},
    }


def test_avro_columns_get_valid_names(tmp_path):
    write_turns(pa.table({"a b": [1], "a_b": [2], "1st": [3]}), tmp_path / "out.avro")
    assert read_independently(tmp_path / "out.avro") == [{"a_b_": 1, "a_b": 2, "_1st": 3}]


def test_no_cell_of_csv_output_is_a_formula(tmp_path):
    texts = ["=cmd()", "+a", "-2+3", "@SUM(1)", "\t=1", " =1", "-3.5"]
    write_turns(pa.table({"=name": texts, "score": [-1.5] * 7}), tmp_path / "out.csv")
    rows = read_independently(tmp_path / "out.csv")
    assert [row["'=name"] for row in rows] == ["'" + text for text in texts[:-1]] + ["-3.5"]
    assert rows[0]["score"] == "-1.5"


def test_plain_output_has_a_line_for_every_row(tmp_path):
    write_turns(pa.table({"hypothesis": ["a\nb", "", "c"]}), tmp_path / "out.txt.gz")
    assert gzip.decompress((tmp_path / "out.txt.gz").read_bytes()) == b"a b\n\nc\n"


@pytest.mark.parametrize("extension", TABLES)
def test_no_rows_make_a_valid_file(tmp_path, extension):
    write_turns(pa.table({"reference": pa.array([], pa.string())}), tmp_path / f"out.{extension}")
    with pytest.raises(MishearError, match="has no rows"):
        read_turns(tmp_path / f"out.{extension}", TEXT)


def test_a_failed_write_leaves_the_earlier_file(tmp_path, save):
    path = save("out.txt", "earlier")
    with pytest.raises(MishearError, match="hypotheses"):
        write_turns(pa.table({"reference": ["a"]}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_an_input_is_not_an_output(tmp_path, save):
    pieces = plan(save("in.csv", "text\na\n"), TEXT)
    (tmp_path / "link.csv").symlink_to("in.csv")
    with pytest.raises(MishearError, match="also an input"):
        plan_output(tmp_path / "link.csv", pieces=pieces)
