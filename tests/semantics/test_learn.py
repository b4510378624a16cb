import polars as pl
import pyarrow as pa
import pytest

from mishear.model.folder import Model
from mishear.semantics import learn
from mishear.semantics.decoder import labels, load_decoder
from mishear.semantics.keys import same_acts
from mishear.semantics.summary import describe
from mishear.semantics.utterances import UtteranceModel


@pytest.mark.parametrize("more", [{}, {"act": [None]}])
def test_no_acts_give_no_tables(act_tables, more):
    turns = pa.table({"reference": ["a"], "hypothesis": ["b"]} | more)
    assert act_tables(turns, {"food": ["thai"]}) == {}
    assert not list(describe({}))


def test_heard_acts_alone_give_a_decoder(act_tables):
    said = ["yes", "no"]
    turns = pa.table({"reference": said, "hypothesis": said, "heard_act": ["affirm()", "negate()"]})
    tables = act_tables(turns)
    assert load_decoder(tables).decode(["no"]) == ["negate()"]
    assert "3 act types and 0 values as the logged system did" in next(describe(tables))


def test_row_order_leaves_no_trace(fit, turns):
    assert Model({}, fit(turns)).encode() == Model({}, fit(turns[::-1])).encode()


@pytest.mark.parametrize("intents", [False, True])
def test_stored_model_behaves_the_same(fit, turns, intents):
    tables = fit([("Stop", "stop it"), ("Go", "go on")] if intents else turns)
    stored = Model.decode(Model({}, tables).encode(), "model").tables
    act, texts = "inform(food=zulu,pricerange=moderate,area=dontcare)", ["not thai", "go"]
    assert UtteranceModel(stored).say(act, 1) == UtteranceModel(tables).say(act, 1)
    assert load_decoder(stored).decode(texts) == load_decoder(tables).decode(texts)


def test_large_corpus_is_sampled_without_bias_and_keeps_rare_acts(fit, monkeypatch):
    monkeypatch.setattr(learn, "MOST_UTTERANCES", 400)
    rows = [("chat", "hello")] * 4000 + [("chat", f"hello w{n}") for n in range(4000)]
    kept = fit(rows + [(f"rare{n}", f"word{n}") for n in range(10)])["utterances"]
    chat = kept.filter(act="chat")
    assert kept.height <= 410
    assert kept["act"].n_unique() == 11
    assert chat.filter(reference="hello")["count"].item() == 4000
    assert chat["count"].sum() == pytest.approx(8000, rel=0.06)


def test_decoder_keeps_the_commonest_of_too_many_intents(fit, monkeypatch):
    monkeypatch.setattr(labels, "MOST_NAMES", 3)
    tables = fit([(f"intent{n}", f"word{n}") for n in range(6) for _ in range(n)])
    assert tables["decoder_types"]["type"].to_list() == ["intent3", "intent4", "intent5"]


def test_dstc2(act_tables, corpora):
    turns, check = (pl.read_ndjson(corpora / "dstc2" / f"{n}.jsonl") for n in ("learn", "check"))
    tables = act_tables(turns.to_arrow())
    true, logged = load_decoder(tables, "true"), load_decoder(tables, "logged")

    def accuracy(acts):
        return same_acts(acts, check["act"].to_arrow()).mean()

    assert accuracy(true.decode_many(check["reference"])) >= 0.96
    assert accuracy(true.decode_many(check["hypothesis"])) >= 0.79
    real = accuracy(check["heard_act"].to_arrow())
    assert accuracy(logged.decode_many(check["hypothesis"])) == pytest.approx(real, abs=0.03)
