from collections import Counter
from random import Random
from statistics import fmean

import numpy as np
import pytest

from mishear.dialogue import (
    BeliefManager,
    Habits,
    LearnedPolicy,
    World,
    rule_policy,
    tourist_domain,
    train_policy,
)
from mishear.errors import MishearError
from mishear.text.acts import format_act


def play(world, policy, count=300):
    return [world.start(f"test-{number}").run(policy) for number in range(count)]


def test_rules_always_succeed_without_noise_and_earn_the_papers_reward():
    domain = tourist_domain()
    for call in play(World(domain), rule_policy):
        assert call.user.goal.constraints.items() <= domain.items[call.manager.venue].items()
        assert call.success and call.reward == 20 - len(call.turns)


def test_rules_book_where_the_domain_has_booking(bookable):
    for call in play(World(bookable), rule_policy, 50):
        booked = next(t.system_act[0] for t in call.turns if t.system_act[0].type == "book")
        assert call.success and dict(booked.items)["day"] == call.user.goal.booking["day"]


def test_implicit_confirmation_asks_the_next_question(domain, heard):
    manager = BeliefManager(domain)
    manager.listen(manager.speak("greet"), heard(("inform(food=thai)", 0.4)))
    assert manager.allowed()[manager.actions.index("implicit")]
    assert format_act(manager.speak("implicit")) == "request(area)|impl-conf(food=thai)"


def test_a_policy_saved_with_seven_actions_still_plays(domain, tmp_path):
    LearnedPolicy(np.zeros((7, 21))).write(tmp_path / "policy.json")
    policy = LearnedPolicy.read(tmp_path / "policy.json", BeliefManager(domain))
    calls = play(World(domain), policy, 50)
    said = {part.type for call in calls for turn in call.turns for part in turn.system_act}
    assert any(call.success for call in calls) and "impl-conf" not in said


def test_rules_confirm_a_doubtful_value_then_offer_then_answer(domain, heard):
    manager, said = BeliefManager(domain), []
    for act, chance in [
        ("inform(food=thai)", 0.2),
        ("affirm()", 0.9),
        ("reqalts()", 0.9),
        ("request(phone)", 0.9),
        ("inform(food=welsh)", 0.9),
        ("bye()", 0.9),
    ]:
        system = manager.speak(rule_policy(manager, Random(0)))
        manager.listen(system, heard((act, chance)))
        said.append(format_act(system))
    assert said == [
        "welcomemsg()",
        "expl-conf(food=thai)",
        "offer(name=baan)|inform(food=thai)",
        "offer(name=chai)|inform(food=thai)",
        "offer(name=chai)|inform(phone=3)",
        "canthelp(food=welsh)",
    ]


def test_learning_beats_chance_and_the_rules(unreliable):
    domain = tourist_domain()
    world = World(domain, unreliable(domain))
    policies = train_policy(world, 0), rule_policy, train_policy(world, 2000)
    chance, rules, learned = (fmean(c.reward for c in play(world, p, 500)) for p in policies)
    assert learned > rules and learned > chance + 3


def test_a_learned_policy_samples_its_softmax_over_allowed_actions(domain):
    manager = BeliefManager(domain)
    manager.speak("greet")
    weights = np.zeros((7, len(manager.features())))
    weights[:, 0] = np.log([9, 3, 9, 9, 9, 9, 1])
    policy, random = LearnedPolicy(weights), Random(0)
    chosen = Counter(policy(manager, random) for _ in range(2000))
    assert set(chosen) == {"request", "repeat"}
    assert chosen["request"] / 2000 == pytest.approx(0.75, abs=0.03)


def test_training_is_repeatable_and_survives_a_file(domain, tmp_path):
    world, path = World(domain), tmp_path / "policy.json"
    train_policy(world, 80).write(path)
    read = LearnedPolicy.read(path, BeliefManager(domain))
    assert read.weights.any() and (read.weights == train_policy(world, 80).weights).all()


@pytest.mark.parametrize("content", ["", "[]", '{"weights": [[1, 2]]}', '{"weights": "x"}'])
def test_other_files_are_refused(domain, tmp_path, content):
    (tmp_path / "policy.json").write_text(content)
    with pytest.raises(MishearError, match=r"policy\.json"):
        LearnedPolicy.read(tmp_path / "policy.json", BeliefManager(domain))


def test_an_unknown_action_lists_the_known_ones(domain):
    with pytest.raises(MishearError, match="greet, request"):
        World(domain).start("").run(lambda manager, random: "dance")


def test_a_call_that_goes_nowhere_is_cut_off(domain):
    call = World(domain, habits=Habits(silence=1)).start("").run(rule_policy)
    assert (len(call.turns), call.reward, call.success) == (30, -30, False)
