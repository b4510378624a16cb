"""`hear_many` reads what it is given as the command reads a file."""

import json

import polars as pl
import pytest

import mishear
from mishear.formats import ReadSettings, read_turns

ROWS = [
    {"utt_id": float(number), "Sentence": " a cafe\u0301 in the north of town", "intent": "ask"}
    for number in range(30)
]


@pytest.fixture(scope="module")
def sim(learn_pairs):
    pairs = [("a café in the north of town", "a cafe the fourth down")] * 9 + [("a town",) * 2] * 9
    return mishear.load(learn_pairs(pairs, "fixed"))


def pandas_frame(rows):
    return pytest.importorskip("pandas").DataFrame(rows).set_index("utt_id")


def dataset(rows):
    reversed_rows = pytest.importorskip("datasets").Dataset.from_list(rows[::-1])
    return reversed_rows.select(reversed(range(len(rows))))


@pytest.mark.parametrize("container", [list, pl.DataFrame, pandas_frame, dataset])
def test_data_in_memory_gives_the_rows_of_a_file(sim, save, container):
    path = save("in.jsonl", "\n".join(map(json.dumps, ROWS)))
    expected = sim.hear_many(read_turns(path, ReadSettings("simulate"))).to_pylist()
    assert (expected[1]["id"], expected[1]["reference"]) == ("1.0", "a café in the north of town")
    assert len({row["hypothesis"] for row in expected}) > 5
    assert sim.hear_many(container(ROWS)).to_pylist() == expected


def test_a_frame_may_mix_text_and_numbers(sim):
    frame = pandas_frame([{"utt_id": 1, "text": "a"}, {"utt_id": 2, "text": 42}])
    assert sim.hear_many(frame)["reference"].to_pylist() == ["a", "42"]


def test_one_call_gives_the_same_row(sim):
    heard = [sim.hear(row["Sentence"], id=row["utt_id"]).hypothesis for row in ROWS]
    assert heard == sim.hear_many(ROWS)["hypothesis"].to_pylist()
