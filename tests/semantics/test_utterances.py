from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mishear.errors import MishearError
from mishear.semantics.keys import act_keys
from mishear.semantics.utterances import UtteranceModel
from mishear.text.acts import Item, Part, format_act


@pytest.fixture(scope="module")
def model(tables):
    return UtteranceModel(tables)


def draws(model, act, count=200):
    return Counter(model.say_many([act] * count, np.arange(count)).to_pylist())


def test_seen_act_is_said_by_relative_frequency(fit):
    model = UtteranceModel(fit([("affirm()", "yes")] * 7 + [("affirm()", "Yeah, {sure}!")] * 3))
    said = draws(model, "affirm()", 10_000)
    assert set(said) == {"yes", "Yeah, {sure}!"}
    assert said["yes"] / 10_000 == pytest.approx(0.7, abs=0.015)


def test_the_papers_template(fit):
    source = ("inform(food=Chinese, pricerange=cheap)", "CHINESE FOOD IN THE CHEAP PRICERANGE")
    said = UtteranceModel(fit([source])).say("inform(pricerange=expensive,food=French)", 0)
    assert said == "French FOOD IN THE expensive PRICERANGE"


@pytest.mark.parametrize(
    ("price", "words"),
    [("cheap", "a cheap"), ("moderate", "a moderately priced"), ("expensive", "an expensive")],
)
def test_template_words_its_value_and_no_other(model, price, words):
    said = draws(model, f"inform(food=zulu,pricerange={price})")
    assert said[f"{words} restaurant serving zulu food"] >= 196
    assert all(("priced" in text) == (price == "moderate") for text in said)


def test_utterance_that_states_another_value_makes_no_template(fit):
    rows = [("inform(food=thai)", "thai not greek"), ("inform(food=greek)", "greek please")]
    assert set(draws(UtteranceModel(fit(rows)), "inform(food=zulu)")) == {"zulu please"}


def test_value_that_is_never_named_takes_its_usual_wording(fit):
    rows = [
        (f"inform(stars={n},area={area})", f"{word} stars in the {area}")
        for n, word in ((2, "two"), (3, "three"))
        for area in ("north", "east", "west")
    ]
    said = draws(UtteranceModel(fit(rows)), "inform(stars=2,area=docks)")
    assert set(said) == {"two stars in the docks"}


def test_word_that_belongs_to_one_name_leaves_with_it(fit):
    places = {"station": "railway station", "park": "park", "zoo": "zoo", "mill": "mill"}
    leads = ("near", "by", "at", "behind")
    rows = [(f"go(to={v})", f"{lead} the {text}") for v, text in places.items() for lead in leads]
    said = draws(UtteranceModel(fit(rows)), "go(to=castle)")
    assert set(said) == {f"{lead} the castle" for lead in leads}


def test_wording_that_no_name_could_replace_makes_no_template(fit):
    rows = [("inform(type=hotel)", f"{lead} to stay") for lead in ("somewhere", "a place")]
    rows += [("inform(type=hotel)", "a hotel"), ("inform(type=bar)", "a bar")]
    rows += [("ask()", "how to pay"), ("ask()", "where to")]
    assert set(draws(UtteranceModel(fit(rows)), "inform(type=cafe)")) == {"a cafe"}


def test_template_that_suits_several_slots_serves_another(fit):
    rows = [("deny(food=thai)", "not thai"), ("deny(food=thai)", "no thai food")]
    rows += [("deny(area=east)", "not east"), ("inform(drink=tea)", "some tea")]
    assert set(draws(UtteranceModel(fit(rows)), "deny(drink=cider)")) == {"not cider"}


def test_pieces_are_composed_and_dontcare_fills_no_blank(model):
    assert set(draws(model, "affirm()|inform(food=zulu,area=dontcare)|request(phone,addr)")) == {
        f"yes i want zulu food {anywhere} the address and the phone number"
        for anywhere in ("any part of town", "wherever")
    }


def test_slot_with_two_values(fit):
    model = UtteranceModel(fit([("order(topping=ham,topping=egg)", "ham and egg please")]))
    assert model.say("order(topping=fig,topping=brie)", 0) == "fig and brie please"


def test_text_without_spaces(fit):
    model = UtteranceModel(fit([("inform(food=川菜)", "我想吃川菜。")]))
    assert model.say("inform(food=寿司)", 0) == "我想吃寿司。"


@pytest.mark.parametrize(
    ("act", "said"),
    [
        ("PlayMusic", "play music"),
        ("atis_flight#atis_airfare", "atis flight atis airfare"),
        ("réserver", "réserver"),
        ("inform(star_rating=4)", "star rating 4"),
        ('book(day=next_week,name="Al \\"B\\" (Jr)")', 'book day next week name Al "B" (Jr)'),
    ],
)
def test_plain_rendering(model, act, said):
    assert model.say(act, 0) == said


values = st.text('xzé語 "\\|(),=', min_size=1, max_size=8)
items = st.builds(Item, st.sampled_from(["food", "area", "pricerange", "other"]), values)
parts = st.builds(
    Part,
    st.sampled_from(["inform", "deny", "affirm", "other"]),
    st.lists(items, max_size=4).map(tuple),
    st.just(False),
)
acts = st.lists(parts, min_size=1, max_size=3).map(tuple)


@given(acts, st.integers(-(2**63), 2**63 - 1))
def test_every_value_is_said_and_one_call_agrees_with_a_batch(model, act, key):
    said = model.say(format_act(act), key)
    assert all(item.value in said for part in act for item in part.items)
    batch = model.say_many(pa.array(["bye()", format_act(act)]), np.array([0, key]))
    assert batch[1].as_py() == said


def test_keys_ignore_order_spacing_and_quotes():
    same = ['a(b="c d",e)|f', " f() | a( e , b = c d ) ", 'a(e)|f|a(b= "c d" )']
    different = ['a(b="c d")|f', 'a(b="c d",e="")|f', 'f(b="c d",e)|a', 'a(b="c d,e")|f']
    assert len(set(act_keys(same))) == 1
    assert len(set(act_keys(same + different))) == 1 + len(different)


def test_long_output_outgrows_the_buffers(fit):
    text = "word " * 3000
    model = UtteranceModel(fit([("ramble", text)]))
    assert model.say("ramble", 0) == text
    assert draws(model, "ramble|ramble", 3) == {f"{text} {text}": 3}


def test_knows_tells_an_intent_from_a_sentence(fit):
    model = UtteranceModel(fit([("PlayMusic", "play something"), ("bye()", "bye")]))
    assert model.knows("PlayMusic")
    assert not model.knows("bye")


def test_bad_input(model):
    with pytest.raises(MishearError, match="malformed act"):
        model.say("inform(food=thai", 0)
    with pytest.raises(MishearError, match="malformed act 'a=b'"):
        model.say_many(pa.array(["bye()", "a=b"]), np.arange(2))
    with pytest.raises(MishearError, match="cannot say acts"):
        UtteranceModel({})
    assert len(model.say_many([], np.arange(0))) == 0
