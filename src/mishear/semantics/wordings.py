"""Learn how slot values are worded: `pricerange=moderate` is also "moderately priced"."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import polars as pl
from rapidfuzz import fuzz, process

from mishear.semantics.gazetteer import build_gazetteer, find_all_mentions
from mishear.semantics.ontology import Ontology
from mishear.text.acts import Item, parse_act
from mishear.text.tokens import tokenise

RARELY = 0.05
"""A value that is found in less than this share of its sentences is not said in so many words."""

_DOMINANT = 0.6  # Such a value still has wordings if one of them covers this share: 2 is "two".
_SIMILAR_SPELLING = 72
_NEIGHBOUR_SLACK = 0.2
_FAITHFUL, _FEWEST_MEETINGS, _BY_CHANCE = 0.9, 3, 0.01

WordRange = tuple[int, int]


class Wording(NamedTuple):
    value: Item
    text: str
    literal: bool


class Mention(NamedTuple):
    """A range of words, and every value that they can stand for."""

    first: int
    stop: int
    readings: dict[Item, Wording]


class Sentences:
    """Distinct pairs of a text and its act. Word positions count through all of them."""

    def __init__(self, texts: pl.Series, acts: pl.Series) -> None:
        self.tokens = tokenise(texts)
        self.ids: list[int] = self.tokens.ids.tolist()
        self.spans: list[WordRange] = list(pairwise(self.tokens.offsets.tolist()))
        self.data = self.tokens.texts.data.tobytes()
        values = {act: _values_of(act) for act in acts.unique()}
        self.values = [values[act] for act in acts]

    def text(self, first: int, stop: int) -> str:
        """A range of words as it is written."""
        return self.data[self.tokens.starts[first] : self.tokens.stops[stop - 1]].decode()

    def word_at(self, at: int, span: WordRange) -> str:
        """A word in lower case, or nothing if the place is outside the sentence."""
        return self.text(at, at + 1).lower() if span[0] <= at < span[1] else ""

    def mentions(self, wordings: list[Wording]) -> list[list[Mention]]:
        gazetteer, nodes = build_gazetteer(wording_table(wordings))
        readings: dict[int, dict[Item, Wording]] = defaultdict(dict)
        for node, wording in zip(nodes.tolist(), wordings, strict=True):
            readings[node].setdefault(wording.value, wording)
        found, offsets = find_all_mentions(gazetteer, self.tokens)
        mentions = [Mention(first, stop, readings[node]) for node, first, stop in found.tolist()]
        return [mentions[start:stop] for start, stop in pairwise(offsets.tolist())]


def wording_table(wordings: list[Wording]) -> pl.DataFrame:
    columns = {"wording": [w.text for w in wordings], "slot": [w.value.slot for w in wordings]}
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))


def learn_wordings(sentences: Sentences, ontology: Ontology, precision: float) -> list[Wording]:
    """Each value's own name, then other words that signal it at least `precision` of the time."""
    listed = [Item(slot, value) for slot, values in ontology.items() for value in values]
    literals = _literals({*listed, *(value for values in sentences.values for value in values)})
    if not literals:
        return []
    guesses = _Guesser(sentences, sentences.mentions(literals), precision).wordings()
    return literals + _confirmed(sentences, literals, guesses, precision)


def _values_of(act: str) -> list[Item]:
    return sorted({item for part in parse_act(act) for item in part.items if item.value})


def _literals(values: set[Item]) -> list[Wording]:
    wordings = [Wording(value, str(value.value), True) for value in sorted(values)]
    sizes = tokenise([wording.text for wording in wordings]).sizes()
    return [wording for wording, size in zip(wordings, sizes, strict=True) if size]


class _Guesser:
    """Looks for the words that state each value of each sentence, besides the value's name."""

    def __init__(self, sentences: Sentences, named: list[list[Mention]], precision: float) -> None:
        self.sentences = sentences
        self.precision = precision
        self.spellings = [word.casefold() for word in sentences.tokens.spellings().to_pylist()]
        self.free = [True] * len(sentences.ids)
        self.unnamed: list[tuple[WordRange, Item]] = []
        self.named: list[tuple[WordRange, Item, WordRange]] = []
        self.overall: Counter[tuple[int, ...]] = Counter()
        self.with_value: dict[Item, Counter[tuple[int, ...]]] = defaultdict(Counter)
        for span, values, mentions in zip(sentences.spans, sentences.values, named, strict=True):
            for first, stop, _ in mentions:
                self.free[first:stop] = [False] * (stop - first)
            grams = {self._gram(run) for size in (1, 2) for run in self._runs(span, size)}
            self.overall.update(grams)
            for value in values:
                runs = [(first, stop) for first, stop, readings in mentions if value in readings]
                self.named += [(span, value, run) for run in runs]
                if not runs:
                    self.unnamed.append((span, value))
                    self.with_value[value].update(grams)

    def wordings(self) -> list[Wording]:
        found: dict[tuple[Item, tuple[int, ...]], Wording] = {}
        for value, run in chain(self._other_words(), self._longer_names()):
            wording = Wording(value, self.sentences.text(*run), False)
            found.setdefault((value, self._gram(run)), wording)
        return sorted(found.values())

    def _other_words(self) -> Iterator[tuple[Item, WordRange]]:
        for span, value in self.unnamed:
            if core := self._spelt_like(span, value) or self._most_telling(span, value):
                yield value, self._widen(core, span, value)

    def _longer_names(self) -> Iterator[tuple[Item, WordRange]]:
        """Names with a neighbour that is found nowhere else, as in "railway station"."""
        ids = self.sentences.ids
        uses = Counter(value for _, value, _ in self.named)
        slot_uses = Counter(value.slot for value in uses.elements())
        meetings = Counter(
            (value, ids[at])
            for span, value, (first, stop) in self.named
            for at in (first - 1, stop)
            if self._is_free(at, span)
        )

        def joins(at: int, span: WordRange, value: Item) -> bool:
            if not self._is_free(at, span):
                return False
            met, share = meetings[value, ids[at]], uses[value] / slot_uses[value.slot]
            enough = max(_FEWEST_MEETINGS, _FAITHFUL * self.overall[(ids[at],)])
            return met >= enough and share**met < _BY_CHANCE

        for span, value, (first, stop) in self.named:
            run = first - joins(first - 1, span, value), stop + joins(stop, span, value)
            if run != (first, stop):
                yield value, run

    def _is_free(self, at: int, span: WordRange) -> bool:
        return span[0] <= at < span[1] and self.free[at]

    def _gram(self, run: WordRange) -> tuple[int, ...]:
        return tuple(self.sentences.ids[run[0] : run[1]])

    def _runs(self, span: WordRange, size: int) -> Iterator[WordRange]:
        """The runs of words that are no part of a value's name."""
        firsts = range(span[0], span[1] - size + 1)
        return ((at, at + size) for at in firsts if all(self.free[at : at + size]))

    def _signal(self, run: WordRange, value: Item) -> float:
        """How often these words stand in for the value. Once is no evidence."""
        gram = self._gram(run)
        together = self.with_value[value][gram]
        return together / self.overall[gram] if together > 1 else 0

    def _spelt_like(self, span: WordRange, value: Item) -> WordRange | None:
        """Inflections and variant spellings, which need be seen only once."""
        parts = str(value.value).casefold().replace("_", " ").split()
        runs = [run for size in range(1, len(parts) + 2) for run in self._runs(span, size)]
        spelt = ["".join(self.spellings[first:stop]) for first, stop in runs]
        best = process.extractOne(
            "".join(parts), spelt, scorer=fuzz.ratio, score_cutoff=_SIMILAR_SPELLING
        )
        return runs[best[2]] if best else None

    def _most_telling(self, span: WordRange, value: Item) -> WordRange | None:
        for size in (1, 2):
            signal, run = max(
                ((self._signal(run, value), run) for run in self._runs(span, size)),
                default=(0, span),
            )
            if signal >= self.precision:
                return run
        return None

    def _widen(self, core: WordRange, span: WordRange, value: Item) -> WordRange:
        """Take in neighbours that also give the value away, as "priced" does."""
        enough = max(self.precision, self._signal(core, value) - _NEIGHBOUR_SLACK)

        def joins(at: int) -> bool:
            return self._is_free(at, span) and self._signal((at, at + 1), value) >= enough

        first, stop = core
        while joins(first - 1):
            first -= 1
        while joins(stop):
            stop += 1
        return first, stop


def _confirmed(
    sentences: Sentences, literals: list[Wording], guesses: list[Wording], precision: float
) -> list[Wording]:
    """The guesses that hold over all sentences, for values that have a settled way to be said."""
    found: Counter[Wording] = Counter()
    right: Counter[Wording] = Counter()
    everywhere = sentences.mentions(literals + guesses)
    for values, mentions in zip(sentences.values, everywhere, strict=True):
        for mention in mentions:
            for value, wording in mention.readings.items():
                found[wording] += 1
                right[wording] += value in values
    meant = Counter(value for values in sentences.values for value in values)
    precise = [w for w, count in right.items() if count >= precision * found[w] or w.literal]
    # Over all slots, or "any area" would pass for a name of `dontcare`.
    meant_anywhere = Counter(value.value for value in meant.elements())
    right_anywhere: Counter[tuple[str | None, str]] = Counter()
    for wording in precise:
        right_anywhere[wording.value.value, wording.text] += right[wording]
    settled = {w.value for w in precise if w.literal and right[w] >= RARELY * meant[w.value]} | {
        w.value
        for w in precise
        if right_anywhere[w.value.value, w.text] >= _DOMINANT * meant_anywhere[w.value.value]
    }
    return sorted(w for w in precise if w.value in settled and not w.literal)
