import jiwer
import polars as pl
import pytest

import mishear
from mishear.corpus import counts, sample
from mishear.corpus.settings import LearnSettings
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
    assert whole.tables["word_pairs"].height <= 100 * counts.BUCKETS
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
        [("你好", "你号"), ("😀 ok", "ok")],
    ],
)
def test_the_smallest_corpora_give_every_channel(learn_pairs, pairs):
    model = learn_pairs(pairs, channel=None, min_callers=3, confidence=[0.5] * len(pairs))
    for channel in model.manifest["channels"]:
        sim = mishear.load(model, channel=channel, nbest=3)
        heard = sim.hear_many(["yes", "", "never seen 你"], samples=20)
        assert (heard.num_rows, heard["hypothesis"].null_count) == (60, 0)


def test_a_corpus_without_words_is_refused(learn_pairs):
    with pytest.raises(MishearError, match="no words"):
        learn_pairs([("", "uh")])
    with pytest.raises(MishearError, match="needs a hypothesis"):
        learn([pl.DataFrame({"reference": ["a"]}).to_arrow()], CONTEXTUAL)
