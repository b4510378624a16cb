import asyncio
import enum
import sys
import threading
import time
from collections import namedtuple
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
import pytest

from mishear.bots.answers import read_answer
from mishear.bots.slots import compare_slots


def test_each_distinct_text_is_asked_once(ask):
    asked = []
    ask(asked.append, ["a", "b", "a", "b", "c"], concurrency=3)
    assert sorted(asked) == ["a", "b", "c"]


def test_as_many_calls_run_at_once_as_were_asked_for(ask):
    together, threads = threading.Barrier(4, timeout=10), set()

    def bot(text):
        threads.add(threading.current_thread())
        together.wait()

    assert not any(answer.error for answer in ask(bot, list("abcdefgh"), concurrency=4))
    assert len(threads) == 4


def test_an_async_bot_keeps_one_loop(ask):
    async def bot(text):
        await asyncio.sleep(0)
        return id(asyncio.get_running_loop())

    answers = ask(lambda text: bot(text), list("abcdef"), concurrency=3)
    assert len({answer.value for answer in answers}) == 1 and answers[0].value


def _plain(fault):
    return lambda text: fault() if text == "bad" else text


def _async(fault):
    async def bot(text):
        return _plain(fault)(text)

    return bot


@pytest.mark.parametrize("kind", [_plain, _async])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda: sys.exit(3), "SystemExit: 3"),
        (lambda: time.sleep(30), "no answer within 0.5 s"),
        (lambda: {"intent": "a", "slots": 7}, "ValueError: slots must be a dict"),
    ],
)
def test_a_fault_fails_only_its_own_text(ask, kind, fault, cause):
    before, bad, after = ask(kind(fault), ["before", "bad", "after"], timeout=0.5)
    assert (before.value, after.value) == ("before", "after")
    assert bad.error.startswith(cause)


def test_an_async_call_that_overruns_is_cancelled(ask):
    cancelled = threading.Event()

    async def bot(text):
        try:
            await asyncio.sleep(30 * (text == "slow"))
        except asyncio.CancelledError:
            cancelled.set()
            raise
        return cancelled.is_set()

    assert ask(bot, ["slow", "next"], timeout=0.5)[1].value is True


def test_a_bot_that_reuses_its_answer_cannot_change_an_earlier_one(ask):
    answer = {"intent": "pay", "slots": {"to": []}}

    def bot(text):
        answer["slots"]["to"][:] = [text]
        return answer

    assert [str(it) for it in ask(bot, ["ann", "dan"])] == ["pay(to=ann)", "pay(to=dan)"]


def test_slots_may_be_the_attributes_of_objects():
    for slots in SimpleNamespace(to="ann", sum=None), [SimpleNamespace(entity="to", value="ann")]:
        assert str(read_answer(SimpleNamespace(intent="pay", slots=slots), "")) == "pay(to=ann)"


class Bare:
    def __init__(self, text):
        self.text = text


@dataclass
class Scored:
    text: str
    took: int = field(default_factory=time.perf_counter_ns, compare=False)


Kind = enum.Enum("Kind", "a b")


@pytest.mark.parametrize(
    "bot",
    [
        lambda text: np.array([text, "z"]),
        lambda text: {"label": np.str_(text), "scores": np.array([np.nan, 1])},
        lambda text: {text, 1},
        lambda text: (piece for piece in text),
        lambda text: Kind[text],
        lambda text: {"a": min, "b": max}[text],
        lambda text: {"intent": text, "took": time.perf_counter_ns()},
        lambda text: {"intent": {"name": text, "confidence": time.perf_counter_ns()}},
        lambda text: namedtuple("Reply", "intent took")(text, time.perf_counter_ns()),
        lambda text: {"action": text, "slots": {}},
        Bare,
        Scored,
    ],
)
def test_answers_of_any_type_are_compared_by_content(bot):
    first, again, other = (read_answer(bot(text), text) for text in "aab")
    assert first.same_intent(again) and not first.same_intent(other)


@pytest.mark.parametrize(
    ("expected", "given", "outcome"),
    [
        ("New York", "new york.", "right"),
        (50, 50.0, "right"),
        ("$50", "fifty dollars", "right"),
        ("seven am", "7:00 a.m.", "right"),
        ("$50", "£50", "wrong_value"),
        (-5, 5, "wrong_value"),
        (1.5, 15, "wrong_value"),
        (15.5, 1550, "wrong_value"),
        ("007", "7", "wrong_value"),
        ("+", "-", "wrong_value"),
        (["ann", "dan"], ["Dan", "Ann"], "right"),
        (0, None, "no_value"),
        ("ann", "", "no_value"),
        (["ann", "dan"], ["dan"], "no_value"),
        ("$15", "$50", "wrong_value"),
        (["ann"], ["ann", "dan"], "wrong_value"),
        (None, "ann", "invented"),
    ],
)
def test_a_wrong_value_is_told_from_no_value(expected, given, outcome):
    slots = (read_answer({"slots": {"x": value}}, "").slots for value in (expected, given))
    assert compare_slots(*slots, "en") == {"x": outcome}
