import pyarrow as pa
import pytest

from mishear.cli.main import main
from mishear.corpus.settings import LearnSettings
from mishear.learning.fitting import learn

LOGS = [
    *[("a cheap bar", "a cheap bar", "inform(price=cheap)", 0.9)] * 6,
    *[("a cheap bar", "a jeep bar", "inform(price=cheap)", 0.3)] * 2,
    *[("a pub", "pub", "FindPub", 0.5)] * 2,
]


def write_model(folder, turns, channel):
    learn([turns], LearnSettings(channel=channel, min_callers=1)).write(folder)
    return str(folder)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    turns = pa.table(
        list(zip(*LOGS, strict=True)), ["reference", "hypothesis", "act", "confidence"]
    )
    return write_model(tmp_path_factory.mktemp("models") / "fragment", turns, "fragment")


@pytest.fixture
def run(capsys):
    def lines(*arguments):
        assert main(arguments) == 0
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    return lines


def test_try_marks_the_differences(run, model):
    said, *heard, _, legend = run("try", model, "a", "cheap bar", "--samples", "60")
    assert said == "said a cheap bar"
    assert len(heard) == 60
    assert "*misheard*" in legend
    assert "heard a cheap bar 0.90 inform(price=cheap)" in heard
    assert any(line.startswith("heard a *jeep* bar") for line in heard)


def test_try_is_repeatable_and_takes_a_seed(run, model):
    command = "try", model, "a cheap bar", "--samples", "30"
    assert run(*command) == run(*command) != run(*command, "--seed", "1")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["inform(price=cheap)"], "a cheap bar"),
        (["FindPub"], "a pub"),
        (["FindPub", "--from", "text"], "FindPub"),
        (["price(s) [bold]please"], "price(s) [bold]please"),
    ],
)
def test_try_tells_acts_from_text(run, model, arguments, said):
    assert run("try", model, *arguments)[0] == f"said {said}"


def test_try_lists_alternatives(run, model):
    lines = run("try", model, "a cheap bar", "--nbest", "2")
    assert any(line.startswith("or a ") for line in lines)


def test_try_explains_a_malformed_act(model, capsys):
    assert main(["try", model, "inform(price="]) == 1
    assert "inform(price=" in capsys.readouterr().err


def test_inspect_summarises(run, model):
    lines = run("inspect", model)
    assert "10 turns" in lines[0]
    assert lines[-4:-1] == ["Commonest confusions", "2 20% a -> (nothing)", "2 25% cheap -> jeep"]


def test_inspect_lists_a_merge_once(run, tmp_path):
    turns = pa.table(
        {"reference": ["an expensive"] * 2, "hypothesis": ["inexpensive", "an expensive"]}
    )
    lines = run("inspect", write_model(tmp_path / "model", turns, "fragment"))
    assert lines[-3:-1] == ["Commonest confusions", "1 50% an expensive -> inexpensive"]


def test_inspect_shows_confusions_and_phi(run, model):
    lines = run("inspect", model, "A", "cheap")
    assert lines[1:3] == ["6 75.0% a cheap", "2 25.0% a *jeep*"]
    assert lines[5:7] == ["0.800 a + cheap", "1.000 a cheap + bar"]
    assert "through the fragment channel" in lines[8]


def test_inspect_words_that_the_logs_lack(run, model):
    lines = run("inspect", model, "quite new")
    assert lines[0] == 'The model holds no fragment "quite new"'
    assert "100.0% quite new" in lines


def test_a_model_without_fragments_scores_or_acts(run, tmp_path):
    turns = pa.table({"reference": ["one two"], "hypothesis": ["one"], "task": ["digits"]})
    model = write_model(tmp_path / "model", turns, "task")
    assert "50.0% digits" in run("inspect", model)
    assert "through the task channel" in run("inspect", model, "one")[0]
    assert set(run("try", model, "one", "--samples", "30")[1:-2]) == {"heard one", "heard ~one~"}


@pytest.mark.parametrize("field", ["condition", "task"])
def test_try_refuses_a_name_that_would_change_nothing(model, capsys, field):
    assert main(["try", model, "a cheap bar", f"--{field}", "windy"]) == 1
    assert f"knows no {field} 'windy'" in capsys.readouterr().err
