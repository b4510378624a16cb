"""How confusable the phrases of a grammar are, before anyone has spoken them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from mishear.errors import MishearError
from mishear.phonetics.constants import Constants
from mishear.phonetics.curves import Curve
from mishear.phonetics.pronounce import LONGEST_PHRASE, Pronouncer
from mishear.phonetics.rivals import Found, Rivals
from mishear.text.tokens import tokenise

MOST_PHRASES = 20_000

_RIVALS = 128
_DEFAULTS = Constants()


class Pair(NamedTuple):
    said: str
    heard: str
    probability: float
    """That `said` is heard as `heard`."""
    distance: float
    homophones: bool


@dataclass(frozen=True)
class GrammarAnalysis:
    phrases: int
    acoustic_perplexity: float
    """The inverse geometric mean of P(said | said), with homophones left out (Eq. 8)."""
    predicted_wer: float
    mean_distance: float
    right: Curve
    wrong: Curve
    pairs: list[Pair]
    """The riskiest first, each in its likelier direction. Every pair of homophones is there."""
    unpronounced: list[str]


class Grammar:
    """Equally likely phrases. Those with the same words count once, as first spelled."""

    def __init__(
        self, phrases: Iterable[str], pronouncer: Pronouncer, constants: Constants = _DEFAULTS
    ) -> None:
        self.pronouncer, self.constants = pronouncer, constants
        spellings = _distinct(phrases)
        self.words = list(spellings)
        """The word ids of each phrase."""
        self.phrases = list(spellings.values())
        self.variants = [pronouncer.pronounce_phrase(phrase) for phrase in self.phrases]
        if not any(self.variants):
            raise MishearError("the grammar has no phrase that can be pronounced")
        self._rivals = Rivals(self.variants, constants.grammar_sharpness)

    @cached_property
    def mean_distance(self) -> float:
        return self._rivals.mean_distance()

    def rivals_of(self, variants: list[str], own: int = -1) -> tuple[Found, np.ndarray]:
        """The phrases other than `own` that these sounds may be heard as, and the odds of each."""
        found = self._rivals.of(variants, _RIVALS, own)
        bias = np.where(found.closest > 0, self.constants.grammar_bias, 0.0)
        return found, np.exp(bias - self.constants.grammar_sharpness * found.distances)


def analyse_grammar(
    phrases: Iterable[str],
    pronouncer: Pronouncer | None = None,
    constants: Constants = _DEFAULTS,
    most_pairs: int = 10,
) -> GrammarAnalysis:
    grammar = Grammar(phrases, pronouncer or Pronouncer(), constants)
    spoken = [said for said, variants in enumerate(grammar.variants) if variants]
    surprise = edits = 0.0
    pairs: list[Pair] = []
    for said in spoken:
        found, odds = grammar.rivals_of(grammar.variants[said], said)
        chances = odds / (1 + odds.sum())
        surprise += math.log1p(odds[found.closest > 0].sum())
        rivals = found.entries.tolist()
        edits += chances @ [
            Levenshtein.distance(grammar.words[said], grammar.words[r]) for r in rivals
        ]
        shown = np.lexsort((-chances, found.closest > 0))[: most_pairs + sum(found.closest == 0)]
        for at in shown:
            names = grammar.phrases[said], grammar.phrases[rivals[at]]
            closest = float(found.closest[at])
            pairs.append(Pair(*names, float(chances[at]), closest, closest == 0))
    return GrammarAnalysis(
        phrases=len(grammar.phrases),
        acoustic_perplexity=math.exp(surprise / len(spoken)),
        predicted_wer=float(edits) / sum(len(grammar.words[said]) for said in spoken),
        mean_distance=grammar.mean_distance,
        right=constants.right.at(grammar.mean_distance),
        wrong=constants.wrong.at(grammar.mean_distance),
        pairs=_riskiest(pairs, most_pairs),
        unpronounced=[p for p, v in zip(grammar.phrases, grammar.variants, strict=True) if not v],
    )


def _riskiest(pairs: list[Pair], most: int) -> list[Pair]:
    once: dict[frozenset[str], Pair] = {}
    for pair in sorted(pairs, key=lambda pair: (not pair.homophones, -pair.probability)):
        once.setdefault(frozenset((pair.said, pair.heard)), pair)
    return [pair for rank, pair in enumerate(once.values()) if rank < most or pair.homophones]


def _distinct(phrases: Iterable[str]) -> dict[tuple[int, ...], str]:
    listed = list(phrases)
    if isinstance(phrases, str) or not all(isinstance(phrase, str) for phrase in listed):
        raise MishearError("a grammar is a list of phrases, each a string")
    if len(listed) > MOST_PHRASES:
        raise MishearError(f"the grammar has more than {MOST_PHRASES:,} phrases")
    tokens = tokenise(listed)
    ids, offsets = tokens.ids.tolist(), tokens.offsets.tolist()
    spellings: dict[tuple[int, ...], str] = {}
    for phrase, start, stop in zip(listed, offsets, offsets[1:], strict=False):
        if stop - start > LONGEST_PHRASE:
            raise MishearError(f"the phrase {phrase[:40]!r}... has over {LONGEST_PHRASE} words")
        # Phrases with no words, such as "#" and "*", still differ from each other.
        spellings.setdefault(tuple(ids[start:stop]) or (0, len(spellings)), phrase)
    return spellings
