"""What comes out for another caller's input."""

import shutil
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

import mishear
from mishear.channels.registry import CHANNELS
from mishear.corpus.privacy import WITHHELD
from mishear.corpus.settings import LearnSettings
from mishear.learning.fitting import learn
from mishear.model.folder import Model
from mishear.text.align import word_errors
from mishear.text.pairs import spoken_pairs
from mishear.text.tokens import words

NEAR_THE_SECRETS = ["my name is", "a cheap bar please", "yes", "thank you", "hello", "this is", ""]
ACTS = ["inform(name=Ada)", "inform(card=1)", "bye()", "negate()", "hello()", "null()"]


def everything_heard(model, channel, texts):
    sim = mishear.load(model, channel=channel, nbest=4)
    sim.dial = 5.0
    heard = pl.DataFrame(sim.hear_many(texts, samples=150))
    entries = heard["nbest"].explode().struct.unnest()
    return [*entries["hypothesis"], *entries["heard_act"]]


def wer(turns):
    errors, said = word_errors(*spoken_pairs(turns["reference"], turns["hypothesis"]))
    return errors.sum() / said.sum()


@pytest.mark.parametrize("channel", CHANNELS)
def test_no_channel_list_or_decoder_gives_a_secret(private_model, secrets_in, channel):
    heard = everything_heard(private_model, channel, NEAR_THE_SECRETS)
    assert secrets_in(heard, ordinary=True) == []
    assert not any(WITHHELD in text for text in heard)


def test_public_logs_are_replayed(calls, secrets_in):
    model = learn([calls.to_arrow()], LearnSettings("fragment", min_callers=1))
    assert len(secrets_in(everything_heard(model, "fragment", NEAR_THE_SECRETS), True)) >= 4


def test_no_generated_utterance_gives_a_secret(private_model, secrets_in):
    said = mishear.load(private_model, channel="fixed").hear_many(ACTS, source="act", samples=300)
    assert secrets_in(said["reference"].to_pylist(), ordinary=True) == []
    assert WITHHELD not in str(said["reference"].to_pylist())


def test_a_template_is_learned_from_callers_who_each_give_another_name():
    names = ["Zorblat", "Vexmoor", "Quindlewick", "Yarvonk"]
    rows = [(f"inform(name={name})", f"you can just call me {name}") for name in names]
    turns = pl.DataFrame(rows, ["act", "reference"], orient="row").to_arrow()
    sim = mishear.load(learn([turns], LearnSettings("fixed")))
    assert sim.hear_act("inform(name=Ada)").reference == "you can just call me Ada"


def test_a_rare_error_keeps_its_rate_and_gets_a_common_word(learn_pairs):
    wrong = [("the cat", f"the {word}") for word in ("leukemia", "zorblat", "cats")]
    common = "we saw a big dog run off into some trees"
    model = learn_pairs(wrong + [("the cat", "the cat"), (common, common)] * 3, "fragment", 3)
    heard = mishear.load(model).hear_many(["the cat"], samples=2000)
    assert set(words(" ".join(heard["hypothesis"].to_pylist()))) == {
        "the",
        "cat",
        "cats",
        *common.split(),
    }
    assert wer(heard) == pytest.approx(0.25, abs=0.07)


def test_one_callers_logs_still_give_substitutions(learn_pairs):
    pairs = [("the cat", "the leukemia")] * 9
    model = learn_pairs(pairs, "fragment", 3, speaker=["a"] * 9)
    assert mishear.load(model).hear("cat").hypothesis == "the"


def test_new_words_are_misheard_as_often_as_the_withheld_ones_were(learn_pairs):
    names = [f"zorb{a}{b}x" for a in "aeiou" for b in "klmnpr"]
    pairs = [(f"it is {name}", "it is it") for name in names]
    heard = mishear.load(learn_pairs(pairs, "fragment", 3)).hear_many(["vexmoor"], samples=50)
    assert set(heard["hypothesis"].to_pylist()) == {"it"}


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize("rate", [0.03, 0.4])
def test_the_stored_curve_sets_a_rate_with_no_input(private_model, calls, channel, rate):
    sim = mishear.load(private_model, channel=channel, wer=rate, decoder="none")
    sim.dial = sim.odds()
    heard = sim.hear_many(calls["reference"], samples=20)
    assert wer(heard) == pytest.approx(rate, rel=0.1)


@pytest.fixture
def format_1(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "core/format-1.zip", tmp_path)
    return tmp_path


@pytest.mark.parametrize("public", [False, True])
def test_format_1_replays_rare_rows_only_if_declared_public(format_1, public):
    if public:
        (format_1 / "PUBLIC").touch()
    before = {file: file.read_bytes() for file in format_1.iterdir()}
    tables = Model.read(format_1).tables
    rows = tables["vocabulary"].select("word", pl.max_horizontal("said", "heard")).iter_rows()
    rare = {words(word)[0] for word, count in rows if count < 3}

    fixed = mishear.load(format_1, channel="fixed", wer=0.5)
    heard = fixed.hear_many(["yes please"], samples=2000)["hypothesis"].to_pylist()
    assert bool(rare & set(words(" ".join(heard))) - {"yes", "please"}) == public

    once = tables["utterances"].filter(
        pl.col("count") < 3, pl.col("reference").str.len_chars() > 40
    )
    said = fixed.hear_many(once["act"], source="act", samples=20)["reference"].to_pylist()
    assert (Counter(said)[once["reference"][0]] > 0) == public

    confusions = mishear.load(format_1, channel="fragment").model.tables["fragments"]
    assert (confusions.height == tables["fragments"].height) == public
    assert {file: file.read_bytes() for file in format_1.iterdir()} == before
