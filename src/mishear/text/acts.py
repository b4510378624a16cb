"""Dialogue acts as text: `reqalts()|inform(food="north american")`, or a bare `PlayMusic`."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mishear.errors import MishearError

MAX_ACT_LENGTH = 4096

# The grammar keeps to what Python's `re` and Arrow's RE2 read alike.
_GAP = r"[ \t\r\n]*"
_CHUNK = r'[^ \t\r\n()|,="]+'
_NAME = rf"{_CHUNK}(?: +{_CHUNK})*"
_VALUE = rf'"(?:[^"\\]|\\[\s\S])*"|{_NAME}'
_ITEM = rf"({_NAME}){_GAP}(?:={_GAP}({_VALUE}){_GAP})?"
_PART = rf"({_NAME}){_GAP}(\({_GAP}(?:{_ITEM}(?:,{_GAP}{_ITEM})*)?\){_GAP})?"
_ACT = rf"{_GAP}{_PART}(?:\|{_GAP}{_PART})*"

_is_act = re.compile(_ACT).fullmatch
_is_chunk = re.compile(_CHUNK).fullmatch
_is_name = re.compile(_NAME).fullmatch
_find_parts = re.compile(_PART).finditer
_find_items = re.compile(_ITEM).finditer


class Item(NamedTuple):
    """`food=thai`, or a slot alone, as in `request(phone)`."""

    slot: str
    value: str | None = None


class Part(NamedTuple):
    """One act type and its items. A bare part is written without brackets."""

    type: str
    items: tuple[Item, ...] = ()
    bare: bool = False


Act = tuple[Part, ...]


def is_act(text: str) -> bool:
    return len(text) <= MAX_ACT_LENGTH and _is_act(text) is not None


def is_name(text: str) -> bool:
    """Whether the text can stand as an act type or a slot."""
    return _is_name(text) is not None


def explain_malformed(text: str) -> str:
    """The one-line complaint about a text that is not an act."""
    if len(text) > MAX_ACT_LENGTH:
        return f"an act of {len(text):,} characters is over the limit of {MAX_ACT_LENGTH:,}"
    shown = text if len(text) <= 80 else text[:77] + "..."
    return f'malformed act {shown!r}: write type(slot=value,slot="two words") or a bare intent'


@lru_cache(maxsize=1 << 16)
def parse_act(text: str) -> Act:
    if not is_act(text):
        raise MishearError(explain_malformed(text))
    return tuple(
        Part(part[1], _parse_items(part[2] or ""), bare=not part[2]) for part in _find_parts(text)
    )


def _parse_items(text: str) -> tuple[Item, ...]:
    return tuple(Item(item[1], _unquote(item[2])) for item in _find_items(text))


def _unquote(value: str | None) -> str | None:
    if value is None or value[0] != '"':
        return value
    return re.sub(r"\\([\s\S])", r"\1", value[1:-1])


def format_item(item: Item) -> str:
    if item.value is None:
        return item.slot
    if _is_chunk(item.value):
        return f"{item.slot}={item.value}"
    escaped = item.value.replace("\\", "\\\\").replace('"', '\\"')
    return f'{item.slot}="{escaped}"'


def format_act(act: Act) -> str:
    return "|".join(
        part.type
        if part.bare and not part.items
        else f"{part.type}({','.join(map(format_item, part.items))})"
        for part in act
    )


@lru_cache(maxsize=1 << 16)
def canonical_act(text: str) -> str:
    """One spelling for all that mean the same: sorted, with no repeats, always with brackets."""
    items: dict[str, set[str]] = {}
    for part in parse_act(text):
        items.setdefault(part.type, set()).update(map(format_item, part.items))
    return "|".join(f"{name}({','.join(sorted(items[name]))})" for name in sorted(items))


def same_act(first: str, second: str) -> bool:
    """Whether two acts are equal, whatever the order of their parts and items."""
    return canonical_act(first) == canonical_act(second)


def semantic_units(text: str) -> list[str]:
    """Schatzmann's units, one for each type and item: `["affirm", "area=north", "stars=2"]`."""
    return [unit for part in parse_act(text) for unit in (part.type, *map(format_item, part.items))]


def malformed_acts(acts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """A mask of the rows that hold something other than an act. Nulls pass."""
    distinct = pc.unique(acts).drop_null()
    sound = pc.and_(
        pc.match_substring_regex(distinct, rf"^(?:{_ACT})$"),
        pc.less_equal(pc.utf8_length(distinct), MAX_ACT_LENGTH),
    )
    malformed = distinct.filter(pc.invert(sound))
    if not len(malformed):
        return np.zeros(len(acts), bool)
    return pc.is_in(acts, malformed).to_numpy(zero_copy_only=False)
