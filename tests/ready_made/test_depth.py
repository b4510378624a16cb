"""`try` and `simulate` say when a model is out of its depth."""

import pytest

from mishear.cli.main import main

BANK, FRENCH = "move $250 to savings on July 9th", "je voudrais annuler mon virement demain"


@pytest.fixture(scope="module")
def desk(learn_pairs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk") / "model"
    learn_pairs([("i want to find a cheap bar on the river", "a jeep bar")], "fixed").write(folder)
    return str(folder)


def advice(capsys, *arguments):
    assert main(arguments) == 0
    return [line for line in capsys.readouterr().err.splitlines() if "new to this model" in line]


def test_a_narrow_model_names_the_ready_made_ones(desk, capsys):
    (line,) = advice(capsys, "try", desk, BANK)
    assert "mishear models" in line
    assert not advice(capsys, "try", desk, "i want a cheap hotel")


def test_a_ready_made_model_is_at_home_in_any_english(capsys):
    assert not advice(capsys, "try", "google-web", "refinance overdraft collateral arrears")
    (line,) = advice(capsys, "try", "google-web", FRENCH)
    assert "mishear record" in line


def test_simulate_says_it_once(desk, tmp_path, capsys):
    (tmp_path / "in.txt").write_text(f"{BANK}\n" * 20)
    files = str(tmp_path / "in.txt"), "-o", str(tmp_path / "out.csv")
    assert len(advice(capsys, "simulate", desk, *files)) == 1
