from collections import Counter
from random import Random

import pytest

from mishear.dialogue import Habits, tourist_domain
from mishear.dialogue.goal import Goal, draw_goal
from mishear.dialogue.user import User
from mishear.errors import MishearError
from mishear.text.acts import Item, format_act, parse_act

THAI, NO_THAI = "inform(food=thai)", "negate()|inform(food=thai)"
TERSE = {"volunteers": 0, "joins": 0, "silence": 0, "patience": (9,)}


def replies(domain, goal, prompts, **habits):
    user = User(domain, goal, Habits(**TERSE | habits), Random(0))
    return [format_act(user.respond(parse_act(prompt))) for prompt in prompts], user


def test_states_constraints_then_makes_requests_then_leaves(domain):
    said, user = replies(
        domain,
        Goal({"area": "south", "food": "thai"}, ["addr", "phone"]),
        [
            "welcomemsg()",
            "reqmore()",
            "offer(name=dara)",
            "offer(name=dara)|inform(phone=4)",
            'offer(name=dara)|inform(addr="d road")',
        ],
    )
    assert said == [
        "inform(food=thai)",
        "inform(area=south)",
        "request(phone)",
        "request(addr)",
        "thankyou()|bye()",
    ]
    assert user.gone and user.venue == "dara" and user.patience == 9


@pytest.mark.parametrize(
    ("prompt", "volunteers", "reply"),
    [
        ("request(food)", 0, "inform(food=thai)"),
        ("request(area)", 0, "inform(this=dontcare)"),
        ("expl-conf(food=thai)", 0, "affirm()"),
        ("request(area)|impl-conf(food=thai)", 0, "inform(this=dontcare)"),
        ("offer(name=akti)", 0, "inform(food=thai)"),
        ("offer(name=unheard-of)", 0, "inform(food=thai)"),
        ("canthelp(food=thai,area=south)", 0, "inform(area=dontcare)"),
        ("canthelp(food=welsh)", 1, "reqalts()|inform(food=thai)"),
        ("repeat()", 0, "inform(food=thai)"),
    ],
)
def test_answers_and_corrects(domain, prompt, volunteers, reply):
    said, _ = replies(
        domain, Goal({"food": "thai"}), ["welcomemsg()", prompt], volunteers=volunteers
    )
    assert said[1] == reply


@pytest.mark.parametrize(
    ("prompt", "shares"),
    [
        ("expl-conf(food=greek)", {"negate()": 0.55, NO_THAI: 0.225, THAI: 0.225}),
        (
            "request(area)|impl-conf(food=greek)",
            {"inform(this=dontcare)": 0.3, NO_THAI: 0.35, THAI: 0.35},
        ),
    ],
)
def test_a_wrong_value_is_refused_in_each_of_the_ways(domain, prompt, shares):
    habits, random = Habits(**TERSE), Random(0)
    users = (User(domain, Goal({"food": "thai"}), habits, random) for _ in range(2000))
    said = Counter(format_act(user.respond(parse_act(prompt))) for user in users)
    assert {act: count / 2000 for act, count in said.items()} == pytest.approx(shares, abs=0.03)


@pytest.mark.parametrize(
    ("answers", "satisfied"),
    [
        (["offer(name=baan)"], False),
        (["offer(name=baan)|inform(phone=2)"], True),
        (["offer(name=baan)|inform(phone=3)"], False),
        (["offer(name=baan)|inform(phone=2)", "offer(name=chai)"], False),
    ],
)
def test_success_needs_the_right_answers_about_the_last_offer(domain, answers, satisfied):
    assert replies(domain, Goal({"food": "thai"}, ["phone"]), answers)[1].satisfied == satisfied


def test_a_booking_comes_last_and_must_be_right(bookable):
    prompts = ["offer(name=baan)", "offer(name=baan)|inform(phone=2)", "book(name=baan,day=monday)"]
    for last, satisfied in (("baan", True), ("chai", False)):
        goal = Goal({"food": "thai"}, ["phone"], booking={"day": "friday"})
        said, user = replies(bookable, goal, [*prompts, f"book(name={last},day=friday)"], says_no=1)
        assert said[:3] == ["request(phone)", "inform(day=friday)", "negate()|inform(day=friday)"]
        assert user.satisfied == user.gone == satisfied


def test_relaxes_only_when_told_that_the_true_goal_is_impossible(domain):
    goal = Goal({"food": "welsh"}, relaxation=Item("food", "greek"))
    prompts = ["welcomemsg()", "canthelp(food=irish)", "canthelp(food=welsh)", "offer(name=akti)"]
    said, _ = replies(domain, goal, prompts)
    assert said[1:] == ["inform(food=welsh)", "inform(food=greek)", "thankyou()|bye()"]


@pytest.mark.parametrize("last", ["offer(name=chai)", "offer(name=baan)|nomore()"])
def test_asks_for_an_alternative_until_there_is_one_or_none(domain, last):
    goal = Goal({"food": "thai"}, wants_alternative=True)
    said, _ = replies(domain, goal, ["offer(name=baan)", "offer(name=baan)", last])
    assert said == ["reqalts()", "reqalts()", "thankyou()|bye()"]


def test_hangs_up_when_patience_runs_out(domain):
    said, user = replies(domain, Goal({"food": "thai"}), ["request(food)"] * 4, patience=(2,))
    assert said == ["inform(food=thai)"] * 3 + ["bye()"]
    assert user.gone and user.venue is None


def test_a_wrong_offer_withdraws_a_right_one(domain):
    _, user = replies(
        domain, Goal({"food": "thai"}, ["phone"]), ["offer(name=baan)", "offer(name=akti)"]
    )
    assert user.venue is None and user.patience == 8


def test_goals_follow_the_habits_and_can_be_met():
    domain, random = tourist_domain(), Random(0)
    habits = Habits(constraints=(3, 3, 3, 4), impossible=0.3)
    goals = [draw_goal(domain, habits, random) for _ in range(2000)]
    sizes = Counter(len(goal.constraints) for goal in goals)
    assert sizes[4] / 2000 == pytest.approx(0.25, abs=0.03)
    assert sum(bool(goal.relaxation) for goal in goals) / 2000 == pytest.approx(0.3, abs=0.03)
    for goal in goals:
        assert bool(domain.matching(goal.constraints)) == (goal.relaxation is None)
        relaxed = goal.constraints | dict([goal.relaxation] if goal.relaxation else [])
        assert domain.matching({s: v for s, v in relaxed.items() if v != "dontcare"})


@pytest.mark.parametrize(
    "habits", [{"silence": 1.5}, {"patience": ()}, {"constraints": (0,)}, {"requests": 2}]
)
def test_impossible_habits_are_refused(habits):
    with pytest.raises(MishearError, match=next(iter(habits))):
        Habits(**habits)
