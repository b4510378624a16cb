"""Choose a decoder's labels from the acts that it learns from."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import NamedTuple

import polars as pl

from mishear.semantics.wordings import Mention
from mishear.text.acts import Item, Part, format_item, parse_act

MOST_NAMES = 2000
"""The act types, and slots of each, that a decoder learns."""

_MOST_FIXED_VALUES = 256
_RAREST_FIXED_VALUE = 1 / 1500  # Each one slows every call, so a chance mishearing gets none.

DecoderTables = dict[str, pl.DataFrame]


class Unit(NamedTuple):
    """An item of an act, and whether the sentence mentions its value."""

    type: str
    item: Item
    copied: bool

    def label(self) -> tuple[str, str, str | None]:
        return self.type, self.item.slot, None if self.copied else format_item(self.item)


class Target(NamedTuple):
    """An act as the decoder has to find it in one sentence."""

    frame: tuple[str, ...]
    units: tuple[Unit, ...]


def learnable_acts(pairs: pl.DataFrame) -> list[str]:
    """The acts, commonest first, until their types and slots number MOST_NAMES."""
    acts = pairs.group_by("act").agg(pl.sum("count")).sort("count", "act", descending=True)
    names: set[tuple[str, str | None]] = set()
    kept = []
    for act in acts["act"]:
        parts = parse_act(act)
        needed = {(part.type, item.slot) for part in parts for item in part.items}
        new = needed.union((part.type, None) for part in parts) - names
        if len(names) + len(new) <= MOST_NAMES:
            names |= new
            kept.append(act)
    return kept


def find_target(act: str, mentions: list[Mention]) -> Target:
    parts = parse_act(act)
    units = (
        Unit(part.type, item, any(item in mention.readings for mention in mentions))
        for part in parts
        for item in part.items
    )
    return Target(tuple({part.type: 0 for part in parts}), tuple(dict.fromkeys(units)))


def type_table(acts: Counter[str]) -> pl.DataFrame:
    parts: dict[str, list[Part]] = defaultdict(list)
    for act, _ in acts.most_common():
        for part in parse_act(act):
            parts[part.type].append(part)
    rows = [
        (name, all(part.items for part in seen), seen[0].bare)
        for name, seen in sorted(parts.items())
    ]
    return pl.DataFrame(rows, ["type", "needs_items", "bare"], orient="row")


def frame_table(targets: Counter[Target]) -> pl.DataFrame:
    """Each set of types in its commonest order, the commonest first."""
    orders: Counter[tuple[str, ...]] = Counter()
    for target, count in targets.items():
        orders[target.frame] += count
    frames: dict[frozenset[str], str] = {}
    for frame, _ in orders.most_common():
        frames.setdefault(frozenset(frame), "|".join(frame))
    return pl.DataFrame({"types": list(frames.values())})


def item_table(targets: Counter[Target]) -> pl.DataFrame:
    """A label for each slot that is copied or has no value, and for the common unsaid values."""
    labels = set()
    unsaid: Counter[tuple[str, str, str | None]] = Counter()
    repeated: set[tuple[str, str]] = set()
    for target, count in targets.items():
        for unit in target.units:
            if unit.copied or unit.item.value is None:
                labels.add(unit.label())
            else:
                unsaid[unit.label()] += count
        slots = Counter((unit.type, unit.item.slot) for unit in target.units)
        repeated.update(slot for slot, uses in slots.items() if uses > 1)
    least = _RAREST_FIXED_VALUE * targets.total()
    labels.update(label for label, n in unsaid.most_common(_MOST_FIXED_VALUES) if n >= least)
    places = _usual_places(targets)
    fixed_first = sorted(labels, key=lambda label: (label[2] is None, repr(label)))
    rows = [(*label, places[label[:2]], label[:2] in repeated) for label in fixed_first]
    schema = {"type": str, "slot": str, "item": str, "place": pl.Int32, "repeats": bool}
    return pl.DataFrame(rows, schema, orient="row")


def _usual_places(targets: Counter[Target]) -> dict[tuple[str, str], int]:
    """Rank the slots of each type as the logs write them, by how many others each precedes."""
    before: Counter[tuple[tuple[str, str], tuple[str, str]]] = Counter()
    wins: dict[tuple[str, str], int] = {}
    for target, count in targets.items():
        slots = [(unit.type, unit.item.slot) for unit in target.units]
        wins.update(dict.fromkeys(slots, 0))
        for pair in combinations(slots, 2):
            before[pair] += count
    for (first, second), count in before.items():
        if first[0] == second[0] and count > before[second, first]:
            wins[first] += 1
            wins[second] -= 1
    return {slot: at for at, slot in enumerate(sorted(wins, key=lambda slot: (-wins[slot], slot)))}
