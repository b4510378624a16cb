"""A hypothesis as separate edits of what was said, any of which can be left out."""

import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from mishear.text.align import align
from mishear.text.tokens import Tokens, tokenise
from mishear.text.values import same_value

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\s*(?:[{_UNSPACED}]|[^\s{_UNSPACED}]+)")


@dataclass(frozen=True)
class Stretch:
    """Words as said and as heard, with the space before them."""

    said: str
    heard: str

    @property
    def edited(self) -> bool:
        return self.said.strip() != self.heard.strip()


def plain_form(words: str) -> str:
    """Without capitals, punctuation or spaces."""
    return "".join(filter(str.isalnum, words.casefold())) or words.strip()


def find_stretches(said: str, heard: str) -> list[Stretch]:
    """Words that merge or split stay together, so that no edit is half of a mishearing."""
    first, second = _WORD.findall(f" {said}"), _WORD.findall(f" {heard}")
    opcodes = Levenshtein.opcodes(list(map(plain_form, first)), list(map(plain_form, second)))
    stretches: list[Stretch] = []
    for equal, group in groupby(opcodes, lambda opcode: opcode.tag == "equal"):
        run = list(group)
        before = first[run[0].src_start : run[-1].src_end]
        after = second[run[0].dest_start : run[-1].dest_end]
        stretches += map(Stretch, before, after) if equal else _split(before, after)
    return stretches


def with_edits(stretches: list[Stretch], places: Container[int]) -> str:
    """What was said, misheard at these places only."""
    parts = (part.heard if at in places else part.said for at, part in enumerate(stretches))
    return "".join(parts).strip()


def _split(said: list[str], heard: list[str]) -> list[Stretch]:
    """A run of errors, cut where spelling shows that one mishearing ends and another begins."""
    whole = Stretch("".join(said), "".join(heard))
    if len(said) <= 1 or (heard and same_value(whole.said, whole.heard)):
        return [whole]
    links = align(_one_token_each(said), _one_token_each(heard))
    return [
        Stretch("".join(said[i : i + n]), "".join(heard[j : j + m]))
        for _, i, n, j, m in zip(*links, strict=True)
    ]


def _one_token_each(words: list[str]) -> Tokens:
    return tokenise([" ".join(re.sub("[^a-z0-9]", "", word.lower()) or "x" for word in words)])
