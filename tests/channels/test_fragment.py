import random
from collections import Counter
from itertools import product
from math import comb

import jiwer
import pyarrow as pa
import pyarrow.json
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import mishear
from mishear.channels.fragment import counting
from mishear.channels.fragment.counting import count_fragments
from mishear.corpus.aligned import align_pairs
from mishear.corpus.settings import LearnSettings, UserFile
from mishear.learning.fitting import learn
from mishear.simulation import stages
from mishear.simulation.blocks import Run
from mishear.simulation.fragment_stages import (
    confuse_fragments,
    draw_fragments,
    resample_candidates,
)

# The paper's sample entry.
A_BAR = ["all", "art", "a bar", "a bar", "a car", "bar", "bar", "bar", "bar", "car"]
STEPS = draw_fragments, confuse_fragments, resample_candidates


def table(pairs):
    return pa.table({"reference": [p[0] for p in pairs], "hypothesis": [p[1] for p in pairs]})


def counted(pairs):
    rows = count_fragments(align_pairs(table(pairs))).iter_rows()
    return {(said, heard, edits): count for said, heard, edits, count in rows}


def learned(pairs, **settings):
    return learn([table(pairs)], LearnSettings(channel="fragment", min_callers=1, **settings))


def run(sim, texts, samples, steps):
    turns = pa.table({"id": range(len(texts)), "reference": pa.array(texts, pa.string())})
    return stages.run_stages(Run(sim, samples), turns, [stages.number_samples, *steps])


def shares(values):
    return {value: count / len(values) for value, count in Counter(values).items()}


def wer(turns):
    return jiwer.wer(turns["reference"].to_pylist(), turns["hypothesis"].to_pylist())


def noisy_pairs(count, seed):
    """A recogniser that drops, garbles and adds words, on sentences with many rare ones."""
    rng, pairs = random.Random(seed), []
    for _ in range(count):
        ranks = [int(rng.paretovariate(0.4)) for _ in range(rng.randint(1, 8))]
        said = [f"w{rank}".translate(str.maketrans("0123456789", "abcdefghjk")) for rank in ranks]
        heard = [rng.choices([w, "", f"{w}s", f"{w} uh"], [15, 1, 3, 1])[0] for w in said]
        pairs.append((" ".join(said), " ".join(filter(None, heard))))
    return pairs


@pytest.fixture(scope="module")
def model():
    return learned(noisy_pairs(1500, 0))


def test_the_papers_figure_1():
    counts = counted([("I want an expensive hotel please", "one inexpensive hotel please")])
    assert counts["an expensive", "inexpensive", 2] == 1
    assert counts["i want", "one", 2] == 1
    assert counts["hotel please", "hotel please", 0] == 1
    assert counts["expensive", "inexpensive", 1] == 1


def test_insertions_silence_and_bare_sentences():
    assert counted([("a b", "uh a b um"), ("", "oh"), ("", ""), ("c", ""), ("d", None)]) == {
        **{("a", "uh a", 1): 1, ("b", "b um", 1): 1, ("a b", "uh a b um", 2): 1},
        **{("", "oh", 1): 1, ("", "", 0): 1, ("c", "", 1): 1},
    }


short_texts = st.lists(st.sampled_from(["a", "an", "ant", "to"]), max_size=4).map(" ".join)


@given(st.lists(st.tuples(short_texts, short_texts), min_size=1, max_size=4))
def test_every_run_is_counted_and_a_whole_pair_is_a_fragment(pairs):
    counts, frequency = counted(pairs), Counter()
    for (said, _, _), count in counts.items():
        frequency[said] += count
    runs = Counter()
    for said, heard in pairs:
        words = said.split()
        assert (said, heard, Levenshtein.distance(words, heard.split())) in counts
        spans = product(range(len(words) + 1), repeat=2)
        runs.update([" ".join(words[i:j]) for i, j in spans if i < j] or [""])
    assert frequency == runs


def test_fragments_are_drawn_by_phi():
    said = ["a b c"] * 2 + ["a b"] * 4 + ["a"] * 2 + ["b"] * 2
    sim = mishear.load(learned([(text, text) for text in said]))
    cut = run(sim, ["a b c"], 10_000, STEPS[:1])["fragments"].to_pylist()
    ab, abc, bc = 6 / 8, 2 / 6, 2 / 8
    expected = {"a b c": ab * abc, "a b|c": ab * (1 - abc)}
    expected |= {"a|b c": (1 - ab) * bc, "a|b|c": (1 - ab) * (1 - bc)}
    assert shares(["|".join(fragments) for fragments in cut]) == pytest.approx(expected, abs=0.015)


def test_candidates_are_drawn_by_their_counts():
    sim = mishear.load(learned([("a bar", heard) for heard in A_BAR]))
    entries = run(sim, ["a bar"], 2000, STEPS[:2])["candidates"].combine_chunks().flatten()
    drawn = [entry["hypothesis"] for entry in entries.to_pylist() for _ in range(entry["draws"])]
    assert len(drawn) == 20_000
    assert shares(drawn) == pytest.approx(shares(A_BAR), abs=0.01)


def test_published_resampling_follows_the_users_language_model():
    arpa = UserFile("lm", b"\\data\\\nngram 1=2\n\\1-grams:\n-1 BAR\n-2 CAR\n\\end\\\n")
    sim = mishear.load(learned([("bar", "bar"), ("bar", "car")], lm=arpa), as_published=True)
    heard = sim.hear_many(["bar"], samples=20_000)["hypothesis"].to_pylist()
    # Of ten draws, k are "car", and each of those weighs a tenth of a "bar".
    expected = sum(comb(10, k) / 2**10 * k / (k + 10 * (10 - k)) for k in range(11))
    assert shares(heard)["car"] == pytest.approx(expected, abs=0.007)


def test_calibration_gives_unseen_text_the_real_rate(model):
    real = table(noisy_pairs(3000, 1))
    assert wer(mishear.load(model).hear_many(real, samples=5)) == pytest.approx(wer(real), rel=0.1)
    assert wer(mishear.load(model, as_published=True).hear_many(real)) < 0.7 * wer(real)


@pytest.mark.parametrize("target", [0, 0.05, 0.45])
def test_the_dial(model, target):
    heard = mishear.load(model, wer=target).hear_many(table(noisy_pairs(3000, 1)), samples=4)
    assert wer(heard) == pytest.approx(target, rel=0.03)


@pytest.mark.parametrize("nbest", [None, 3])
@pytest.mark.parametrize("rows", [0, 400])
def test_the_stages_give_the_fused_rows(model, nbest, rows):
    texts = ["", "W1, (laughs) “w2”… 好的!", *(said for said, _ in noisy_pairs(400, 2))][:rows]
    sim = mishear.load(model, nbest=nbest)
    assert run(sim, texts, 15, STEPS) == run(sim, texts, 15, [stages.mishear_words])


@pytest.mark.parametrize("origins", [{}, {"origins": "7"}])
def test_a_candidate_of_the_users_own_comes_out_in_the_recognisers_style(model, origins):
    candidates = [{"hypothesis": "wb Quite new", "draws": 1, "edits": 2} | origins]
    turns = pa.table({"id": [1], "reference": ["wb wc"], "candidates": [candidates]})
    [row] = resample_candidates(Run(mishear.load(model, nbest=3)), turns).to_pylist()
    assert row["hypothesis"] == row["nbest"][0]["hypothesis"] == "wb quite new"
    assert len(row["nbest"]) == 3


def test_stages_out_of_order_or_on_another_channel(model):
    with pytest.raises(mishear.MishearError, match="must first be drawn"):
        run(mishear.load(model), ["w1"], 1, STEPS[1:])
    fixed = learn([table([("a", "b")])], LearnSettings(channel="fixed"))
    with pytest.raises(mishear.MishearError, match="belongs to the fragment channel"):
        run(mishear.load(fixed), ["w1"], 1, STEPS)


def test_single_calls_batches_and_lists_agree(model):
    texts = [said for said, _ in noisy_pairs(50, 3)] + ["wb wc " * 400]
    single = mishear.load(model)
    for n, turn in enumerate(mishear.load(model, nbest=4).hear_many(texts).to_pylist()):
        listed = [entry["hypothesis"] for entry in turn["nbest"]]
        assert listed[0] == single.hear(texts[n], id=n).hypothesis
        assert len(set(listed)) == len(listed) <= 4


def test_unknown_words_pass_and_silence_is_misheard():
    sim = mishear.load(learned([("", "uh"), ("yes", "yes " + "sir " * 30)] * 5))
    assert sim.hear("quite new").hypothesis == "quite new"
    assert sim.hear("").hypothesis == "uh"
    assert len(sim.hear("yes " * 2).hypothesis.split()) == 62
    long = sim.hear("yes " * 100).hypothesis.split()
    assert (long.count("yes"), len(long)) == (100, 460)  # It stops at about four for each word.
    with pytest.raises(mishear.MishearError, match="more than 20,000 words"):
        sim.hear("no " * 20_001)


@pytest.mark.parametrize("pairs", [[("a", "b")], [("a", "a")], [("a", ""), ("", "")]])
def test_the_smallest_corpora(pairs):
    assert mishear.load(learned(pairs)).hear("a").hypothesis == pairs[0][1]


def test_a_large_table_loses_its_rarest_long_fragments(monkeypatch):
    monkeypatch.setattr(counting, "MOST_ROWS", 2)
    fragments = learned([("a b", "a b")] * 2 + [("c d", "c d"), ("e f", "e")]).tables["fragments"]
    assert fragments["said"].to_list() == ["a", "a b", "b", "c", "d", "e", "f"]


def test_dstc2_error_rate(corpora):
    logs, check = (
        pyarrow.json.read_json(corpora / "dstc2" / name).select(["reference", "hypothesis"])
        for name in ("learn.jsonl", "check.jsonl")
    )
    sim = mishear.load(learn([logs], LearnSettings(channel="fragment")))
    real, heard = (align_pairs(turns).errors().sum() for turns in (check, sim.hear_many(check)))
    assert heard == pytest.approx(real, rel=0.1)


def test_a_new_word_is_misheard_as_rare_words_were_and_not_as_names_were(learn_pairs):
    ordinary = "lamp", "cloud", "spoon", "river", "chair", "bread"
    pairs = [(word, word) for word in ordinary] + [("yes", "yes")] * 50
    pairs += [(name, "yes") for name in ("zorblat", "quixnar")]
    sim = mishear.load(learn_pairs(pairs, "fragment", min_callers=3), as_published=True)
    candidates = (
        stages.run_stages(
            Run(sim, 500),
            pa.table({"id": [0], "reference": ["window"]}),
            [stages.number_samples, *STEPS[:2]],
        )["candidates"]
        .combine_chunks()
        .flatten()
        .to_pylist()
    )
    wrong = sum(it["draws"] for it in candidates if it["hypothesis"] != "window")
    assert wrong / 5000 == pytest.approx(2 / 8, abs=0.03)
