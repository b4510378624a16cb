import pyarrow as pa
import pytest
import yaml
from hypothesis import given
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
from mishear.formats.rasa.markup import format_example, parse_example
from mishear.text.labels import carry_labels

SIMULATE = ReadSettings(purpose="simulate")
NLU = r"""version: "3.1"
nlu:
- intent: book
  metadata:
    topic: travel
  examples: |
    - fly to [Paris](city) from [NYC]{"entity": "city", "value": "New York", "role": "from"}
    - a [cheap](price:low) seat
- synonym: 007
  examples: |
    - bond
- regex: code
  examples: |
    - [A-Z]{2}\d+
- lookup: city
  examples: |
    - Paris
- intent: faq/hours
  examples:
  - text: |
      open [now][{"entity": "time"}, {"entity": "urgency", "value": 1}]
    metadata:
      sure: no
responses:
  utter_hi:
  - text: Hi
"""


@pytest.fixture
def hear(save, tmp_path):
    def hear(hypotheses=None):
        path = save("nlu.yml", NLU)
        table = read_turns(path, SIMULATE)
        table = table.append_column("hypothesis", [hypotheses or table["reference"].to_pylist()])
        output = plan_output(tmp_path / "out.yml", pieces=plan(path, SIMULATE))
        write_turns(carry_labels(table), output)
        return (tmp_path / "out.yml").read_text()

    return hear


def test_what_is_heard_right_comes_back_as_it_went_in(hear):
    assert hear() == NLU.replace("(price:low)", '{"entity": "price", "value": "low"}')


def test_mark_up_follows_the_words(hear):
    blocks = yaml.safe_load(hear(["[noise] fly two parish from", "", "open now"]))["nlu"]
    expected = '- <noise> fly two [parish]{"entity": "city", "value": "Paris"} from\n'
    assert blocks[0]["examples"] == expected
    assert blocks[1:4] == yaml.safe_load(NLU)["nlu"][1:4]


def test_a_mishearing_does_not_redefine_a_known_value(hear):
    blocks = yaml.safe_load(hear(["fly to bond from", "", ""]))["nlu"]
    assert blocks[0]["examples"] == "- fly to bond from\n"


words = (
    st.text('ab é:#(){}"', min_size=1, max_size=5)
    .map(str.strip)
    .filter(lambda it: it and "  " not in it)
)


@given(st.lists(st.tuples(words, st.none() | words, st.text('a}]"', min_size=1)), max_size=4))
def test_mark_up_reads_back(pieces):
    text, entities = "so", []
    for piece, name, value in pieces:
        text += " " + piece
        if name:
            span = {"start": len(text) - len(piece), "end": len(text)}
            entities.append(span | {"entity": name, "value": value})
    assert parse_example(format_example(text, entities)) == (text, entities)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("- a [cheap]", "a [cheap]", "line 8: an example must start with"),
        ('"role": "from"', "role", "line 7: the entity .* is not valid JSON"),
        ("- synonym", "\t- synonym", "line 9 is not valid YAML"),
        ("- intent: book", "- Intent: book", "line 3 should have '- intent:'"),
    ],
)
def test_bad_training_data_names_its_line(read, old, new, message):
    with pytest.raises(MishearError, match=message):
        read("nlu.yml", NLU.replace(old, new), purpose="simulate")


@pytest.fixture
def rewrite(save, tmp_path):
    def rewrite(documents, hypotheses=None):
        paths = [save(f"{place}.yml", text) for place, text in enumerate(documents)]
        table = read_turns(paths, SIMULATE)
        table = table.append_column("hypothesis", [hypotheses or table["reference"].to_pylist()])
        output = plan_output(tmp_path / "out.yml", pieces=plan(paths, SIMULATE))
        write_turns(carry_labels(table), output)
        return (tmp_path / "out.yml").read_text()

    return rewrite


@pytest.mark.parametrize(
    ("said", "heard"),
    [("50", "500"), ("fifty", "fifteen"), ("boston", "austin"), ("xab", "xad")],
    ids=["digits", "number words", "lookup", "regex"],
)
def test_a_mishearing_that_is_a_value_itself_is_no_synonym(rewrite, said, heard):
    blocks = [
        {"intent": "send", "examples": f"- send [{said}](thing) now\n"},
        {"lookup": "thing", "examples": "- Austin\n"},
        {"regex": "thing", "examples": "- x[a-z]{2}\n"},
    ]
    written = rewrite([yaml.safe_dump({"nlu": blocks})], [f"send {heard} now"])
    assert yaml.safe_load(written)["nlu"][0]["examples"] == f"- send [{heard}](thing) now\n"


def test_documents_are_merged_and_each_block_keeps_its_metadata(rewrite):
    blocks = [
        {"intent": "book", "metadata": {"mood": mood}, "examples": f"- a {mood} bar\n"}
        for mood in ("good", "bad")
    ]
    documents = [{"nlu": [it], "responses": {"utter_hi": [it["metadata"]]}} for it in blocks]
    written = rewrite(list(map(yaml.safe_dump, documents)))
    assert yaml.safe_load(written)["nlu"] == blocks
    assert yaml.safe_load(written)["responses"] == {"utter_hi": [{"mood": "good"}, {"mood": "bad"}]}


def test_no_word_becomes_a_synonym_of_an_amount(rewrite):
    document = yaml.safe_dump({"nlu": [{"intent": "send", "examples": "- send [50](sum) now\n"}]})
    written = rewrite([document], ["send the now"])
    assert yaml.safe_load(written)["nlu"][0]["examples"] == "- send the now\n"


def test_unheard_rows_are_counted_as_they_are_left_out(tmp_path, caplog):
    turns = pa.table({"act": ["x"] * 3, "hypothesis": ["yes", "", "no"]})
    part = write_part(turns, str(tmp_path / "part"))
    assert join_parts([part], plan_output(tmp_path / "nlu.yml")) == 2
    assert len(read_turns(tmp_path / "nlu.yml", ReadSettings("simulate"))) == 2
    assert "1 left out" in caplog.text
