"""A listener that answers each act with what a recogniser made of it in a table of turns."""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import accumulate
from random import Random
from types import SimpleNamespace
from typing import Any, NamedTuple

import pyarrow as pa

from mishear.dialogue.domain import DONTCARE
from mishear.semantics.decoder import Decoder
from mishear.semantics.questions import question_of
from mishear.text.acts import Item, Part, canonical_act, format_act, parse_act
from mishear.text.align import word_errors

SOURCES = ("same act and question", "same act", "same shape")
_TRIES = 12


class Recording(NamedTuple):
    row: int
    act: str
    hypotheses: list[str]
    scores: list[float]
    errors: int
    words: int


class Replay:
    """Draws a recording from the first of SOURCES that has one not yet used in the dialogue.

    One of the same shape has its values exchanged. With none, the act is heard perfectly. `odds`
    weights the recordings that hold an error, and so sets the error rate. `counts` tallies the
    turns from each source, and their words and errors. It follows one dialogue at a time.
    """

    def __init__(self, turns: pa.Table, decoder: Decoder, nbest: int, odds: float = 1.0) -> None:
        self.counts: Counter[str] = Counter()
        self._decode = decoder.decode
        self._pools: dict[tuple[str, ...], list[Recording]] = defaultdict(list)
        errors, words = word_errors(turns["reference"], turns["hypothesis"])
        for row, turn in enumerate(turns.select(["act", "system_act", "nbest"]).to_pylist()):
            entries = turn["nbest"][:nbest]
            heard = ([entry[field] for entry in entries] for field in ("hypothesis", "confidence"))
            recording = Recording(row, turn["act"], *heard, int(errors[row]), int(words[row]))
            for key in _keys(turn["act"], turn["system_act"]):
                self._pools[key].append(recording)
        self._bounds = {
            key: list(accumulate(odds if each.errors else 1.0 for each in pool))
            for key, pool in self._pools.items()
        }

    def probability(self, confidence: float) -> float:
        return confidence

    def hear_act(self, act: str, *, id: str, dialogue: str, turn: int, system_act: str) -> Any:
        if turn == 0:
            self._random, self._used = Random(f"replay {dialogue}"), set()
        for key in _keys(act, system_act):
            if found := self._draw(key):
                self.counts.update({key[0]: 1, "errors": found.errors, "words": found.words})
                acts = self._decode(found.hypotheses, system_act, self._random.getrandbits(62))
                entries = [
                    {"heard_act": _exchange_values(heard, found.act, act), "confidence": score}
                    for heard, score in zip(acts, found.scores, strict=True)
                ]
                return SimpleNamespace(nbest=entries)
        self.counts["none"] += 1
        return SimpleNamespace(nbest=[{"heard_act": act, "confidence": 1.0}])

    def _draw(self, key: tuple[str, ...]) -> Recording | None:
        for _ in range(_TRIES if key in self._bounds else 0):
            [recording] = self._random.choices(self._pools[key], cum_weights=self._bounds[key])
            if recording.row not in self._used:
                self._used.add(recording.row)
                return recording
        return None


@lru_cache(maxsize=1 << 16)
def _keys(act: str, system_act: str) -> tuple[tuple[str, ...], ...]:
    same = canonical_act(act)
    asked = SOURCES[0], same, question_of(system_act)
    return asked, (SOURCES[1], same), (SOURCES[2], _shape(act))


def _values(act: str) -> dict[str, str]:
    items = (item for part in parse_act(act) for item in part.items)
    return {slot: value for slot, value in items if value and value != DONTCARE}


def _replace_items(act: str, changes: dict[Item, Item]) -> str:
    parts = (Part(p.type, tuple(changes.get(i, i) for i in p.items)) for p in parse_act(act))
    return format_act(tuple(parts))


def _shape(act: str) -> str:
    blanks = {Item(slot, value): Item(slot, "_") for slot, value in _values(act).items()}
    return canonical_act(_replace_items(act, blanks))


@lru_cache(maxsize=1 << 16)
def _exchange_values(heard: str, recorded: str, meant: str) -> str:
    """Swap both ways, so that what was right stays right and what was wrong stays wrong."""
    wanted, changes = _values(meant), {}
    for slot, value in _values(recorded).items():
        old, new = Item(slot, value), Item(slot, wanted[slot])
        changes |= {old: new, new: old}
    return _replace_items(heard, changes)
