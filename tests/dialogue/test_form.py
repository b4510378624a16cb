from itertools import compress
from statistics import fmean

import pytest

from mishear.dialogue import Habits, train_policy
from mishear.dialogue.form import FormManager, FormWorld
from mishear.text.acts import format_act

BUYER = Habits(constraints=(2,), requests=(0,), patience=(99,), impossible=0, silence=0)


def test_eq_10_on_a_worked_example(domain):
    call = FormWorld(domain, habits=BUYER).start("")
    call.user.goal.constraints = {"food": "thai", "area": "south"}
    rewards = [call.step(action) for action in ("consQ food", "dbQ", "close")]
    # Three thai restaurants are retrieved, and one of them is also in the south.
    assert call.completion == pytest.approx((1 + 1 + 2) / 3)
    assert rewards == pytest.approx([-1 + 0.5, -1, 5 * 4 / 3])
    assert call.over


def test_doubt_confirmation_and_relaxation(domain, heard):
    manager = FormManager(domain)

    def exchange(action, act, confidence):
        system = manager.speak(action)
        manager.listen(system, heard((act, confidence)))
        return format_act(system)

    exchange("greet", "inform(food=greek,area=south)", 0.2)
    assert exchange("expC area", "affirm()", 0.9) == "expl-conf(area=south)"
    assert manager.doubted == {"food"}
    manager.speak("dbQ")
    assert manager.results == []
    assert list(compress(manager.actions, manager.allowed())) == ["rel"]
    assert exchange("rel", "affirm()", 0.9) == "relax(food=greek)"
    assert manager.form == {"area": "south"} and manager.results is None
    # What was given up is neither asked for nor taken again, so an error is not mended for free.
    assert "consQ food" not in compress(manager.actions, manager.allowed())
    exchange("openQ", "inform(food=thai)", 0.9)
    assert manager.form == {"area": "south"}
    exchange("allC", "negate()", 0.9)
    assert manager.form == {}


def test_the_world_sets_what_confidence_is_high(domain, heard):
    for threshold, doubted in ((0.6, set()), (0.8, {"food"})):
        manager = FormWorld(domain, high_confidence=threshold).start("").manager
        manager.listen(manager.speak("greet"), heard(("inform(food=thai)", 0.7)))
        assert manager.doubted == doubted


def test_the_same_learner_finds_a_strategy_that_completes_the_task(domain):
    world = FormWorld(domain, habits=BUYER)
    policy = train_policy(world, 1500)
    calls = [world.start(f"test-{number}").run(policy) for number in range(200)]
    assert fmean(call.completion for call in calls) > 1.95
    assert (
        fmean(len(call.actions) for call in calls) < 4.2
    )  # Greet, at most one question, query, close.
