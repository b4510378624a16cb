import json

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from mishear.formats import ReadSettings, join_parts, plan_output, read_turns, write_part

CHATS = [
    {
        "messages": [
            {"role": "system", "content": "be brief"},
            {"role": "user", "content": "send fifty", "name": "caller"},
            {"role": "assistant", "content": None, "tool_calls": [{"id": 7}]},
            {"role": "user", "content": [{"type": "image_url"}, {"type": "text", "text": "this"}]},
        ],
        "tools": [],
    },
    {"id": 9, "conversations": [{"from": "human", "value": "hi"}, {"from": "gpt", "value": "yes"}]},
]
LINES = "\n".join(map(json.dumps, CHATS))
SIMULATE = ReadSettings("simulate")


def shouted(chat):
    text = json.dumps(chat)
    for said in ("send fifty", "this", "hi"):
        text = text.replace(f'"{said}"', f'"{said.upper()}"')
    return json.loads(text)


@pytest.fixture
def write(tmp_path):
    """Two samples of each turn, in capitals, with each row in a part of its own."""

    def write(path, name):
        turns = read_turns(path, SIMULATE)
        turns = turns.take([row for row in range(len(turns)) for _ in range(2)])
        turns = turns.append_column("sample", [[0, 1] * (len(turns) // 2)])
        turns = turns.append_column("hypothesis", pc.utf8_upper(turns["reference"]))
        parts = [write_part(turns[at : at + 1], f"{tmp_path}/{at}") for at in range(len(turns))]
        join_parts(parts, plan_output(tmp_path / name))
        return (tmp_path / name).read_text()

    return write


def test_the_users_turns_are_one_dialogue(read):
    rows = read("in.jsonl", LINES, purpose="simulate")
    assert [(row["id"], row["dialogue"], row["turn"], row["reference"]) for row in rows] == [
        ("in:1/0", "in:1", 0, "send fifty"),
        ("in:1/1", "in:1", 1, "this"),
        ("9/0", "9", 0, "hi"),
    ]


@pytest.mark.parametrize(("name", "content"), [("in.jsonl", LINES), ("in.json", json.dumps(CHATS))])
def test_only_the_users_words_change(save, write, name, content):
    written = write(save(name, content), "out.jsonl").splitlines()
    assert list(map(json.loads, written)) == [shouted(chat) for chat in CHATS for _ in range(2)]


def test_chats_that_share_an_id_stay_apart(tmp_path, write):
    chats = [{"id": 1, "messages": [{"role": "user", "content": it}]} for it in ("hi", "this")]
    pq.write_table(pa.Table.from_pylist(chats), tmp_path / "in.parquet")
    written = json.loads(write(tmp_path / "in.parquet", "out.json"))
    assert written == [shouted(chat) for chat in chats for _ in range(2)]


def test_other_formats_get_a_row_for_each_turn(save, write):
    lines = write(save("in.jsonl", json.dumps(CHATS[1])), "out.csv").splitlines()
    assert lines[:2] == ["id,dialogue,turn,reference,sample,hypothesis", "9/0,9,0,hi,0,HI"]


def test_a_chat_in_which_the_user_says_nothing_is_named(sift):
    content = LINES + '\n{"messages": [{"role": "system", "content": "a"}]}'
    assert sift("in.jsonl", content, purpose="simulate")[1] == {3: "no message has a user's text"}


def test_a_part_knows_whether_a_shard_may_start_with_it(save, tmp_path):
    turns = read_turns(save("in.jsonl", LINES), SIMULATE)
    parts = [write_part(turns[at:], f"{tmp_path}/{at}") for at in range(3)]
    assert [part.continues for part in parts] == [False, True, False]
