"""`mishear dialogues`, the environment and the example, over real channels."""

import json
import os
import runpy
from pathlib import Path
from statistics import fmean

import gymnasium
import pyarrow as pa
import pytest
from gymnasium.utils.env_checker import check_env

import mishear
from mishear.cli import dialogues as command
from mishear.cli.main import main
from mishear.dialogue import World, simulate_dialogues, tourist_domain, train_policy
from mishear.dialogue.conversation import step_all
from mishear.dialogue.environment import DialogueEnv
from mishear.formats import read_turns
from mishear.transforms import dialogues as transforms


@pytest.fixture(scope="module")
def model(tourist_folder):
    return tourist_folder


@pytest.fixture
def run(model, tmp_path):
    def run(*options):
        output = tmp_path / "turns.jsonl"
        assert main(["dialogues", model, "-o", str(output), *map(str, options)]) == 0
        return [json.loads(line) for line in output.read_text().splitlines()]

    return run


def test_the_command_writes_a_corpus_equal_to_the_functions(model, run, tmp_path, monkeypatch):
    monkeypatch.setattr(transforms, "DIALOGUES_IN_BATCH", 7)
    rows = run("-n", 30, "--seed", 3)
    simulator, domain = mishear.load(model, seed=3, nbest=5), tourist_domain()
    parts = [simulate_dialogues(simulator, domain, n, seed=3) for n in (range(11), range(11, 30))]
    assert rows == pa.concat_tables(parts).to_pylist()
    assert len({row["dialogue"] for row in rows}) == 30
    assert 0.05 < fmean(row["reference"] != row["hypothesis"] for row in rows) < 0.95
    assert read_turns(tmp_path / "turns.jsonl").num_rows == len(rows)


def test_other_processes_give_the_same_dialogues(run, tmp_path, monkeypatch):
    (tmp_path / "noting.py").write_text(
        "import os\nfrom mishear.dialogue import rule_policy\n"
        "def policy(manager, random):\n"
        f"    open(f'{tmp_path}/{{os.getpid()}}.pid', 'w').close()\n"
        "    return rule_policy(manager, random)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(command, "DIALOGUES_A_PROCESS", 5)
    monkeypatch.setattr(transforms, "DIALOGUES_IN_BATCH", 5)
    rows = run("-n", 10, "--policy", "noting:policy", "--direct_num_workers", 2)
    talkers = {int(path.stem) for path in tmp_path.glob("*.pid")}
    assert len(talkers) == 2 and os.getpid() in talkers
    assert rows == run("-n", 10, "--direct_num_workers", 1)


@pytest.mark.parametrize("settings", [{}, {"nbest": 4, "wer": 0.4}])
def test_dialogues_side_by_side_are_those_that_run_alone(model, settings):
    world = World(tourist_domain(), mishear.load(model, **settings))
    alone, together = ([world.start(str(number)) for number in range(220)] for _ in range(2))
    for action in ("greet", "request", "offer"):
        assert step_all(together, [action] * 220) == [call.step(action) for call in alone]
    assert [call.turns for call in together] == [call.turns for call in alone]


def test_a_dialogue_is_the_same_in_any_company(model):
    simulator, domain = mishear.load(model, nbest=3), tourist_domain()
    crowd = simulate_dialogues(simulator, domain, iter(range(1100)))
    first, last = (simulate_dialogues(simulator, domain, [n]) for n in (0, 1099))
    assert crowd[: len(first)] == first and crowd[-len(last) :] == last
    assert simulate_dialogues(simulator, domain, []).schema == crowd.schema


def test_more_errors_mean_fewer_successes(model):
    def successes(wer):
        simulator = mishear.load(model, nbest=3, wer=wer)
        turns = simulate_dialogues(simulator, tourist_domain(), range(150)).to_pylist()
        return sum(turn["success"] for turn in turns if turn["turn"] == 0)

    assert successes(0.6) + 10 < successes(0.0)


def test_own_domain_habits_and_policy(run, tmp_path, monkeypatch):
    (tmp_path / "o.json").write_text('{"area": ["north"], "phone": []}')
    (tmp_path / "v.csv").write_text("name,area,phone\nthe inn,north,1\n")
    (tmp_path / "pushy.py").write_text("def policy(manager, random):\n    return 'offer'\n")
    monkeypatch.syspath_prepend(tmp_path)
    rows = run(
        *("-n", 3, "--ontology", tmp_path / "o.json", "--venues", tmp_path / "v.csv"),
        *("--policy", "pushy:policy", "--habit", "requests=0", "--habit", "silence=0"),
        *("--habit", "alternative=0"),
    )
    assert [(row["system_act"], row["act"], row["success"]) for row in rows] == [
        ('offer(name="the inn")', "thankyou()|bye()", True)
    ] * 3


def test_a_saved_policy(model, run, tmp_path):
    domain = tourist_domain()
    policy = train_policy(World(domain), 100)
    policy.write(tmp_path / "policy.json")
    expected = simulate_dialogues(mishear.load(model, nbest=5), domain, range(5), policy=policy)
    assert run("-n", 5, "--policy", tmp_path / "policy.json") == expected.to_pylist()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--venues", "v.csv"], "--venues needs --ontology"),
        (["--habit", "mood=1"], "'mood' is not a habit"),
        (["--habit", "silence=lots"], "silence must be a chance"),
        (["--policy", "best"], "--policy is rules"),
        (["--policy", "nowhere:policy"], "cannot be imported"),
        (["--decoder", "none"], "dialogues need a decoder"),
    ],
)
def test_bad_options_get_one_line_and_no_output(model, tmp_path, capsys, options, cause):
    assert main(["dialogues", model, "-o", str(tmp_path / "turns.jsonl"), *options]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line and not list(tmp_path.iterdir())


def test_a_model_of_another_domain_is_refused(model, tmp_path, capsys):
    (tmp_path / "o.json").write_text('{"area": ["north"], "airline": ["qantas", "lot"]}')
    options = "--ontology", str(tmp_path / "o.json"), "-o", str(tmp_path / "turns.jsonl")
    assert main(["dialogues", model, *options]) == 1
    assert "another domain: it does not know most values of airline" in capsys.readouterr().err


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vectorised_environments_have_their_own_noise(model, mode):
    world, goal = World(tourist_domain(), mishear.load(model)), {"constraints": {"type": "bar"}}
    envs = gymnasium.make_vec("mishear/Dialogue-v0", 2, mode, world=world)

    def heard(seed):
        envs.reset(seed=seed, options={"goal": goal})
        return [list(envs.step([0, 0])[-1]["hypotheses"]) for _ in range(3)]

    seeded, again, unseeded = heard(0), heard(0), heard(None)
    envs.close()
    assert seeded == again != unseeded
    assert any(first != second for first, second in seeded)


def test_the_environment_over_a_learned_channel_passes_the_checker(model):
    env = DialogueEnv(World(tourist_domain(), mishear.load(model, nbest=5)))
    check_env(env, skip_render_check=True)


def test_the_example_learns(model):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "train_policy.py"))
    rewards = example["train"](model, 1000)
    assert fmean(rewards[-300:]) > fmean(rewards[:100]) + 1
