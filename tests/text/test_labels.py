import json
from itertools import pairwise

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mishear.errors import MishearError
from mishear.text.labels import carry_labels
from mishear.text.tokens import words


def carry(reference, hypothesis, **labels):
    row = {"reference": reference, "hypothesis": hypothesis, **labels}
    return carry_labels(pa.Table.from_pylist([row])).to_pylist()[0]


def bracketed(text, entity):
    start, end = entity["start"], entity["end"]
    return f"{text[:start]}«{text[start:end]}»{text[end:]}"


@pytest.mark.parametrize(
    ("said", "heard", "status"),
    [
        ("to «new york» now", "uh to «New York» now", "kept"),
        ("to «new york» now", "to «newark» now", "changed"),
        ("to «new york» now", "to «new uh york» now", "changed"),
        ("to «boston» now", "to «boss ton» now", "changed"),
        ("at «seven am» on monday", "at «7:00 a.m.» on Monday", "kept"),
        ("pay «$9,100» now", "pay «9 100» now", "changed"),
        ("pay «$15.50» now", "pay «15-50» now", "changed"),
        ("pay «$15» to 2 of them", "pay «$50» to two of them", "changed"),
        ("café $5 or «$15.50» now", "café five dollars or «fifteen fifty» now", "kept"),
        ("july «ninth» twenty twenty", "July «9», 2020", "kept"),
        ("call 415-555-0134 or «bob»", "call 4155550134 or «Bob»", "kept"),
        ("my «favourite» song", "my «favorite» song", "kept"),
        ("to «boston» now", "to uh «boston» uh now", "kept"),
        ("to «boston» now", "to«» now", "lost"),
        ("«boston»", "«»", "lost"),
        ("i want an «expensive» bar", "i want «inexpensive» bar", "changed"),
        ("pay «$400» now", "play «$400» now", "kept"),
        ("pay «$» 4", "play «$» 4", "kept"),
        ("«ann»'s café 😀", "uh «ann»'s café", "kept"),
        ("😀 é «café»", "«cafe»", "changed"),
        ("我想去«北京»玩", "我去«背景»玩", "changed"),
        ("[noise] «yes»", "the «yes»", "kept"),
    ],
)
def test_a_span_follows_its_words(said, heard, status):
    reference, hypothesis = (text.replace("«", "").replace("»", "") for text in (said, heard))
    span = {"start": said.index("«"), "end": said.index("»") - 1, "entity": "x"}
    row = carry(reference, hypothesis, entities=[span])
    (entity,) = row["entities"]
    assert (bracketed(hypothesis, entity), entity["status"]) == (heard, status)
    assert entity["value"] == reference[span["start"] : span["end"]]
    assert row["reference_entities"] == [span]


def test_a_given_value_and_other_keys_are_kept():
    span = {"start": 0, "end": 3, "label": "city", "value": "New York", "role": "to"}
    moved = {"start": 3, "end": 6, "heard": "nyc", "status": "kept"}
    assert carry("nyc", "to nyc", entities=[span])["entities"] == [span | moved]


@pytest.mark.parametrize("cell", [json.dumps([[2, 3, "x"]]), "[{'start': 2, 'end': 3}]"])
def test_spans_in_a_csv_cell(cell):
    assert carry("a b", "b", entities=cell)["entities"][0]["start"] == 0


def test_a_batch_without_entities_has_the_type_of_one_with_them():
    spans = [[], [{"start": 0, "end": 1, "label": "x"}]]
    table = pa.table({"reference": ["a", "a"], "hypothesis": ["b", "b"], "entities": spans})
    assert carry_labels(table.slice(0, 1)).schema == carry_labels(table.slice(1)).schema


def test_simulated_output_can_be_simulated_again():
    first = carry("a b", "b", entities=[{"start": 2, "end": 3}], tags="O B-x")
    second = carry(**first | {"hypothesis": "c a b"})
    assert (second["entities"][0]["start"], second["tags"]) == (4, "O O B-x")


def test_tags_follow_their_words():
    row = carry("to new york or boston", "uh to newark or boss ton", tags="O B-to I-to O B-to")
    assert row["tags"] == "O O B-to O B-to I-to"
    assert row["reference_tags"] == "O B-to I-to O B-to"
    assert [(it["value"], it["status"]) for it in row["tags_spans"]] == [
        ("new york", "changed"),
        ("boston", "changed"),
    ]


def test_tags_may_go_by_a_column_of_tokens():
    labels = {"tokens": ["to", "Rome", "!"], "ner_tags": ["O", "B-city", "O"]}
    row = carry("to Rome!", "go to Rome!", **labels)
    assert row["tokens"] == ["go", "to", "Rome", "!"]
    assert row["ner_tags"] == ["O", "O", "B-city", "O"]


def test_columns_that_hold_no_labels_are_untouched():
    other = {"tags": ["urgent"], "labels": 3, "entities": ["thai"]}
    assert carry("a", "b", **other) == {"reference": "a", "hypothesis": "b", **other}


@pytest.mark.parametrize(
    "labels", [{"ner_tags": [0, 1]}, {"tags": "O E-city"}, {"entities": [{"start": 2, "end": 9}]}]
)
def test_labels_that_cannot_be_carried_are_refused(labels):
    with pytest.raises(MishearError, match="row 1"):
        carry("to rome", "rome", **labels)


word = st.sampled_from(["a", "an", "and", "in", "expensive", "inexpensive", "café", "[noise]"])
tagged = st.lists(st.tuples(word, st.sampled_from(["O", "B-x", "I-x", "B-y"])), min_size=1)


@given(st.lists(st.tuples(tagged, st.lists(word)), min_size=1, max_size=3))
def test_labels_stay_in_order_and_true(pairs):
    rows = [
        {
            "reference": " ".join(text for text, _ in said),
            "tags": [tag for _, tag in said],
            "hypothesis": " ".join(heard),
        }
        for said, heard in pairs
    ]
    for row in carry_labels(pa.Table.from_pylist(rows)).to_pylist():
        spans, tags = row["tags_spans"], row["tags"]
        assert len(tags) == len(row["hypothesis"].split())
        assert all(tag[0] != "I" or tag[1:] == before[1:] for before, tag in pairwise(["O", *tags]))
        assert sum(tag[0] == "B" for tag in tags) == sum(it["status"] != "lost" for it in spans)
        assert all(first["end"] <= second["start"] for first, second in pairwise(spans))
        for span in spans:
            assert span["heard"] == row["hypothesis"][span["start"] : span["end"]]
            assert (span["status"] == "kept") == (words(span["heard"]) == words(span["value"]))
            assert (span["status"] == "lost") == (span["heard"] == "")


@pytest.mark.parametrize(
    ("tags", "moved"),
    [
        (["B-LOC", "E-LOC", "O", "S-DAY"], ["S-LOC", "O", "B-DAY", "E-DAY"]),
        (["B-LOC", "L-LOC", "O", "U-DAY"], ["U-LOC", "O", "B-DAY", "L-DAY"]),
    ],
)
def test_tags_keep_their_scheme(tags, moved):
    assert carry("new york on today", "newark on to day", tags=tags)["tags"] == moved


def test_spans_of_tokens_move():
    tokens = [{"surface": word, "id": n} for n, word in enumerate(["fly", "to", "lisbon"])]
    entities = [{"span": [2], "type": "place"}]
    row = carry("fly to lisbon", "oh fly to lees bon", tokens=tokens, entities=entities)
    assert row["entities"][0]["span"] == [3, 4]
    assert row["tokens"][3:] == [{"surface": "lees", "id": 3}, {"surface": "bon", "id": 4}]
    with pytest.raises(MishearError, match="need tokens"):
        carry("fly to lisbon", "fly", entities=entities)


def test_entities_that_went_into_one_expression_do_not_overlap():
    entities = [{"start": 4, "end": 9}, {"start": 10, "end": 12}]
    moved = carry("for seven am", "for 7:00 a.m.", entities=entities)["entities"]
    assert [(it["heard"], it["status"]) for it in moved] == [("7:00", "kept"), ("a.m.", "kept")]
    entities = [{"start": 0, "end": 4}, {"start": 5, "end": 12}]
    moved = carry("five dollars", "$5", entities=entities)["entities"]
    assert [it["heard"] for it in moved] == ["$5", ""]
