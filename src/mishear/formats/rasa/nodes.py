"""A Rasa document as YAML nodes.

Unlike values, nodes keep the spelling of `no` and `007`, and are written back as they were read.
"""

from collections.abc import Iterator
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from mishear.errors import MishearError
from mishear.formats.rows import SourceFile


def compose(source: SourceFile) -> MappingNode:
    with source.open_text() as stream:
        # Spaces at the end of a line would stop PyYAML from writing a block back as a block.
        text = "".join(line.rstrip() + "\n" for line in stream)
    try:
        document = yaml.compose(text, yaml.SafeLoader) or mapping({})
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise MishearError(f"line {line} is not valid YAML: {error.problem}") from None
    except yaml.YAMLError as error:
        raise MishearError(f"not valid YAML: {str(error).splitlines()[0]}") from None
    if not isinstance(document, MappingNode):
        raise MishearError("not Rasa training data, which has its examples under 'nlu:'")
    return document


def nlu_blocks(document: Node) -> list[Node]:
    nlu = get(document, "nlu")
    if nlu is None or not nlu.value:
        return []
    for block in nlu.value if isinstance(nlu, SequenceNode) else [nlu]:
        known = any(get(block, kind) for kind in ("intent", "synonym", "regex", "lookup"))
        if block is nlu or not known:
            raise _misplaced(block, "'- intent:', '- synonym:', '- regex:' or '- lookup:'")
    return nlu.value


def examples_in(block: Node) -> Iterator[tuple[int, str, Node | None]]:
    """Each example's line, its text with a dash before it, and its metadata."""
    examples = get(block, "examples")
    if examples is None:
        raise _misplaced(block, "'examples:'")
    if isinstance(examples, SequenceNode):
        for item in examples.value:
            text = text_of(get(item, "text") or item)
            yield item.start_mark.line + 1, f"- {text}", get(item, "metadata")
    else:
        first = examples.start_mark.line + 2
        for line, text in enumerate(text_of(examples).splitlines(), first):
            if text.strip():
                yield line, text.strip(), None


def fields_of(node: Node) -> dict[str, Node]:
    pairs = node.value if isinstance(node, MappingNode) else []
    return {text_of(key): value for key, value in pairs}


def get(node: Node, key: str) -> Any:
    return fields_of(node).get(key)


def merge(first: Node, second: Node) -> Node:
    """Lists are joined, and mappings key by key. Otherwise the second wins, unless it is empty."""
    if isinstance(first, SequenceNode) and isinstance(second, SequenceNode):
        return sequence(first.value + second.value)
    if not (isinstance(first, MappingNode) and isinstance(second, MappingNode)):
        return second if second.value else first
    fields = fields_of(first)
    for key, node in fields_of(second).items():
        fields[key] = merge(fields[key], node) if key in fields else node
    return mapping(fields)


def text_of(node: Node) -> str:
    if not isinstance(node, ScalarNode):
        raise _misplaced(node, "text")
    return node.value


def _misplaced(node: Node, expected: str) -> MishearError:
    return MishearError(f"line {node.start_mark.line + 1} should have {expected}")


def scalar(text: str, style: str | None = None) -> Node:
    return ScalarNode("tag:yaml.org,2002:str", text, style=style)


def sequence(items: list[Node]) -> Node:
    return SequenceNode("tag:yaml.org,2002:seq", items)


def mapping(fields: dict[str, Node]) -> MappingNode:
    pairs = [(scalar(key), value) for key, value in fields.items()]
    return MappingNode("tag:yaml.org,2002:map", pairs)


def dump(node: Node) -> str:
    return yaml.serialize(node, None, yaml.SafeDumper, allow_unicode=True, width=1 << 20)
