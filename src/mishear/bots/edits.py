"""A hypothesis as separate edits of what was said, any of which can be left out."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from mishear.text.align import align
from mishear.text.tokens import Tokens, tokenise
from mishear.text.values import same_value

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\s*(?:[{_UNSPACED}]|[^\s{_UNSPACED}]+)")
_NOT_PLAIN = re.compile("[^a-z0-9]")

_Run = tuple[list[str], list[str]]
"""Words as said and as heard."""


@dataclass(frozen=True)
class Stretch:
    """Words as said and as heard, with the space before them."""

    said: str
    heard: str

    @property
    def edited(self) -> bool:
        return self.said.strip() != self.heard.strip()


@lru_cache(maxsize=1 << 16)
def plain_form(words: str) -> str:
    """Without capitals, punctuation or spaces."""
    return "".join(filter(str.isalnum, words.casefold())) or words.strip()


def find_stretches(pairs: Iterable[tuple[str, str]], language: str) -> list[list[Stretch]]:
    """For each text as said and as heard.

    Words that merge or split stay together, so that no edit is half of a mishearing.
    """
    texts = [list(_runs(said, heard, language)) for said, heard in pairs]
    pieces = _split([run for runs in texts for run in runs if not isinstance(run, Stretch)])
    return [
        [part for run in runs for part in ([run] if isinstance(run, Stretch) else next(pieces))]
        for runs in texts
    ]


def with_edits(stretches: list[Stretch], places: Container[int]) -> str:
    """What was said, misheard at these places only."""
    parts = (part.heard if at in places else part.said for at, part in enumerate(stretches))
    return "".join(parts).strip()


def _runs(said: str, heard: str, language: str) -> Iterator[Stretch | _Run]:
    """Stretches, and the runs of errors that may hold more than one."""
    first, second = _WORD.findall(f" {said}"), _WORD.findall(f" {heard}")
    opcodes = Levenshtein.opcodes(list(map(plain_form, first)), list(map(plain_form, second)))
    for equal, group in groupby(opcodes, lambda opcode: opcode.tag == "equal"):
        run = list(group)
        before = first[run[0].src_start : run[-1].src_end]
        after = second[run[0].dest_start : run[-1].dest_end]
        whole = Stretch("".join(before), "".join(after))
        if equal:
            yield from map(Stretch, before, after)
        elif len(before) <= 1 or (after and same_value(whole.said, whole.heard, language)):
            yield whole
        else:
            yield before, after


def _split(runs: list[_Run]) -> Iterator[list[Stretch]]:
    """Each run, cut where spelling shows that one mishearing ends and another begins."""
    sides = [said for said, _ in runs], [heard for _, heard in runs]
    said, heard = ([word for words in side for word in words] for side in sides)
    links = zip(*(column.tolist() for column in align(*map(_one_token_each, sides))), strict=True)
    for _, run in groupby(links, lambda link: link[0]):
        yield [
            Stretch("".join(said[i : i + n]), "".join(heard[j : j + m])) for _, i, n, j, m in run
        ]


def _one_token_each(texts: list[list[str]]) -> Tokens:
    return tokenise(
        [" ".join(_NOT_PLAIN.sub("", word.lower()) or "x" for word in words) for words in texts]
    )
