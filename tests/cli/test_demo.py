import polars as pl
import pytest

import mishear
from mishear.cli.main import main


def test_the_demo_shows_its_own_output_and_leaves_files_to_go_on_with(demo):
    folder, printed = demo
    learned, held_out, simulated = (
        pl.read_ndjson(folder / f"{name}.jsonl") for name in ("learn", "check", "simulated")
    )
    assert not set(learned["dialogue"]) & set(held_out["dialogue"])
    assert simulated["act"].to_list() == (folder / "acts.txt").read_text().splitlines()
    first = simulated.row(0, named=True)
    assert f"said        {first['reference']}\n" in printed
    again = mishear.load(folder / "model").hear_act(first["act"], id=first["id"])
    assert (again.hypothesis, again.confidence) == (first["hypothesis"], first["confidence"])
    assert "are like the real ones" in printed or "are hard to tell" in printed
    assert "Word error rate" in (folder / "report.html").read_text("utf-8")
    assert (folder / "mine.txt").read_text() == "kept"


@pytest.mark.parametrize("output", [".", "acts.txt"])
def test_the_demo_leaves_what_is_not_its_own(tmp_path, capsys, output):
    (tmp_path / "acts.txt").write_text("mine")
    assert main(["demo", "-o", str(tmp_path / output)]) == 1
    assert "did not make it" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
