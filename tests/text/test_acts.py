from itertools import product

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mishear.errors import MishearError
from mishear.semantics.keys import same_acts
from mishear.text.acts import (
    Item,
    Part,
    format_act,
    is_act,
    malformed_acts,
    parse_act,
    same_act,
    semantic_units,
)

names = st.text("abÉ語_#/.!'\\", min_size=1, max_size=5)
items = st.builds(Item, names, st.none() | st.text(max_size=6) | st.text('a "\\|(),=', max_size=6))
bracketed = st.builds(Part, names, st.lists(items, max_size=3).map(tuple), st.just(False))
parts = bracketed | names.map(lambda name: Part(name, bare=True))
acts = st.lists(parts, min_size=1, max_size=3).map(tuple)


def test_worked_example():
    assert parse_act(' reqalts | inform( food = north american, name="a|b (c)", phone ) ') == (
        Part("reqalts", bare=True),
        Part("inform", (Item("food", "north american"), Item("name", "a|b (c)"), Item("phone"))),
    )


@pytest.mark.parametrize(
    "text",
    [
        'inform(food="north american",area=east)',
        "request(addr,phone)",
        "thankyou()|bye()",
        "inform(food!=thai)",
        "PlayMusic",
        "atis_flight#atis_airfare",
        "faq/ask name",
    ],
)
def test_usual_spelling_is_kept(text):
    assert format_act(parse_act(text)) == text


@pytest.mark.parametrize(
    "text",
    ["", " ", "inform(", "inform(a=)", "inform(a,)", "a()b()", "a=b", 'a(b="c)', "a||b", "(a)"],
)
def test_malformed_acts_are_refused(text):
    with pytest.raises(MishearError, match="malformed act"):
        parse_act(text)


def test_overlong_act_is_refused():
    text = "inform(" + "a=b," * 2000 + "c)"
    with pytest.raises(MishearError, match="over the limit"):
        parse_act(text)
    assert malformed_acts(pa.array([text, None, "bye()"])).tolist() == [True, False, False]


@given(acts)
def test_formatting_and_parsing_round_trip(act):
    assert parse_act(format_act(act)) == act


@given(acts)
def test_order_does_not_matter(act):
    backwards = tuple(part._replace(items=part.items[::-1]) for part in act[::-1])
    assert same_act(format_act(act), format_act(backwards))
    assert not same_act(format_act(act), format_act((*act, Part("other"))))


@given(acts, st.integers(0, 40), st.text('a "\\|(),=\n\u00a0\v', max_size=2))
def test_batch_validator_agrees_with_the_parser(act, place, damage):
    text = format_act(act)
    text = text[:place] + damage + text[place + 1 :]
    assert malformed_acts(pa.array([text]))[0] != is_act(text)


def test_columns_are_compared_by_meaning():
    first = pa.chunked_array([["request(a,b)", "bye"], ["inform(a=b)", None]])
    second = pa.array(["request(b)|request(a)", "bye()", "confirm(a=b)", None])
    assert same_acts(first, second).tolist() == [True, True, False, False]


tiny_items = st.builds(Item, st.sampled_from("ab"), st.sampled_from([None, "", "c d"]))
tiny_parts = st.builds(Part, st.sampled_from("xy"), st.lists(tiny_items, max_size=2).map(tuple))


@given(st.lists(st.lists(tiny_parts, min_size=1, max_size=3).map(format_act), max_size=12))
def test_columns_compare_as_single_acts_do(texts):
    texts += [f"{text}|{text}" for text in texts[:3]]
    pairs = list(product(texts, repeat=2))
    first, second = (pa.array([pair[side] for pair in pairs], pa.string()) for side in (0, 1))
    assert same_acts(first, second).tolist() == [same_act(*pair) for pair in pairs]


def test_semantic_units_of_the_papers_example():
    assert semantic_units("affirm(area=north,stars=2)") == ["affirm", "area=north", "stars=2"]
