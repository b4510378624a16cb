"""The manual's examples run as written, after `mishear demo`, and what it shows and names is so."""

import ast
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

from mishear.cli.main import main, parse

ROOT = Path(__file__).parents[2]
build = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts" / "build_manual.py")))
PAGES = {str(page.relative_to(ROOT)): page.read_text("utf-8") for page in build.pages()}
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
STALE = "this is out of date: run make manual"


def blocks(page, *languages):
    return [block for block in BLOCK.findall(PAGES[page]) if block[0] in languages]


def pages_with(*languages):
    return [page for page in PAGES if blocks(page, *languages)]


def test_the_reference_is_what_the_code_says():
    assert build.reference() == PAGES["docs/reference.md"], STALE


@pytest.mark.parametrize("page", pages_with("console"))
def test_shown_output_is_what_the_command_prints(page):
    assert build.with_fresh_output(PAGES[page]) == PAGES[page], STALE


@pytest.fixture(scope="module")
def clone(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "examples", folder / "examples")
    shutil.copytree(demo[0], folder / "demo")
    return folder


@pytest.mark.parametrize("page", pages_with("sh", "python"))
def test_examples_run(page, clone, tmp_path, monkeypatch):
    shutil.copytree(clone, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {"__name__": "manual"}
    for language, code in blocks(page, "sh", "python"):
        if language == "sh":
            run_commands(code)
        elif "import datasets" not in code or find_spec("datasets"):
            exec(code, names)
    for name in names:
        if name.startswith("test_"):
            names[name]()


def run_commands(script):
    lines = script.splitlines()
    if all(re.fullmatch(r"mishear [^|<>$\\]*", line) for line in lines):  # Spares a start for each.
        for line in lines:
            assert main(shlex.split(line)[1:]) == 0, line
    else:
        done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], capture_output=True)
        assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("page", pages_with("text"))
def test_commands_that_need_a_cluster_or_a_voice_at_least_parse(page):
    for _, script in blocks(page, "text"):
        for line in re.findall(r"^mishear (.*)", script, re.MULTILINE):
            parse(shlex.split(line, comments=True))


def test_examples_use_only_public_names():
    public = set(build.PUBLIC_MODULES)
    public |= {f"{module}.{name}" for module in public for name in import_module(module).__all__}
    programs = [code for page in PAGES for _, code in blocks(page, "python")]
    programs += [path.read_text("utf-8") for path in (ROOT / "examples").glob("*.py")]
    used = {name for program in programs for name in names_used(program)}
    assert {"mishear.load", "mishear.dialogue.World", "mishear.transforms.DecodeActs"} <= used
    assert {name for name in used if name.startswith("mishear")} <= public


def names_used(program):
    """In full: what is imported, and its attributes."""
    nodes, imported = list(ast.walk(ast.parse(program))), {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {it.asname or it.name: package + it.name for it in node.names}
    yield from imported.values()
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in imported:
            yield f"{imported[node.value.id]}.{node.attr}"


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", PAGES[page], flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        assert_found((ROOT / page).parent / path if path else ROOT / page, anchor)


@pytest.mark.parametrize("page", PAGES)
def test_files_that_are_named_exist(page):
    for path in re.findall(r"`(?:python )?(\w+/[\w/]*(?:\.py)?)[` ]", PAGES[page]):
        if path.endswith((".py", "/")):
            assert (ROOT / path).exists() or (ROOT / "src" / "mishear" / path).exists(), path


def test_pages_that_the_source_names_exist():
    folders = ["benchmarks", "cli", "pipelines", "schemas", "scripts", "src", "transforms"]
    files = [it for name in folders for it in (ROOT / name).rglob("*")]
    files = [it for it in files if it.suffix in (".py", ".html", ".yaml", ".toml", ".avsc", ".md")]
    text = "\n".join(file.read_text("utf-8") for file in files)
    for path, anchor in re.findall(r"(docs/[\w/-]+\.md)#?([\w-]*)", text):
        assert_found(ROOT / path, anchor)


def assert_found(target, anchor):
    assert target.exists(), target
    if anchor:
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in headings]
