from itertools import product

import jiwer
import polars as pl
import pytest

import mishear
from mishear.corpus import counts, sample
from mishear.corpus.aligned import align_pairs
from mishear.corpus.settings import LearnSettings
from mishear.corpus.turns import TurnCounter, count_turns, draw_sample
from mishear.errors import MishearError
from mishear.learning.fitting import learn
from mishear.learning.overlap import learned_share
from mishear.text.pairs import spoken_pairs
from mishear.text.tokens import words

CONTEXTUAL = LearnSettings(channel="contextual")


def test_totals_agree_with_jiwer(tourist, tourist_model):
    spoken = spoken_pairs(tourist[0]["reference"], tourist[0]["hypothesis"])
    sides = ([" ".join(words(text)) for text in side.to_pylist()] for side in spoken)
    corpus = tourist_model.manifest["corpus"]
    assert corpus["errors"] / corpus["words"] == pytest.approx(jiwer.wer(*sides))


def test_batches_and_row_order_leave_no_trace_even_when_sampled_and_pruned(tourist, monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_BYTES", 50_000)
    monkeypatch.setattr(counts, "ROWS_PER_BUCKET", 100)
    shuffled = tourist[0].sample(fraction=1, shuffle=True, seed=1)
    whole = learn([tourist[0].to_arrow()], CONTEXTUAL)
    pieces = learn([part.to_arrow() for part in shuffled.iter_slices(700)], CONTEXTUAL)
    assert whole.manifest["corpus"]["sampled"] < tourist[0].height / 2
    assert whole.tables["heard_pairs"].height <= 100 * counts.BUCKETS
    assert whole.encode() == pieces.encode()


def test_a_learned_file_is_told_from_a_held_out_one(tourist, tourist_model):
    learned, held_out = (learned_share(tourist_model, turns.to_arrow()) for turns in tourist)
    assert (learned, held_out) == (1, pytest.approx(0, abs=0.05))


@pytest.mark.parametrize(
    "pairs",
    [
        [("yes", "yes")],
        [("yes", "")],
        [("yes", "no")],
        [("", "uh"), ("a b", "a b")],
        [("x" * 500 + " y", "y " + "z" * 500)],
        [("a" * 65, "b" * 65)],
        [("[İç ses] evet", "evet"), ("bir iki", "bir iki")],
        [("你好", "你号"), ("😀 ok", "ok")],
    ],
)
@pytest.mark.parametrize("min_callers", [1, 3])
def test_the_smallest_corpora_give_every_channel(learn_pairs, pairs, min_callers):
    model = learn_pairs(pairs, channel=None, min_callers=min_callers, confidence=[0.5] * len(pairs))
    for channel in model.manifest["channels"]:
        sim = mishear.load(model, channel=channel, nbest=3)
        heard = sim.hear_many(["yes", "", "never seen 你"], samples=20)
        assert (heard.num_rows, heard["hypothesis"].null_count) == (60, 0)


def test_a_corpus_without_words_is_refused(learn_pairs):
    with pytest.raises(MishearError, match="no words"):
        learn_pairs([("", "uh")])
    with pytest.raises(MishearError, match="needs a hypothesis"):
        learn([pl.DataFrame({"reference": ["a"]}).to_arrow()], CONTEXTUAL)


def drawn(turns):
    counter = TurnCounter(count_turns)
    parts = counter.partition(counter.merge([count_turns(align_pairs(turns.to_arrow()))]))
    return pl.DataFrame(draw_sample(pl.concat(counter.prune(part) for _, part in parts)))


def test_numbered_rows_give_one_sample_in_any_order_and_equal_turns_their_share(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_BYTES", 30_000)
    rare = ["".join(letters) for letters in product("abcdefghij", repeat=4)]
    turns = pl.DataFrame({"reference": rare + ["yes"] * 8000 + ["no"] * 2000})
    first, second = (drawn(rows.with_row_index("id")) for rows in (turns, turns.reverse()))
    assert first.equals(second) and 1000 < first.height < 1100
    shares = [(first["reference"] == text).mean() for text in ("yes", "no")]
    assert shares == pytest.approx([0.4, 0.1], abs=0.03)


def test_two_long_dialogues_are_both_sampled(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_BYTES", 30_000)
    turns = pl.DataFrame({"dialogue": ["a", "b"] * 20_000, "reference": "yes"})
    shares = drawn(turns.with_row_index("turn"))["dialogue"].value_counts(normalize=True)
    assert shares["proportion"].to_list() == pytest.approx([0.5, 0.5], abs=0.06)


def test_a_learned_file_of_short_turns_is_recognised(learn_pairs):
    pairs = [("stop", "stop"), ("stop", "one"), ("help", "help"), ("two", "two")] * 10
    model, turns = (
        learn_pairs(pairs, "fixed"),
        pl.DataFrame(pairs, ["reference", "hypothesis"], orient="row"),
    )
    assert learned_share(model, turns.reverse().to_arrow()) == 1
    assert learned_share(model, turns[1:].to_arrow()) == 0
