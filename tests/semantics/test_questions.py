"""The system's last act shapes what is said and what is understood."""

from collections import Counter

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

import mishear
from mishear.compiled.random import mix
from mishear.model.folder import Model
from mishear.semantics.decoder import load_decoder
from mishear.semantics.decoder.training import train_decoder
from mishear.semantics.questions import question_hash, question_of
from mishear.semantics.utterances import UtteranceModel
from mishear.text.tokens import tokenise

THAI = "inform(food=thai)"
ROWS = [
    *[("welcomemsg()", THAI, "i want thai food")] * 60,
    *[("request(food)", THAI, "thai")] * 19,
    ("request(area)|impl-conf(food=thai)", THAI, "thai"),
    *[("expl-conf(food=greek)", "negate()", "no")] * 20,
    *[("reqmore()", "bye()", "no")] * 40,
    ("Is that you, Ada?", THAI, "thai please"),
]


@pytest.fixture(scope="module")
def asked(act_tables):
    turns = pa.table(list(zip(*ROWS, strict=True)), ["system_act", "act", "reference"])
    tables = act_tables(turns)
    return Model.decode(Model({}, tables).encode(), "model").tables


@pytest.mark.parametrize(
    ("act", "question"),
    [(" offer (name=x)|inform(a=b)", "offer"), ("Ask|Tell", "Ask"), ("", ""), (None, "")],
)
def test_a_question_is_the_first_type(act, question):
    assert question_of(act) == question


@pytest.mark.parametrize(
    ("system_act", "share"),
    [
        ("request(price)", 20 / 21 + 1 / 21 * 20 / 81),
        ("welcomemsg()", 1 / 61 * 20 / 81),
        *[(unknown, 20 / 81) for unknown in (None, "select()", "Is that you, Ada?")],
    ],
)
def test_wording_follows_the_question_by_witten_bell(asked, system_act, share):
    model, count = UtteranceModel(asked), 20_000
    said = model.say_many([THAI] * count, np.arange(count), [system_act] * count).to_pylist()
    assert Counter(said)["thai"] / count == pytest.approx(share, abs=3 * (share / count) ** 0.5)
    assert [model.say(THAI, key, system_act) for key in range(50)] == said[:50]


def test_the_same_word_means_what_the_question_makes_it(asked):
    decoder, prompts = load_decoder(asked), ["expl-conf(area=east)", "reqmore()", None, "new()"]
    acts = [decoder.decode(["no"], prompt)[0] for prompt in prompts]
    assert acts == ["negate()", "bye()", "bye()", "bye()"]
    assert decoder.decode_many(["no"] * 4, pa.array(prompts)).to_pylist() == acts


def test_a_users_decoder_gets_the_system_act_if_it_takes_one():
    calls = []

    def decode(text, *, system_act):
        calls.append((text, system_act))
        return "null()"

    decoder = load_decoder({}, decode)
    decoder.decode(["a"], "request(food)")
    decoder.decode_many(["b", "b", "b"], pa.array(["repeat()", None, "repeat()"]))
    assert calls == [("a", "request(food)"), ("b", "repeat()"), ("b", None)]
    assert load_decoder({}, lambda text, other=0: text).decode(["a"], "repeat()") == ["a"]


def test_every_interface_passes_the_system_act_on(tourist_model):
    def echo(text, system_act):
        return system_act or "null()"

    rows = [{"id": n, "act": "inform(type=bar)", "system_act": "request(type)"} for n in range(30)]
    learned, own = (mishear.load(tourist_model, nbest=3, decoder=name) for name in (None, echo))
    many = learned.hear_many(rows)
    assert many["nbest"].to_pylist() == [learned.hear_act(**row).nbest for row in rows]
    assert many["reference"] != learned.hear_many(rows, system_act="welcomemsg()")["reference"]
    assert set(own.hear_many(rows)["heard_act"].to_pylist()) == {"request(type)"}
    assert own.hear("a bar", system_act="repeat()").heard_act == "repeat()"


def test_a_value_logged_only_as_a_mishearing_does_not_count_against_it():
    foods = ("thai", "greek", "indian")
    rows = [(f"{food} food", f"inform(food={food})", 5) for food in foods]
    rows.append(("zulu food", "inform(food=indian)", 2))
    pairs = pl.DataFrame(rows, ["text", "act", "count"], orient="row")
    # Only an ontology's first few new values get a made-up example.
    ontology = {"food": [*(f"dish{letter}" for letter in "abcdefgh"), "zulu"]}
    tables = train_decoder(pairs.with_columns(question=pl.lit("request")), ontology)
    crossed = mix(question_hash("request(food)"), tokenise(["zulu", "thai"]).ids)
    assert [key in tables["decoder_weights"]["feature"] for key in crossed] == [False, True]
