"""Puts a caller's acts into words, from wordings.toml."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from mishear.text.acts import Item, Part, format_act

WORDINGS = tomllib.loads(Path(__file__).with_name("wordings.toml").read_text("utf-8"))


class CallerTurn(NamedTuple):
    act: str
    words: str

    def then(self, other: "CallerTurn") -> "CallerTurn":
        return CallerTurn(f"{self.act}|{other.act}", f"{self.words} {other.words}")


def act_of(kind: str, items: dict[str, str]) -> str:
    return format_act((Part(kind, tuple(Item(*pair) for pair in items.items())),))


class Phrasing:
    def __init__(self, random: Random):
        self.random = random

    def plain(self, kind: str) -> CallerTurn:
        return CallerTurn(f"{kind}()", self._pick(WORDINGS["acts"][kind]))

    def about(self, kind: str, slot: str, value: str) -> CallerTurn:
        """An inform, confirm or deny of one value."""
        return CallerTurn(act_of(kind, {slot: value}), self._fill(WORDINGS[kind][slot], value))

    def dontcare(self, slot: str) -> CallerTurn:
        return CallerTurn(f"inform({slot}=dontcare)", self._pick(WORDINGS["dontcare"][slot]))

    def search(self, wants: dict[str, str]) -> CallerTurn:
        said = self._describe(wants)
        return said._replace(words=self._fill(WORDINGS["searches"], said.words))

    def alternative(self, slot: str, value: str) -> CallerTurn:
        if slot in ("food", "drinks", "music"):
            said = CallerTurn(act_of("inform", {slot: value}), value)
        else:
            said = self._describe({slot: value})
        return CallerTurn(f"reqalts()|{said.act}", self._fill(WORDINGS["alternatives"], said.words))

    def request(self, slots: Sequence[str]) -> CallerTurn:
        act = f"request({','.join(slots)})"
        if len(slots) == 1 and self.random.random() < 0.35:
            return CallerTurn(act, self._pick(WORDINGS["questions"][slots[0]]))
        nouns = " and ".join(self._pick(WORDINGS["nouns"][slot]) for slot in slots)
        return CallerTurn(act, self._fill(WORDINGS["requests"], nouns))

    def spoken(self, said: CallerTurn) -> str:
        """The words as they come out: now and then with a filler, a stumble or a please."""
        words = said.words
        if self.random.random() < 0.03 and words.count(" ") > 2:
            words = f"{words.split()[0]} {words}"
        if self.random.random() < 0.12:
            words = self._fill(WORDINGS["fillers"], words)
        if self.random.random() < 0.15 and said.act.startswith(("inform", "request")):
            words = self._fill(WORDINGS["courtesies"], words)
        return re.sub(r"\ba (?=[aeio])", "an ", words)

    def _describe(self, wants: dict[str, str]) -> CallerTurn:
        """A noun phrase, such as "a cheap bar near the river"."""
        before = [s for s in WORDINGS["before"] if s in wants and self.random.random() < 0.7]
        after = [s for s in wants if s not in before and s != "type"]
        head = [self._fill(WORDINGS["before"][slot], wants[slot]) for slot in before]
        tail = [self._fill(WORDINGS["after"][slot], wants[slot]) for slot in after]
        if before or "type" in wants:
            words = " ".join(["a", *head, self._fill(["{}"], wants.get("type", "place")), *tail])
        else:
            words = self._fill(WORDINGS["anywhere"], " ".join(tail))
        items = {slot: wants[slot] for slot in [*before, "type", *after] if slot in wants}
        return CallerTurn(
            act_of("inform", items), words.replace("somewhere somewhere", "somewhere")
        )

    def _fill(self, wordings: Sequence[str], value: str) -> str:
        return self._pick(wordings).format(self._pick(WORDINGS["synonyms"].get(value, [value])))

    def _pick(self, wordings: Sequence[str]) -> str:
        weights = [1 / (rank + 2) for rank in range(len(wordings))]
        return self.random.choices(wordings, weights)[0]
