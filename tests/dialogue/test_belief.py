import pytest
from hypothesis import given
from hypothesis import strategies as st

from mishear.dialogue import tourist_domain
from mishear.dialogue.belief import Belief
from mishear.dialogue.hearing import weigh
from mishear.text.acts import parse_act

HELLO = parse_act("welcomemsg()")
TOWN = tourist_domain()


def test_a_worked_example(domain, heard):
    belief = Belief(domain)
    belief.update(HELLO, heard(("inform(food=greek)", 0.5), ("inform(food=thai)", 0.3)))
    assert belief.values["food"] == pytest.approx({"greek": 0.5, "thai": 0.3})
    belief.update(parse_act("expl-conf(food=greek)"), heard(("negate()", 0.8)))
    assert belief.values["food"] == pytest.approx({"greek": 0.1, "thai": 0.3})
    belief.update(parse_act("expl-conf(food=thai)"), heard(("affirm()", 0.5)))
    assert belief.values["food"] == pytest.approx({"greek": 0.05, "thai": 0.65})


def test_a_value_that_keeps_coming_second_overtakes(domain, heard):
    belief = Belief(domain)
    for first in ("greek", "welsh"):
        belief.update(HELLO, heard((f"inform(food={first})", 0.4), ("inform(food=thai)", 0.35)))
    assert belief.best()["food"] == ("thai", pytest.approx(0.35 + 0.25 * 0.35))


def test_any_refers_to_the_slot_that_was_asked(domain, heard):
    belief = Belief(domain)
    belief.update(HELLO, heard(("inform(this=dontcare,colour=red)", 0.9)))
    assert belief.values == {}
    belief.update(parse_act("request(area)"), heard(("inform(this=dontcare)", 0.9)))
    assert belief.values == {"area": {"dontcare": 0.9}}


@pytest.mark.parametrize(
    ("answer", "greek"),
    [("inform(area=north)", 0.4 + 0.6 * 0.5), ("negate()", 0.2 * 0.5), ("null()", 0.5)],
)
def test_an_implicit_confirmation_is_passed_or_refused(domain, heard, answer, greek):
    belief = Belief(domain)
    belief.update(HELLO, heard(("inform(food=greek)", 0.5)))
    belief.update(parse_act("request(area)|impl-conf(food=greek)"), heard((answer, 0.8)))
    assert belief.values["food"] == pytest.approx({"greek": greek})


def test_requests_add_up_over_the_list_and_last_one_turn(domain, heard):
    belief = Belief(domain)
    belief.update(HELLO, heard(("request(phone)", 0.5), ("request(addr,phone)", 0.25)))
    assert belief.requests == {"phone": 0.75, "addr": 0.25}
    belief.update(HELLO, heard(("null()", 1.0)))
    assert belief.requests == {} and belief.understood == 0


ACTS = st.sampled_from(
    [
        *("inform(food=thai)", "inform(food=thai,food=greek)", "inform(this=dontcare)"),
        *("affirm()", "affirm()|inform(food=greek)", "negate()", "deny(food=thai)", "PlayMusic"),
        *("inform(food)", "request(food,food)", "reqalts()"),
    ]
)
LISTS = st.lists(st.tuples(ACTS, st.floats(0, 1)), min_size=1)
PROMPTS = st.sampled_from(
    ["welcomemsg()", "request(food)", "expl-conf(food=thai)", "request(area)|impl-conf(food=thai)"]
)


@given(st.lists(st.tuples(PROMPTS, LISTS), max_size=6))
def test_each_slot_stays_a_distribution(turns):
    belief = Belief(TOWN)
    for prompt, nbest in turns:
        belief.update(parse_act(prompt), weigh(*zip(*nbest, strict=True), float))
        for chances in belief.values.values():
            assert min(chances.values()) >= 0 and sum(chances.values()) <= 1 + 1e-9


def test_a_list_without_scores_is_weighted_by_rank():
    weighed = weigh(["affirm()", "negate()"], [None, None], float)
    assert [chance for _, chance in weighed] == pytest.approx([0.8, 0.2])
