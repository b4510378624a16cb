import random
from collections import Counter

import jiwer
import numpy as np
import pyarrow as pa
import pytest

import mishear
from mishear.corpus.settings import LearnSettings, UserFile
from mishear.learning.fitting import learn

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
WORDS = [f"w{n}".translate(str.maketrans("0123456789", "abcdefghjk")) for n in range(300)]


def sentences(count, words=WORDS, length=10):
    rng = random.Random(0)
    return [" ".join(rng.sample(words, length)) for _ in range(count)]


def logs():
    """Digits lose 1 word in 20. Free speech has 2 substitutions, 1 deletion, 1 insertion in 10."""
    rows = []
    for n, text in enumerate(sentences(200, DIGITS)):
        heard = text if n % 2 else " ".join([text.split()[1], *text.split()[1:]])
        rows.append((text, heard, "digits", 0.9 if n % 2 else 0.6))
    for text in sentences(200):
        w = text.split()
        rows.append((text, " ".join(["x", w[1], "y", *w[3:5], *w[6:], "z"]), "free speech", 0.2))
    names = ["reference", "hypothesis", "task", "confidence"]
    return pa.Table.from_pylist([dict(zip(names, row, strict=True)) for row in rows])


def learned(turns, tasks=None, channel="task"):
    file = UserFile("tasks.toml", tasks.encode()) if tasks is not None else None
    return learn([turns], LearnSettings(channel=channel, tasks=file))


@pytest.fixture(scope="module")
def model():
    return learned(logs())


def measure(heard):
    return jiwer.process_words(heard["reference"].to_pylist(), heard["hypothesis"].to_pylist())


def test_fixed_has_the_logs_rate_and_mix_whatever_the_task():
    sim = mishear.load(learned(logs(), channel="fixed"))
    found = measure(sim.hear_many(sentences(4000), task="digits"))
    assert found.wer == pytest.approx(900 / 4000, rel=0.03)
    # A deletion and an insertion with one word between them can also be read as substitutions.
    edits = np.array([found.substitutions, found.deletions, found.insertions])
    assert edits / edits.sum() == pytest.approx(np.array([5, 2, 2]) / 9, abs=0.04)


@pytest.mark.parametrize(
    ("task", "wer"), [("digits", 0.05), ("free speech", 0.4), ("other", 0.225), (None, 0.225)]
)
def test_each_task_keeps_its_rate(model, task, wer):
    heard = mishear.load(model).hear_many(sentences(5000), task=task)
    assert measure(heard).wer == pytest.approx(wer, rel=0.05)


def test_a_task_keeps_its_words_and_scores(model):
    heard = mishear.load(model).hear_many(sentences(500, DIGITS), task="digits").to_pylist()
    assert {word for turn in heard for word in turn["hypothesis"].split()} == set(DIGITS)
    scores = {(turn["reference"] == turn["hypothesis"], turn["confidence"]) for turn in heard}
    assert scores == {(True, 0.9), (False, 0.6)}


@pytest.mark.parametrize("channel", ["fixed", "task"])
@pytest.mark.parametrize("wer", [0.03, 0.6])
def test_the_dial_lands_within_three_percent(channel, wer):
    sim = mishear.load(learned(logs(), channel=channel), wer=wer)
    heard = sim.hear_many(sentences(10_000), task=["digits", "free speech"] * 5000)
    assert measure(heard).wer == pytest.approx(wer, rel=0.03)


def test_a_rate_of_zero_changes_nothing(model):
    assert measure(mishear.load(model, wer=0).hear_many(sentences(200))).wer == 0


SETTINGS = """
[digits]
wer = 0.3
words = ["one", "two", "three"]
right = [0.5, 0.9, 1]
wrong = [0, 0.4]

["free speech"]
wer = 0.1
"""


def test_settings_need_no_logs():
    sim = mishear.load(learned(pa.table({"reference": sentences(20)}), SETTINGS))
    heard = sim.hear_many(["one"], samples=20_000, task="digits")
    shares = {w: n / 20_000 for w, n in Counter(heard["hypothesis"].to_pylist()).items()}
    assert shares == pytest.approx({"one": 0.7, "two": 0.15, "three": 0.15}, abs=0.01)

    scores, right = np.array(heard["confidence"]), np.array(heard["hypothesis"]) == "one"
    assert np.quantile(scores[right], [0.25, 0.75]) == pytest.approx([0.7, 0.95], abs=0.01)
    assert np.quantile(scores[~right], [0.25, 1]) == pytest.approx([0.1, 0.4], abs=0.01)

    unknown = sim.hear_many(sentences(3000))
    assert measure(unknown).wer == pytest.approx(0.2, rel=0.05)
    assert np.isfinite(unknown["confidence"]).all()


def test_settings_win_over_the_logs_and_default_is_the_fixed_channel():
    settings = "[default]\nwer = 0.5\nright = [0.75]\nwrong = [0.25]"
    heard = mishear.load(learned(logs(), settings, "fixed")).hear_many(sentences(2000, length=3))
    assert measure(heard).wer == pytest.approx(0.5, rel=0.05)
    assert set(heard["confidence"].to_pylist()) == {0.25, 0.75}


def test_sentences_alone_give_errors_but_no_scores():
    sim = mishear.load(learned(pa.table({"reference": ["yes"]}), channel="fixed"), wer=0.5)
    heard = sim.hear_many(["yes", "no", ""], samples=50)
    assert set(heard["hypothesis"].to_pylist()) == {"yes", "no", ""}
    assert heard["confidence"].null_count == 150


def test_task_needs_tasks():
    with pytest.raises(mishear.MishearError, match="needs a task field or --tasks"):
        learned(logs().drop_columns("task"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("", "lists no task"),
        ("[a\n", "not a TOML file.*line 1"),
        ("wer = 0.1", "under a task's heading"),
        ("[a]\nrate = 0.1", "a: unknown setting rate"),
        ("[a]\nwer = 20", "from 0 to 1"),
        ("[a]\nwer = nan", "from 0 to 1"),
        ("[a]\nright = [1]", "both right and wrong"),
        ("[a]\nright = [1, 0.5]\nwrong = [0]", "the lowest first"),
        ("[a]\nright = [900]\nwrong = [0]", "scores from 0 to 1"),
        ("[a]\nwords = ['new york']", "single words"),
    ],
)
def test_bad_settings_name_their_cause(settings, cause):
    with pytest.raises(mishear.MishearError, match=f"^tasks.toml.*{cause}"):
        learned(pa.table({"reference": ["yes"]}), settings)
