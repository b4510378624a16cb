from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mishear.errors import MishearError
from mishear.semantics.decoder import decoder_names, load_decoder
from mishear.text.acts import is_act, same_act


@pytest.fixture(scope="module")
def decoder(tables):
    return load_decoder(tables)


def test_logged_sentences(decoder, turns):
    acts, texts = zip(*turns, strict=True)
    assert all(map(same_act, decoder.decode(list(texts)), acts))


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("I want Basque food!", "inform(food=basque)"),
        ("not modern european food", 'deny(food="modern european")'),
        (
            "a moderately priced restaurant serving basque",
            "inform(food=basque,pricerange=moderate)",
        ),
        ("the old mill", 'inform(near="old mill")'),
        ("i want north american food", 'inform(food="north american")'),
        ("i want thai thai food", "inform(food=thai)"),
        ("", "null()"),
    ],
)
def test_new_sentences_and_values_known_only_from_the_ontology(decoder, text, act):
    assert decoder.decode([text]) == [act]


def test_a_value_that_was_only_ever_misheard_counts_against_no_value(fit, turns):
    rows = [(act, text, text) for act, text in turns]
    rows += [("null()", "um", "i want basque food"), ("null()", "um", "basque food")] * 10
    decoder = load_decoder(fit(rows, {"food": ["basque", *(f"food{n}" for n in range(10))]}))
    assert decoder.decode(["i want basque food", "i want food9 food"]) == [
        "inform(food=basque)",
        "inform(food=food9)",
    ]


def test_context_tells_slots_with_the_same_values_apart(fit):
    cities = ["oslo", "rome", "new york", "lima"]
    pairs = [(a, b) for a in cities for b in cities if a != b]
    rows = [(f'fly(from="{a}",to="{b}")', f"from {a} to {b}") for a, b in pairs]
    rows += [(f'fly(from="{a}",to="{b}")', f"to {b} from {a}") for a, b in pairs]
    decoder = load_decoder(fit(rows, {"from": ["kyiv", "bern"], "to": ["kyiv", "bern"]}))
    assert decoder.decode(["from kyiv to bern", "to kyiv from bern"]) == [
        "fly(from=kyiv,to=bern)",
        "fly(from=bern,to=kyiv)",
    ]


def test_one_mention_gives_one_item(fit):
    rows = [("fly(from=oslo,to=rome)", "oslo rome"), ("fly(from=rome,to=oslo)", "rome oslo")]
    assert load_decoder(fit(rows)).decode(["oslo"])[0] in ("fly(from=oslo)", "fly(to=oslo)")


def test_slot_that_takes_several_values(fit):
    rows = [("order(top=ham,top=egg)", "ham and egg"), ("order(top=fig)", "just fig")]
    assert load_decoder(fit(rows)).decode(["fig and ham"]) == ["order(top=fig,top=ham)"]


def test_inflected_value_is_learned_from_one_example(fit):
    rows = [("go(city=Praha)", "jedu do Prahy"), ("go(city=Ostrava)", "jedu do Ostravy")]
    rows += [("stay(city=Brno)", "bydlím tady, Brno"), ("stay(city=Ostrava)", "bydlím, Ostrava")]
    assert load_decoder(fit(rows)).decode(["bydlím u Prahy"]) == ["stay(city=Praha)"]


def test_text_without_spaces(fit):
    rows = [(f"inform(food={food})", f"我想吃{food}") for food in ("川菜", "寿司")]
    tables = fit([*rows, ("request(addr)", "地址在哪里")], {"food": ["火锅"]})
    assert load_decoder(tables).decode(["想吃火锅。", "地址？"]) == [
        "inform(food=火锅)",
        "request(addr)",
    ]


def test_hundreds_of_bare_intents(fit):
    names = [(f"verb{a}", f"thing{b}") for a in range(15) for b in range(20)]
    rows = [(f"{a}_{b}", f"{lead} {a} the {b}") for a, b in names for lead in ("please", "now")]
    decoded = load_decoder(fit(rows)).decode([f"could you {a} my {b}" for a, b in names])
    assert decoded == [f"{a}_{b}" for a, b in names]


def test_logged_decoder_is_the_default_and_repeats_the_systems_mistakes(fit):
    rows = [("thankyou()|bye()", "thanks bye", "thanks bye", "bye()")] * 5
    tables = fit([*rows, ("affirm()", "yes", "yes", "affirm()"), ("ack()", "ok", "ok", None)])
    assert decoder_names(tables) == ["logged", "true"]
    assert load_decoder(tables).decode(["thanks bye", "yes"]) == ["bye()", "affirm()"]
    assert load_decoder(tables, "true").decode(["thanks bye"]) == ["thankyou()|bye()"]


def test_imitation_is_wrong_as_often_as_a_decoder_that_fails_at_random(fit):
    rows = [
        ("affirm()", f"yes w{n}", f"yes w{n}", "null()" if turn < n % 5 else "affirm()")
        for n in range(40)
        for turn in range(10)
    ]
    decoded = load_decoder(fit(rows)).decode_many([row[2] for row in rows], keys=range(1, 401))
    failed = np.array(decoded) == "null()"
    assert failed.mean() == pytest.approx(0.2, abs=0.05)
    by_flakiness = failed.reshape(8, 5, 10).mean(axis=(0, 2))
    assert by_flakiness[0] < 0.15 < 0.25 < by_flakiness[4]


@given(st.lists(st.text() | st.sampled_from(["thai food", "not north", "yes"]), max_size=40))
def test_any_texts_give_acts_and_a_few_agree_with_a_batch(decoder, texts):
    acts = decoder.decode(texts)
    assert all(map(is_act, acts))
    assert decoder.decode_many(pa.array(texts, pa.string())).to_pylist() == acts


def test_longest_utterance_and_null(decoder):
    texts = pa.array(["i want thai food " * 5000, None])
    assert decoder.decode_many(texts).to_pylist() == ["inform(food=thai)", "null()"]


def test_threads_share_a_decoder(decoder, turns):
    texts = [text for _, text in turns] * 20
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: decoder.decode([text])[0], texts))
    assert found == decoder.decode_many(texts).to_pylist()


def test_choosing_a_decoder_that_is_not_there(tables):
    assert load_decoder({}) is None
    with pytest.raises(MishearError, match="no logged decoder: its logs had no heard_act"):
        load_decoder(tables, "logged")
    with pytest.raises(MishearError, match="choose logged, true or module:function"):
        load_decoder(tables, "best")
