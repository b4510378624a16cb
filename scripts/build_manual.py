"""Write docs/reference.md from the code, and refresh the output that the manual shows.

    make manual

A `console` block is a command after `$ `, and what it prints. A last line of `...` cuts that short.
"""

import argparse
import ast
import dataclasses
import inspect
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any

from mishear.cli.main import COMMANDS, command_parser
from mishear.formats.columns import USUAL_NAMES
from mishear.schemas import avro_schema

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "docs" / "reference.md"
PUBLIC_MODULES = (
    "mishear",
    "mishear.pipelines",
    "mishear.transforms",
    "mishear.dialogue",
    "mishear.dialogue.environment",
    "mishear.evaluation",
    "mishear.formats",
    "mishear.tourist",
)
GIVEN = {"BotReport", "Heard", "Manager", "MishearError", "Report", "Simulator"}
"""Users do not call these classes, so their fields are listed in place of their parameters."""
CONSOLE = re.compile(r"^```console\n\$ (.*?)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def reference() -> str:
    commands = " ".join(f"[`{name}`](#mishear-{name})" for name in COMMANDS)
    modules = " ".join(f"[`{name}`](#{name.replace('.', '')})" for name in PUBLIC_MODULES)
    paragraphs = [
        "# Reference",
        "`make manual` writes this page from `--help`, the schema of a turn and the docstrings.",
        f"- Commands: {commands}\n- [Fields](#fields)\n- Python: {modules}",
        "## Commands",
        *describe_commands(),
        "## Fields",
        describe_fields(),
        "## Python",
        "These names are public. Any others may change from one release to the next.",
        *(paragraph for name in PUBLIC_MODULES for paragraph in describe_module(name)),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def describe_commands() -> Iterator[str]:
    """From the parsers' arguments, as argparse's own layout varies with Python and the terminal."""
    first_with: dict[tuple[str, str | None], str] = {}
    for name in COMMANDS:
        parser = command_parser(name)
        actions = [it for it in parser._actions if it.dest != "help"]
        actions = [it for it in actions if it.help != argparse.SUPPRESS]
        needed = [usage(it) for it in actions if it.required or not it.option_strings]
        yield f"### {parser.prog}"
        yield f"    {' '.join([parser.prog, *needed])}"
        notes = [group.description for group in parser._action_groups]
        yield " ".join(filter(None, [parser.description, parser.epilog, *notes]))

        own, shared = [], dict[str, list[str]]()
        for action in actions:
            first = first_with.setdefault((usage(action), action.help), name)
            if first == name or not action.option_strings:
                own.append(f"- `{usage(action)}`: {action.help}")
            else:
                shared.setdefault(first, []).append(f"`{action.option_strings[0]}`")
        for first, options in shared.items():
            own.append(f"- As for [`{first}`](#mishear-{first}): {', '.join(options)}")
        yield "\n".join(own)


def usage(action: argparse.Action) -> str:
    value = action.metavar or "|".join(action.choices or [action.dest.upper()])
    shapes: dict[Any, str] = {0: "", "+": f"{value}...", "*": f"[{value}...]"}
    return " ".join([*action.option_strings[:1], shapes.get(action.nargs, str(value))]).strip()


def describe_fields() -> str:
    rows = ["| Field | Meaning | Also read from |", "|---|---|---|"]
    for field in avro_schema("turn")["fields"]:
        names = ", ".join(f"`{name}`" for name in USUAL_NAMES.get(field["name"], ()))
        rows.append(f"| `{field['name']}` | {field['doc']} | {names} |")
    return "\n".join(rows)


def describe_module(name: str) -> Iterator[str]:
    module = import_module(name)
    yield f"### {name}"
    yield docstring(module)
    for public in module.__all__:
        value = getattr(module, public)
        if callable(value):  # The module's docstring describes its constants.
            yield f"#### {public}"
            yield "" if public in GIVEN else f"    {public}{parameters(value)}"
            yield docstring(value)
            yield "\n".join(describe_members(value)) if inspect.isclass(value) else ""


def describe_members(kind: type) -> Iterator[str]:
    """Public fields, properties and methods. Most are listed only if they have a docstring."""
    (definition,) = ast.parse(inspect.getsource(kind)).body
    assert isinstance(definition, ast.ClassDef)
    for node, after in pairwise([*definition.body, None]):
        match node, after:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                yield item(name, inspect.cleandoc(text))
            case ast.AnnAssign(target=ast.Name(name)), _ if kind.__name__ in GIVEN:
                yield f"- `{name}`"
            case ast.FunctionDef(name=name) as method, _ if not name.startswith("_"):
                if summary := ast.get_docstring(method):
                    member = getattr(kind, name)
                    yield item(name + (parameters(member) if callable(member) else ""), summary)


def item(name: str, text: str) -> str:
    return f"- `{name}`: " + re.sub(r"\n(?=.)", "\n  ", text)


def docstring(value: Any) -> str:
    """Its own: one that is inherited, or that `dataclass` makes up, says nothing."""
    text = value.__doc__ or ""
    if not text or text.startswith(f"{value.__name__}("):
        raise ValueError(f"{value.__name__} is public, and needs a docstring")
    return inspect.cleandoc(text)


def parameters(function: Any) -> str:
    """Names and defaults. Annotations are left out, as each Python prints them its own way."""
    shown = [
        parameter.replace(annotation=parameter.empty, default=Default.of(parameter.default))
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(shown))


class Default(str):
    """A default as one would write it."""

    def __repr__(self) -> str:
        return self

    @classmethod
    def of(cls, default: Any) -> Any:
        if default is inspect.Parameter.empty or isinstance(
            default, str | int | float | tuple | None
        ):
            return default
        if dataclasses.is_dataclass(default):
            return cls(f"{type(default).__name__}()")
        return cls(getattr(default, "__name__", "..."))


def with_fresh_output(page: str) -> str:
    def run(block: re.Match[str]) -> str:
        command, shown = block[1], block[2].splitlines()
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        plain = {"PATH": path, "COLUMNS": "100", "PYTHONUTF8": "1", "FORCE_COLOR": ""}
        lines = subprocess.check_output(
            command, shell=True, cwd=ROOT, env=os.environ | plain, encoding="utf-8"
        ).splitlines()
        if shown[-1:] == ["..."]:
            lines = [*lines[: len(shown) - 1], "..."]
        return "\n".join(["```console", f"$ {command}", *map(str.rstrip, lines), "```"])

    return CONSOLE.sub(run, page)


def pages() -> list[Path]:
    return [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


if __name__ == "__main__":
    REFERENCE.write_text(reference(), "utf-8")
    for page in pages():
        page.write_text(with_fresh_output(page.read_text("utf-8")), "utf-8")
