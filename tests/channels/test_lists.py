from collections import Counter

import polars as pl
import pytest
from rapidfuzz.distance import Levenshtein

import mishear
from mishear.corpus.settings import LearnSettings
from mishear.learning.fitting import learn
from mishear.text.tokens import tokenise, words


def learned(*logs, channel="fragment", min_callers=1, base=None):
    """From (times, reference, "top | second | ...")."""
    rows = [
        {"reference": said, "hypothesis": entries[0]}
        | {"nbest": [{"hypothesis": entry, "confidence": 0.1} for entry in entries]}
        for times, said, listed in logs
        for entries in [listed.split(" | ")] * times
    ]
    settings = LearnSettings(channel=channel, min_callers=min_callers, base=base)
    return learn([pl.DataFrame(rows).with_row_index("id").to_arrow()], settings)


def lists(model, text, nbest=3, samples=1000, **settings):
    heard = mishear.load(model, nbest=nbest, **settings).hear_many([text], samples=samples)
    return [[entry["hypothesis"] for entry in entries] for entries in heard["nbest"].to_pylist()]


def shares(values):
    values = list(values)
    return Counter({value: count / len(values) for value, count in Counter(values).items()})


WORDS = (1, "car far the", "car far the")


def test_edits_come_at_their_logged_rank_and_rate():
    model = learned(
        (150, "a bar", "a bar | a car | bar"), (50, "a bar", "a bar | the bar | bar"), WORDS
    )
    second, third = map(shares, list(zip(*lists(model, "a bar"), strict=True))[1:])
    assert (second["a car"], second["the bar"]) == pytest.approx((0.75, 0.25), abs=0.05)
    assert third["bar"] > 0.9


def test_an_edit_depends_on_its_neighbours_and_backs_off_to_its_word():
    model = learned((99, "a bar", "a bar | a car"), (99, "too bar", "too bar | too far"), WORDS)
    assert shares(second for _, second in lists(model, "a bar", 2))["a car"] > 0.9
    elsewhere = shares(second for _, second in lists(model, "my bar", 2))
    assert (elsewhere["my car"], elsewhere["my far"]) == pytest.approx((0.5, 0.5), abs=0.07)


def test_later_entries_combine_earlier_changes_and_repeat_only_if_logged_ones_do():
    listed = "a bar | a car | the bar | the car | a bar"
    drawn = shares(
        " | ".join(found) for found in lists(learned((200, "a bar", listed), WORDS), "a bar", 5)
    )
    assert drawn[listed] > 0.7
    distinct = learned((200, "a bar", "a bar | a car | the bar"), WORDS)
    assert all(len(set(found)) == len(found) for found in lists(distinct, "a bar", 5))


@pytest.mark.parametrize("rivals", [True, False])
def test_entries_compete_for_one_word_as_logged_ones_do(rivals):
    first, second = ("a car", "a far"), ("the bar", "far bar")
    pairs = [first, second] if rivals else zip(first, second, strict=True)
    logs = [(50, "a bar", f"a bar | {x} | {y}") for pair in pairs for x, y in (pair, pair[::-1])]
    drawn = lists(learned(*logs, WORDS), "a bar")
    assert shares((x in first) == (y in first) for _, x, y in drawn)[rivals] > 0.85


def test_a_lower_entry_keeps_a_filler_that_the_top_one_never_had():
    logs = (50, "uh yes", "yes | yeah"), (50, "uh yes", "uh yes | yeah"), (99, "no", "no | uh no")
    assert shares(second for _, second in lists(learned(*logs), "no", 2))["uh no"] > 0.9


def test_an_entry_may_be_the_top_one_written_the_other_way():
    logs = (60, "good bye", "goodbye | good bye"), (40, "good bye", "good bye | goodbye")
    drawn = shares(map(frozenset, lists(learned(*logs), "good bye", 2)))
    assert drawn[frozenset(["goodbye", "good bye"])] > 0.9


def test_each_word_is_rescued_as_often_as_in_the_logs():
    model = learned(
        *[(40, "thai", "tie | thai"), (160, "thai", "tie | try")],
        *[(160, "greek", "creek | greek"), (40, "greek", "creek | try")],
        (1, "try", "try thai greek"),
    )
    for said, rate in {"thai": 0.2, "greek": 0.8}.items():
        rescued = [second == said for top, second in lists(model, said, 2) if top != said]
        assert shares(rescued)[True] == pytest.approx(rate, abs=0.05)


@pytest.mark.parametrize("channel", ["fragment", "phonetic", "fixed"])
def test_a_word_that_the_recogniser_never_writes_is_not_offered(channel):
    logs = (30, "a mumble", "a bar"), (9, "a mumble", "a car"), (30, "a humble car", "a humble car")
    model = learned(*logs, channel=channel)
    drawn = lists(model, "a mumble", 6) + lists(model, "a humble car", 6)
    others = [entry for top, *rest in drawn if "mumble" not in top for entry in rest]
    assert others
    assert not any("mumble" in entry for entry in others)


@pytest.mark.parametrize(("rare", "offered"), [("{} x", True), ("x x", False)])
def test_an_unseen_word_is_offered_only_by_a_recogniser_that_writes_rare_ones(rare, offered):
    once = [(1, f"{word} x", rare.format(word)) for word in ("ant", "bee", "cow", "doe")]
    drawn = lists(learned(*once, (4, "x", "y"), channel="fixed"), "zebra", 6)
    assert any("zebra" in rest for top, *rest in drawn if "zebra" not in top) == offered


def test_general_english_is_not_offered_by_a_recogniser_with_a_closed_vocabulary():
    logs = (30, "a bar", "a bar | a car"), (9, "the cheap bar", "the sheep bar | the bar")
    drawn = lists(learned(*logs, channel="contextual"), "the cheap car", 8, 200)
    added = {
        word for top, *rest in drawn for word in set(" ".join(rest).split()) - set(top.split())
    }
    assert added
    assert added <= {"a", "bar", "car", "the", "sheep"}


def test_one_callers_words_are_neither_stored_nor_offered():
    logs = (
        (9, "call me", "call me | call be"),
        (3, "be", "be"),
        (1, "call zorblat", "call zorblat | call giraffe"),
    )
    model = learned(*logs, (1, "giraffe", "giraffe"), min_callers=3)
    stored = {
        value
        for name in ("list_edits", "list_rescues")
        for value in model.tables[name].to_numpy().astype(float).flat
    }
    name, common = map(float, tokenise(["zorblat be"]).ids)
    assert name not in stored
    assert common in stored
    assert "giraffe" not in str(lists(model, "call zorblat", 5) + lists(model, "call me", 5))


def test_a_base_models_lists_are_added_to():
    base = learned((100, "a bar", "a bar | a car"), WORDS)
    model = learned((100, "a bar", "a bar | the bar"), WORDS, base=base)
    second = shares(second for _, second in lists(model, "a bar", 2))
    assert (second["a car"], second["the bar"]) == pytest.approx((0.5, 0.5), abs=0.06)


@pytest.mark.parametrize("channel", ["contextual", "fragment"])
def test_lists_reach_as_much_of_the_truth_as_real_ones(tourist_model, tourist, channel):
    def reach(turns):
        errors = [
            [Levenshtein.distance(words(said), words(entry["hypothesis"])) for entry in entries]
            for said, entries in pl.DataFrame(turns).select("reference", "nbest").iter_rows()
        ]
        left = sum(map(min, errors)) / sum(found[0] for found in errors)
        return left, shares(min(found) == 0 for found in errors if found[0])[True]

    heard = mishear.load(tourist_model, channel=channel, nbest=10).hear_many(tourist[1])
    assert reach(heard) == pytest.approx(reach(tourist[1]), abs=0.08)
