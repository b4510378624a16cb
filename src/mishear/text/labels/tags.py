"""BIO, BIOES or BILOU tags, one for each token, as entities with character spans, and back."""

import re
from itertools import pairwise
from typing import Any

from mishear.text.labels.spans import Entity

TAG_COLUMNS = ("tags", "bio", "bio_tags", "ner_tags", "slot_tags", "slots", "slot_labels", "labels")

Bounds = tuple[int, int]

_is_tag = re.compile(r"O|[BI](?:[-_].+)?").fullmatch
_is_closed_tag = re.compile(r"O|[BIESLU][-_].+").fullmatch
_is_well_formed = re.compile(r"(?:O|S|BI*E)+|(?:O|U|BI*L)+").fullmatch


def as_tags(value: Any, column: str) -> list[str] | None:
    """None for a value that is not a row of tags, since `tags` and `labels` have other uses."""
    tags = value.split() if isinstance(value, str) else value
    if not isinstance(tags, list) or not tags:
        return None
    if not all(isinstance(tag, str) for tag in tags):
        if column.endswith("_tags"):
            raise ValueError(f"the {column} are not names, such as O and B-city")
        return None
    if all(map(_is_tag, tags)):
        return tags
    if not all(map(_is_closed_tag, tags)):
        return None
    if _is_well_formed("".join(tag[0] for tag in tags)):
        return tags if isinstance(value, list) or len(tags) > 1 else None  # Not "U-turn".
    if len(tags) > 1 and "O" in tags:
        raise ValueError(f"the {column} are not in the BIO, BIOES or BILOU scheme")
    return None


def find_tokens(text: str, tokens: list[str] | None) -> list[Bounds]:
    """Where each token is. Without tokens, the text is split at spaces."""
    if tokens is None:
        return [word.span() for word in re.finditer(r"\S+", text)]
    bounds, at = [], 0
    for token in tokens:
        if not isinstance(token, str) or (start := text.find(token, at)) < 0:
            raise ValueError(f"the token {token!r} is not in the reference")
        at = start + len(token)
        bounds.append((start, at))
    return bounds


def split_tokens(text: str, entities: list[Entity]) -> list[Bounds]:
    """Split at spaces and at the edges of entities."""
    edges = sorted({0, len(text), *(it[edge] for it in entities for edge in ("start", "end"))})
    word = re.compile(r"\S+")
    return [it.span() for start, end in pairwise(edges) for it in word.finditer(text, start, end)]


def tags_to_entities(tags: list[str], tokens: list[Bounds]) -> list[Entity]:
    if len(tags) != len(tokens):
        raise ValueError(f"there are {len(tags)} tags for {len(tokens)} words")
    entities: list[Entity] = []
    for before, tag, (start, end) in zip(["O", *tags], tags, tokens, strict=False):
        if tag[0] in "IEL" and before[0] in "BI" and before[1:] == tag[1:]:
            entities[-1]["end"] = end
        elif tag != "O":
            entities.append({"start": start, "end": end, "entity": tag[2:]})
    return entities


def entities_to_tags(entities: list[Entity], tokens: list[Bounds], like: list[str]) -> list[str]:
    """Tags spelt as those in `like` are. A token that two entities share goes to the first."""
    joiner = next((tag[1] for tag in like if len(tag) > 1), "")
    tags, at = ["O"] * len(tokens), 0
    for entity in entities:
        position = "B"
        while (
            entity["start"] < entity["end"] and at < len(tokens) and tokens[at][0] < entity["end"]
        ):
            if tokens[at][1] > entity["start"]:
                tags[at], position = position + joiner + entity["entity"], "I"
            at += 1
    letters = {tag[0] for tag in like}
    closing = "SE" if letters & {"S", "E"} else "UL" if letters & {"U", "L"} else "BI"
    for at, (tag, following) in enumerate(pairwise([*tags, "O"])):
        if tag != "O" and following[0] != "I":
            tags[at] = closing[tag[0] == "I"] + tag[1:]
    return tags


def spans_to_entities(spans: list[Entity], tokens: list[Bounds]) -> list[Entity]:
    """From entities whose `span` lists their tokens, as SLURP's do."""
    for entity in spans:
        if not entity["span"] or not all(it in range(len(tokens)) for it in entity["span"]):
            raise ValueError(f"the span {entity['span']} is not among the {len(tokens)} tokens")
    return [
        entity | {"start": tokens[min(entity["span"])][0], "end": tokens[max(entity["span"])][1]}
        for entity in spans
    ]


def entities_to_spans(entities: list[Entity], tokens: list[Bounds]) -> list[Entity]:
    return [
        {key: value for key, value in it.items() if key not in ("start", "end")}
        | {"span": [n for n, (a, b) in enumerate(tokens) if it["start"] <= a and b <= it["end"]]}
        for it in entities
    ]
