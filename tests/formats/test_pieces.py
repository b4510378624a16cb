import gzip
import io
import json
import pickle
import sys

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mishear.errors import MishearError
from mishear.formats import ReadSettings, plan, read_piece, read_turns, write_turns

TEXTS = [f"word {number} é" for number in range(40)]
ROWS = [{"text": text} for text in TEXTS]
EXPECTED = [{"id": f"in:{at}", "reference": text} for at, text in enumerate(TEXTS, 1)]
SMALL = ReadSettings(purpose="text", piece_bytes=100)


def avro(rows, kind="string", **options):
    file = io.BytesIO()
    schema = {"type": "record", "name": "Row", "fields": [{"name": "text", "type": kind}]}
    fastavro.writer(file, schema, rows, **options)
    return file.getvalue()


def parquet(rows, **options):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), file, **options)
    return file.getvalue()


SPLITTABLE = {
    "in.jsonl": "\n\n".join(map(json.dumps, ROWS)),
    "in.ndjson": "\ufeff" + "\r\n".join(map(json.dumps, ROWS)),
    "in.csv": "Export\n\ntext,\n" + ",\n,\n".join(TEXTS),
    "in.tsv": "text\r" + "\r".join(TEXTS),
    "in.txt": "\n \n".join(TEXTS),
    "in.avro": avro(ROWS, sync_interval=50, codec="deflate"),
    "in.parquet": parquet(ROWS, row_group_size=7),
    "in.PARQUET": parquet(ROWS, use_dictionary=False, write_statistics=False),
}


@pytest.mark.parametrize("name", SPLITTABLE)
def test_pieces_are_read_apart_and_number_their_rows(save, name):
    path = save(name, SPLITTABLE[name])
    pieces = pickle.loads(pickle.dumps(plan(path, ReadSettings(purpose="text", piece_bytes=50))))
    assert len(pieces) > 1
    tables = [turns for piece in pieces for turns, _ in read_piece(piece)]
    assert pa.concat_tables(tables).to_pylist() == EXPECTED
    assert read_turns(path, ReadSettings(purpose="text")).to_pylist() == EXPECTED


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.jsonl.gz", gzip.compress(SPLITTABLE["in.jsonl"].encode())),
        ("in.json", json.dumps(ROWS)),
    ],
    ids=["gzip", "array"],
)
def test_what_cannot_be_split_is_streamed(save, name, content):
    (piece,) = plan(save(name, content), SMALL)
    tables = [turns for turns, _ in read_piece(piece)]
    assert max(map(len, tables)) < 10
    assert pa.concat_tables(tables).to_pylist() == EXPECTED


@pytest.mark.parametrize("piece_bytes", [1, 7, 20, 1000])
def test_a_cut_never_falls_inside_a_quoted_cell(sift, piece_bytes):
    content = 'ref,hyp\n"a\n\nb,""\n","c\nd"\n5" disk,e\n"open,f\ng,"h"\n"x\ny",z\n'
    ids, rejects = sift("in.csv", content, piece_bytes=piece_bytes)
    assert ids == ["in:1", "in:2", "in:4", "in:5"]
    assert rejects == {8: "a quotation mark opens a cell that it does not close"}


@pytest.mark.parametrize("piece_bytes", [200, 1 << 20])
def test_a_column_may_first_appear_late(read, piece_bytes):
    content = "\n".join(map(json.dumps, [*ROWS, {"text": "a", "late": [1], "id": "own"}]))
    rows = read("in.jsonl", content, purpose="text", piece_bytes=piece_bytes)
    assert rows[0] == EXPECTED[0] | {"late": None}
    assert rows[-1] == {"id": "own", "reference": "a", "late": [1]}


def test_files_of_one_name_give_different_ids(save, tmp_path):
    for name in ("a/in.txt", "b/in.txt", "b/in.csv", "b/other.txt", "b/_SUCCESS", "b/.old/in.txt"):
        save(name, "text\nhello\n" if name.endswith("csv") else "hello\n")
    save("b/call.wav", b"RIFF")
    table = read_turns([tmp_path, tmp_path / "a" / "in.txt"], SMALL)
    assert table["id"].to_pylist() == ["a/in.txt:1", "in.csv:1", "b/in.txt:1", "other:1"]


def test_a_glob_is_read_in_natural_order(save, tmp_path):
    for name in ("part-10", "part-2", "_SUCCESS"):
        save(f"[x]/{name}", name)
    table = read_turns(tmp_path / "*" / "*", SMALL)
    assert table["reference"].to_pylist() == ["part-2", "part-10"]


@pytest.mark.parametrize("name", ["in.txt", "in.jsonl", "in.parquet", "in.avro"])
def test_standard_input_is_known_by_its_content(monkeypatch, name):
    content = SPLITTABLE[name]
    data = gzip.compress(content.encode()) if isinstance(content, str) else content
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    table = read_turns("-", SMALL)
    assert table["reference"].to_pylist() == TEXTS
    assert table["id"][0].as_py() == "stdin:1"


@pytest.mark.parametrize("null_first", [True, False])
def test_avro_primitives_are_read_and_written_as_fastavro_does(save, tmp_path, null_first):
    values = {"string": "é", "long": -(2**62), "int": 7, "double": 0.1, "float": 0.5}
    values |= {"boolean": False, "bytes": b"\xff"}
    fields = [
        {"name": f"a_{it}", "type": ["null", it][:: 1 if null_first else -1]} for it in values
    ]
    record = {
        "type": "record",
        "name": "R",
        "fields": [
            {"name": "id", "type": "string"},
            {"name": "reference", "type": "string"},
            *fields,
        ],
    }
    rows = [
        {"id": str(n), "reference": "a"} | {f"a_{it}": values[it] if n else None for it in values}
        for n in range(2)
    ]
    fastavro.writer(file := io.BytesIO(), record, rows, "bzip2")
    table = read_turns(save("in.avro", file.getvalue()), ReadSettings("text"))
    assert table.to_pylist() == rows
    write_turns(table, tmp_path / "out.avro")
    assert list(fastavro.reader(io.BytesIO((tmp_path / "out.avro").read_bytes()))) == rows


def test_avro_unions_are_read(read):
    rows = read("in.avro", avro([{"text": 7}, {"text": "a"}], ["long", "string"]), purpose="text")
    assert [row["reference"] for row in rows] == ["7", "a"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.avro", SPLITTABLE["in.avro"][:-20]),
        ("in.avro", avro(ROWS)[:-200] + b"\xff" * 200),
        ("in.avro", avro([{"text": "hello"}]).replace(b"\x0ahello", b"\x7ehello")),
        ("in.avro", b"text"),
        ("in.parquet", SPLITTABLE["in.parquet"][:-20]),
        ("in.txt.gz", gzip.compress(b"hello\n" * 99)[:-9]),
        ("in.json", json.dumps(ROWS)[:-1]),
        ("in.json", json.dumps(ROWS)[:-4]),
        ("in.xlsx", b"PK\x03\x04"),
        ("in.jsonl", "\n"),
        ("in.csv", "text\n"),
    ],
    ids=range(11),
)
def test_a_damaged_or_empty_file_is_named(read, name, content):
    with pytest.raises(MishearError, match=rf"\A[^\n]*{name}[^\n]*\Z"):
        read(name, content, purpose="text")
