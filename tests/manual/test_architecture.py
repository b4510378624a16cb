"""The architecture page shows what the code declares. A failure prints what it should show."""

import re
import tomllib
from itertools import pairwise
from pathlib import Path

from mishear.learning.blocks import BLOCKS
from mishear.simulation.stages import STAGES

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")


def assert_drawn(edges):
    lines = "".join(f"    {source} --> {target}\n" for source, target in edges)
    graph = f"```mermaid\nflowchart TD\n{lines}```"
    assert graph in PAGE, f"docs/architecture.md should show:\n{graph}"


def test_learning_is_drawn_from_its_blocks():
    needs = {block.name: set(block.needs) for block in BLOCKS}
    needs["JoinParts"] = set(needs)
    edges = [*pairwise(["ReadTurns", "AlignPairs", "SurveyCorpus"])]
    for name, needed in needs.items():
        nearest = needed.difference(*(needs[each] for each in needed))
        edges.append((" & ".join(sorted(nearest)) or "SurveyCorpus", name))
    assert_drawn([*edges, ("JoinParts", "WriteModel")])


def test_simulation_is_drawn_from_its_stages():
    names = [stage.__name__.title().replace("_", "") for stage in STAGES]
    assert_drawn(pairwise(["ReadTurns", *names, "WriteTurns"]))


def test_the_layers_are_those_that_the_linter_holds():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    held = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    rows = re.findall(r"^\| (`\w+(?:/|\.py)`.*?) \|", PAGE, re.MULTILINE)
    assert [re.findall(r"`(\w+)", row) for row in rows] == [layer.split(" | ") for layer in held]
