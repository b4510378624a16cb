"""The parts of the policy experiments that their results rest on."""

from importlib import import_module
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import pyarrow as pa
import pytest

THAI = "inform(food=thai)"


@pytest.fixture
def benchmark_module(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return import_module


def replay_of(module, rows, odds=1.0):
    """From rows of system act, act and hypothesis. Here a text is its own act."""
    turns = [
        {"system_act": asked, "act": act, "reference": act, "hypothesis": heard}
        | {"nbest": [{"hypothesis": heard, "confidence": 0.4}]}
        for asked, act, heard in rows
    ]
    decoder = SimpleNamespace(decode=lambda texts, system_act, key: texts)
    replay = module("replay").Replay(pa.Table.from_pylist(turns), decoder, 5, odds)

    def hear(dialogue, turn):
        context = {"id": "", "dialogue": dialogue, "turn": turn, "system_act": "request(food)"}
        return replay.hear_act(THAI, **context).nbest[0]["heard_act"]

    return replay, hear


def test_replay_uses_each_recording_once_the_closest_first(benchmark_module):
    rows = [
        ("welcomemsg()", "inform(food=greek)", THAI),
        ("welcomemsg()", THAI, "bye()"),
        ("request(area)", THAI, "null()"),
    ]
    replay, hear = replay_of(benchmark_module, rows)
    heard = [hear("a", turn) for turn in (0, 1, 2, 3, 0)]
    assert heard == ["null()", "bye()", "inform(food=greek)", THAI, "null()"]
    assert [replay.counts[name] for name in ("same act", "same shape", "none")] == [1, 1, 1]


def test_replay_weights_misrecognised_turns_by_the_odds(benchmark_module):
    _, hear = replay_of(benchmark_module, [("request(food)", THAI, h) for h in (THAI, "null()")], 4)
    assert fmean(hear(str(n), 0) != THAI for n in range(2000)) == pytest.approx(0.8, abs=0.03)


def test_the_shop_has_350_distinct_computers_with_seven_attributes(benchmark_module):
    items = benchmark_module("computers").computer_shop().items.values()
    assert len({tuple(item.values()) for item in items}) == 350
    assert {len(item) for item in items} == {7}
    assert all((item["pc_mac"] == "mac") == (item["brand"] == "apple") for item in items)


@pytest.mark.parametrize("channel", ["phonetic", "task"])
def test_keywords_are_heard_within_the_prompts_grammar(benchmark_module, channel):
    asked = []

    def hear(word, *, id, task, grammar=None):
        asked.append((word, task, grammar))
        wrong = "mac" if grammar else "anything"
        return SimpleNamespace(hypothesis=wrong if word == "pc" else word, confidence=0.5)

    simulator = SimpleNamespace(hear=hear, probability=float, channel_name=channel)
    keywords = benchmark_module("computers").Keywords(simulator)

    def heard(system_act, act):
        answer = keywords.hear_act(act, id="", dialogue="", turn=0, system_act=system_act)
        return answer.nbest[0]["heard_act"]

    assert heard("request(pc_mac)", "inform(pc_mac=pc)") == "inform(pc_mac=mac)"
    correction = "negate()|inform(ram_size=64)"
    assert heard("expl-conf(ram_size=128)", correction) == correction
    words, tasks, grammars = zip(*asked, strict=True)
    assert tasks == ("binary", "binary", "free speech")
    if channel == "phonetic":
        assert list(map(len, grammars)) == [2, 2, 43]
    else:
        assert words[-1].isalpha() and not any(grammars)


def test_an_interval_is_students(benchmark_module):
    # The standard error is 0.7071, and t at 97.5% with 4 degrees of freedom is 2.776.
    assert benchmark_module("intervals").interval([1, 2, 3, 4, 5]) == "3.00 ± 1.96"
