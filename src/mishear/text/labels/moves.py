"""Where a span of the reference ends up in the hypothesis."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from mishear.compiled.strings import to_arrow, to_strings
from mishear.text.align import LONGEST_LINK, Links, align
from mishear.text.expressions.languages import language_of
from mishear.text.labels.spans import Entity
from mishear.text.pairs import Reading, agree, with_expressions
from mishear.text.tokens import Tokens, tokenise
from mishear.text.values import same_value

_has_digit = re.compile(r"\d").search


class Side(NamedTuple):
    """A text, its spoken words' ids, and the range of characters in which each is written."""

    text: str
    ids: list[int]
    starts: list[int]
    stops: list[int]


class Pair(NamedTuple):
    """Said word `i` became the heard words from `firsts[i]` up to `lasts[i]`."""

    said: Side
    heard: Side
    firsts: list[int]
    lasts: list[int]

    def move(self, entities: list[Entity]) -> list[Entity]:
        """The entities at their new places, with the true `value`, what was `heard`, and `status`.

        Two that were apart stay apart. Where both went into one expression, it is the first's.
        """
        moved: dict[int, Entity] = {}
        said_end = heard_end = 0
        for at, entity in sorted(enumerate(entities), key=lambda it: it[1]["start"]):
            start, end, status = self._locate(entity["start"], entity["end"])
            if entity["start"] >= said_end and start < heard_end:
                start, end = heard_end, max(end, heard_end)
                start += self.heard.text[start:end][:1] == " "
                status = status if start < end else "lost"
            said_end, heard_end = max(said_end, entity["end"]), max(heard_end, end)
            words, value = self.said.text[entity["start"] : entity["end"]], entity.get("value")
            moved[at] = entity | {
                "start": start,
                "end": end,
                "value": words if value is None else value,
                "heard": self.heard.text[start:end],
                "status": status,
            }
        return [moved[at] for at in range(len(entities))]

    def _locate(self, start: int, end: int) -> tuple[int, int, str]:
        said, heard = self.said, self.heard
        if said.text == heard.text:
            return start, end, "kept"
        words = said.text[start:end]
        low, high = bisect_right(said.stops, start), bisect_left(said.starts, end)
        if low >= high or not words:  # No words, but perhaps a sign, such as "$".
            at = self.lasts[low - 1] if low else 0
            following = heard.starts[at] if at < len(heard.starts) else len(heard.text)
            found = heard.text.find(words, self._end_of(at), following)
            return (found, found + len(words), "kept") if found >= 0 else self._lost(at)
        first, last = self.firsts[low], self.lasts[high - 1]
        if not any(self.firsts[word] < self.lasts[word] for word in range(low, high)):
            return self._lost(first)
        intact = said.ids[low:high] == heard.ids[first:last]
        # A span may cover only part of a word, or leave out a sign, as "400" does in "$400".
        exact = heard.starts[first] + start - said.starts[low]
        there = heard.text[max(exact, 0) : exact + len(words)]
        if intact and exact >= 0 and there.lower() == words.lower():
            return exact, exact + len(words), "kept"
        begin, stop = heard.starts[first], heard.stops[last - 1]
        whole = said.text[said.starts[low] : said.stops[high - 1]]
        became = heard.text[begin:stop]
        # The same words may be written as two values: "fifteen fifty" as $15.50 and as 15-50.
        kept = intact and not (_has_digit(whole) and _has_digit(became))
        return begin, stop, "kept" if kept or same_value(whole, became, None) else "changed"

    def _lost(self, heard_before: int) -> tuple[int, int, str]:
        return self._end_of(heard_before), self._end_of(heard_before), "lost"

    def _end_of(self, heard_words: int) -> int:
        return self.heard.stops[heard_words - 1] if heard_words else 0


def align_texts(references: list[str], hypotheses: list[str]) -> Iterator[Pair]:
    read = {}
    for row in with_expressions(*(to_arrow(to_strings(it)) for it in (references, hypotheses))):
        pair = references[row], hypotheses[row]
        read[row] = agree(language_of(" ".join(pair)), *pair)
    said, heard = (
        tokenise([read[row][side].spoken if row in read else it for row, it in enumerate(texts)])
        for side, texts in enumerate((references, hypotheses))
    )
    ranges = _heard_ranges(said, align(*_anchored(said, heard))) - heard.offsets[said.rows()]
    firsts, lasts = ranges.tolist()
    offsets = said.offsets.tolist()
    for row, sides in enumerate(
        zip(_sides(references, said), _sides(hypotheses, heard), strict=True)
    ):
        words = slice(offsets[row], offsets[row + 1])
        for side, reading in zip(sides, read.get(row, ()), strict=False):
            _place_as_written(side, reading)
        yield Pair(*sides, firsts[words], lasts[words])


def _place_as_written(side: Side, reading: Reading) -> None:
    """Turn ranges of the spoken form into ranges of the text: an expression's words share its."""
    word = shift = 0
    starts, stops, spoken = side.starts, side.stops, reading.spoken.lower()
    for (start, stop, _), said in zip(reading.found, reading.said, strict=True):
        begin = max(spoken.find(said.lower(), start - shift), 0)
        first, last = bisect_left(starts, begin, word), bisect_left(starts, begin + len(said), word)
        for at in range(word, first):
            starts[at], stops[at] = starts[at] + shift, stops[at] + shift
        starts[first:last], stops[first:last] = [start] * (last - first), [stop] * (last - first)
        space = side.text.rfind(" ", start, stop)
        if space > 0 and last - first > 1 and side.text[space + 1].isalpha():  # As in "7 a.m.".
            stops[first : last - 1], starts[last - 1] = [space] * (last - first - 1), space + 1
        word, shift = last, stop - begin - len(said)
    for at in range(word, len(starts)):
        starts[at], stops[at] = starts[at] + shift, stops[at] + shift


def _anchored(said: Tokens, heard: Tokens) -> tuple[Tokens, Tokens]:
    """Both sides cut into rows at as many shared words as possible.

    The fewest edits may pass over a word that was heard right, and so draw it into an entity.
    """
    said_ids, heard_ids = said.ids.tolist(), heard.ids.tolist()
    cuts = [(0, 0)]
    for (i, i_end), (j, j_end) in zip(
        *(pairwise(it.offsets.tolist()) for it in (said, heard)), strict=True
    ):
        runs = LCSseq.opcodes(said_ids[i:i_end], heard_ids[j:j_end]).as_matching_blocks()
        cuts += [(i + run.a + n, j + run.b + n) for run in runs for n in (0, run.size)]
    said_cuts, heard_cuts = np.array(cuts).T.copy()
    return said._replace(offsets=said_cuts), heard._replace(offsets=heard_cuts)


def _heard_ranges(said: Tokens, links: Links) -> np.ndarray:
    """What words merge into belongs to the longest of them, so that spans never come to overlap."""
    places = np.minimum(links.said_at[:, None] + np.arange(LONGEST_LINK), len(said.ids))
    lengths = np.append(said.stops - said.starts, 0)[places]
    owners = links.said_at + (
        lengths * (np.arange(LONGEST_LINK) < links.said_size[:, None])
    ).argmax(1)
    link = np.repeat(np.arange(len(owners)), links.said_size)
    beyond = np.arange(len(said.ids)) - owners[link]
    return links.heard_at[link] + links.heard_size[link] * np.stack([beyond > 0, beyond >= 0])


def _sides(texts: list[str], tokens: Tokens) -> Iterator[Side]:
    # Tokens count bytes through the batch. Spans count characters within a row.
    characters = np.append(0, np.cumsum(tokens.texts.data & 0xC0 != 0x80))
    origins = characters[tokens.texts.offsets[tokens.rows()]]
    starts, stops = ((characters[at] - origins).tolist() for at in (tokens.starts, tokens.stops))
    ids, offsets = tokens.ids.tolist(), tokens.offsets.tolist()
    for text, words in zip(texts, map(slice, offsets, offsets[1:]), strict=False):
        yield Side(text, ids[words], starts[words], stops[words])
