"""Every row and value comes through as the file has it."""

import decimal
import io
import json
import os
import stat
import uuid

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mishear.errors import MishearError
from mishear.formats import ReadSettings, read_turns, write_turns

TEXT = ReadSettings(purpose="text")


@pytest.mark.parametrize("piece_bytes", [10, 1 << 20])
@pytest.mark.parametrize("separator", ["\t", "|"])
def test_a_quotation_over_several_unquoted_rows_joins_none(read, separator, piece_bytes):
    texts = ['"We are leaving, he said.', "the train was late", 'It is time to go."', "good night"]
    rows = [("id", "sentence", "votes"), *((str(at), text, "2") for at, text in enumerate(texts))]
    content = "\n".join(map(separator.join, rows))
    rows = read("in.tsv", content, purpose="text", piece_bytes=piece_bytes)
    assert [row["reference"] for row in rows] == texts


def test_a_quotation_over_two_unquoted_cells_joins_neither(read):
    (row,) = read("in.tsv", 'ref\thyp\n"we left\twe left"\n')
    assert (row["reference"], row["hypothesis"]) == ('"we left', 'we left"')


def test_a_row_of_known_words_does_not_displace_the_header(read):
    content = "text,category\nbook a table,food\ncancel it,\ntranscript,task\nhello,greet\n"
    rows = read("in.csv", content, purpose="simulate")
    assert [row["reference"] for row in rows] == [
        "book a table",
        "cancel it",
        "transcript",
        "hello",
    ]


def test_a_first_turn_in_which_nothing_was_said_is_not_units(read):
    assert len(read("in.csv", "ref,hyp,confidence\n,,0.5\na,b,1\n")) == 2


def test_a_simulation_keeps_columns_that_only_resemble_its_results(read):
    content = "text,prediction,conf,Hypothesis\na,positive,high,b\n"
    (row,) = read("in.csv", content, purpose="simulate")
    assert row == {"id": "in:1", "reference": "a", "prediction": "positive", "conf": "high"}


@pytest.mark.parametrize("piece_bytes", [10, 1 << 20])
def test_a_decimal_changes_no_whole_number(save, tmp_path, piece_bytes):
    content = '{"id":1,"text":42,"n":9007199254740993,"k":2}\n{"id":1.5,"text":3.5,"n":0.5,"k":0.5}'
    table = read_turns(save("in.jsonl", content), ReadSettings("text", piece_bytes=piece_bytes))
    write_turns(table, tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text().splitlines() == [
        '{"id":"1","reference":"42","n":9007199254740993,"k":2}',
        '{"id":"1.5","reference":"3.5","n":0.5,"k":0.5}',
    ]
    write_turns(table.drop_columns("n"), tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet")["k"].to_pylist() == [2.0, 0.5]


@pytest.mark.parametrize("odd", ["-1", "85%"])
def test_a_score_off_the_scale_is_named_and_not_used(read, caplog, odd):
    rows = read("in.csv", f"ref,hyp,confidence\na,a,0.9\nb,c,0.3\nd,,{odd}\ne,e,1.0001\nf,f,1\n")
    assert [row["confidence"] for row in rows] == [0.9, 0.3, None, 1.0001, 1]
    assert f"in.csv, line 4: the confidence {odd.strip('%')} is off the scale" in caplog.text


@pytest.mark.parametrize("scores", [[0, 0, 0, -1], [-3, -0.2, 0.01], [1, 85, 90, 0], [950, 40, 7]])
def test_scores_on_one_scale_are_all_used(read, scores):
    rows = read("in.csv", "ref,hyp,score\n" + "".join(f"a,b,{score}\n" for score in scores))
    assert [row["confidence"] for row in rows] == scores


def test_a_list_is_not_a_row(read):
    with pytest.raises(MishearError, match=r"in.json, row 1: a list, not a JSON object"):
        read("in.json", json.dumps([[{"text": "a"}], [{"text": "b"}]], indent=1), purpose="text")


def test_the_first_of_a_list_is_the_hypothesis(read):
    lists = [["b", "c"], [], [{"text": "d", "score": 0.5}]]
    content = json.dumps([{"output": "a", "input": nbest} for nbest in lists])
    rows = read("in.json", content, columns={"reference": "output", "nbest": "input"})
    assert [row["hypothesis"] for row in rows] == ["b", "", "d"]
    assert [row["confidence"] for row in rows] == [None, None, 0.5]


def test_colour_codes_among_labelled_words_are_named(sift):
    content = json.dumps({"text": "\x1b[1ma", "entities": [[4, 5, "letter"]]})
    assert "colour codes" in sift("in.jsonl", content, purpose="simulate")[1][1]


LONG = decimal.Decimal("1.25" + "0" * 36)
AVRO_VALUES = {
    "union": (["null", "long", "string"], 3, 3),
    "lone union": (["string"], "a", "a"),
    "uuid": ({"type": "string", "logicalType": "uuid"}, uuid.UUID(int=1), str(uuid.UUID(int=1))),
    "recursive": (["null", "Row"], {"text": "b", "x": None}, {"text": "b", "x": None}),
    "map": ({"type": "map", "values": "int"}, {"a b": 1}, {"a b": 1}),
    "long decimal": (
        {"type": "bytes", "logicalType": "decimal", "precision": 77, "scale": 38},
        LONG,
        str(LONG),
    ),
}


@pytest.mark.parametrize("codec", ["snappy", "zstandard"])
@pytest.mark.parametrize("case", AVRO_VALUES)
def test_any_avro_type_passes_through(save, tmp_path, case, codec):
    kind, value, expected = AVRO_VALUES[case]
    fields = [{"name": "text", "type": "string"}, {"name": "x", "type": kind}]
    file, schema = io.BytesIO(), {"type": "record", "name": "Row", "fields": fields}
    fastavro.writer(file, schema, [{"text": "a", "x": value}], codec)
    table = read_turns(save("in.avro", file.getvalue()), TEXT)
    write_turns(table, tmp_path / "out.avro")
    write_turns(read_turns(tmp_path / "out.avro", TEXT), tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text())["x"] == expected


def test_a_decimal_too_long_for_spark_is_written_as_text(tmp_path):
    write_turns(pa.table({"x": pa.array([LONG], pa.decimal256(76, 38))}), tmp_path / "out.avro")
    with (tmp_path / "out.avro").open("rb") as file:
        assert list(fastavro.reader(file)) == [{"x": str(LONG)}]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_replaced_file_keeps_its_permissions(save):
    path = save("out.txt", "earlier")
    path.chmod(0o600)
    write_turns(pa.table({"hypothesis": ["a"]}), path)
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("a\n", 0o600)


def test_a_quoted_cell_may_hold_tabs_and_lines(read):
    (row,) = read("in.tsv", 'ref\thyp\n"a"\t"b\nc\td"\n')
    assert (row["reference"], row["hypothesis"]) == ("a", "b\nc\td")
