import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from mishear.dialogue import Goal, Habits, World, rule_policy, tourist_domain
from mishear.dialogue.environment import DialogueEnv
from mishear.dialogue.form import FormWorld
from mishear.errors import MishearError
from mishear.text.acts import parse_act


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("world", [World, FormWorld])
def test_passes_gymnasiums_checker(world, domain, unreliable):
    env = gymnasium.make("mishear/Dialogue-v0", world=world(domain, unreliable(domain)))
    check_env(env.unwrapped)


@pytest.mark.parametrize("world", [World, FormWorld])
def test_an_agent_may_ignore_the_mask(world, unreliable):
    domain = tourist_domain()
    env = DialogueEnv(world(domain, unreliable(domain)))
    env.action_space.seed(0)
    for seed in range(100):
        env.reset(seed=seed)
        over = False
        while not over:
            observation, _, over, _, info = env.step(env.action_space.sample())
            assert observation in env.observation_space and info["action_mask"].any()


def test_rewards_are_minus_one_a_turn_and_twenty_for_the_venue(domain):
    env, rewards, over = DialogueEnv(World(domain)), [], False
    env.reset(seed=0)
    while not over:
        action = env.actions.index(rule_policy(env.conversation.manager, None))
        _, reward, over, _, info = env.step(action)
        rewards.append(reward)
    assert rewards == [-1] * (len(rewards) - 1) + [19]
    assert info["is_success"] and info["act"] == "thankyou()|bye()"
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_a_chosen_goal_masks_structures_and_a_printed_dialogue(domain, capsys):
    env = DialogueEnv(World(domain, habits=Habits(silence=0)), render_mode="human")
    goal = Goal({"food": "greek"}, ["phone"])
    assert env.reset(options={"goal": goal})[1]["goal"] == goal
    assert env.action_masks().tolist() == [action == "greet" for action in env.actions]
    infos = [env.step(env.actions.index(action))[-1] for action in ("greet", "offer", "answer")]
    assert infos[0]["user_parts"][0].items[0].value == "greek"
    assert infos[1]["system_parts"] == parse_act("offer(name=akti)|inform(food=greek)")
    assert infos[1]["hypotheses"] == [(parse_act("request(phone)"), 1.0)]
    printed = capsys.readouterr().out
    assert printed.startswith("goal    food=greek, phone?\nsystem  welcomemsg()\nuser    inform(")
    assert printed.endswith("success, reward 17\n")
    env.render_mode = "ansi"
    assert env.render() + "\n" == printed


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"aim": 1}, "one option is goal"),
        ({"goal": {"food": "thai"}}, "a goal looks like"),
        ({"goal": Goal({})}, "at least one constraint"),
        ({"goal": Goal({"food": "zulu"})}, "food='zulu' is not a choice"),
        ({"goal": Goal({"food": "thai"}, ["fax"])}, "requests 'fax'"),
        ({"goal": Goal({"food": "thai"}, booking={"day": "monday"})}, "day='monday'"),
    ],
)
def test_a_goal_outside_the_domain_is_refused(domain, options, cause):
    with pytest.raises(MishearError, match=cause):
        DialogueEnv(World(domain)).reset(options=options)
