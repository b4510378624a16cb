"""From counted habits to the arrays that typesetting reads."""

from collections import Counter, defaultdict
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from mishear.compiled.jit import flat
from mishear.compiled.lookup import Index, build_index, find_many
from mishear.compiled.random import mix
from mishear.compiled.strings import Strings, to_arrow, to_strings
from mishear.text.alphabet import Alphabet, alphabet
from mishear.text.expressions.languages import English, Language
from mishear.text.tokens import tokenise
from mishear.text.variants import VARIANTS
from mishear.text.writing import choices, marks
from mishear.text.writing.choices import KEEP, NO_MARK, Choice
from mishear.text.writing.marks import CASES, LOWER, MIXED, TITLE, UPPER, case_of_word

NAMES = Path(__file__).with_name("names") / "english.txt"
NO_NAMES = NAMES.with_name("english-common.txt")

COMMON, LISTED = 4, 7
NUMBER, JOINING, VARIES, NAME = 8, 16, 32, 64
"""A word's flags. Its LISTED bits hold its case in the list of names, or COMMON."""

_MOST_MARKS = 8
_PUNCTUATED = 0.05  # Marks for each utterance.
_ROUNDS = 4
_INDEPENDENCE = 0.85  # Two neighbours tell partly the same thing.
_HABITUAL = 10


class Weights(NamedTuple):
    """An outcome's weight is its chance in a setting, times a factor for each word near it."""

    chances: np.ndarray
    """By given, setting and outcome."""
    factors: np.ndarray
    """By word, role and outcome, against the first outcome, whose place holds the largest."""


class Variants(NamedTuple):
    rows: Index
    """From the id of a word, or a mix of two."""
    said: Strings
    written: Strings
    chances: np.ndarray


class Typography(NamedTuple):
    letters: Alphabet
    rows: Index
    """From a word's id to its row in `flags` and all `factors`. The last is for unknown words."""
    flags: np.ndarray
    gap: Weights
    gaps: Strings
    ending: Weights
    endings: Strings
    case: Weights
    opening: Weights
    variants: Variants
    spelling_rows: Index
    spellings: Strings
    """Those in mixed case, such as "YouTube"."""
    pronoun: int
    """The row of "I", whose case "I'd" shares, although its id is that of "ID"."""
    punctuated: bool
    inverted: bool
    """Questions open with ¿."""
    digits: bool
    """Some expressions are not left in words."""


class Counts:
    """The count table as NumPy arrays, with its words numbered."""

    def __init__(self, table: pl.DataFrame) -> None:
        self._names, self._codes = {}, {}
        for name in ("habit", "given", "word", "outcome"):
            coded = to_arrow(to_strings(table[name])).dictionary_encode()
            # Arrow's own way to NumPy imports pandas, which takes longer than all of this.
            self._names[name] = coded.dictionary.to_pylist()
            self._codes[name] = flat(np.from_dlpack(coded.indices))
        self.setting = flat(table["setting"].to_numpy())
        self.count = flat(table["count"].to_numpy(), float)
        self.words: list[str] = self._names["word"]
        self.word = self._codes["word"]

    def places(self, column: str, names: Any) -> np.ndarray:
        """The place of each row's value among `names`, or -1."""
        places = {name: place for place, name in enumerate(names)}
        return flat([places.get(name, -1) for name in self._names[column]])[self._codes[column]]

    def totals(self, habit: str) -> Counter[str]:
        """How often each outcome came."""
        rows, names = self.places("habit", [habit]) == 0, self._names["outcome"]
        sums = np.bincount(self._codes["outcome"][rows], self.count[rows], len(names))
        return +Counter(dict(zip(names, sums.tolist(), strict=True)))

    def rows(self, habit: str) -> list[tuple[Any, ...]]:
        """Each given, setting, word, outcome and count."""
        rows = np.flatnonzero(self.places("habit", [habit]) == 0)
        given, word, outcome = (
            [self._names[name][code] for code in self._codes[name][rows].tolist()]
            for name in ("given", "word", "outcome")
        )
        numbers = self.setting[rows].tolist(), self.count[rows].tolist()
        return list(zip(given, numbers[0], word, outcome, numbers[1], strict=True))


def fit_typography(
    counts: Counts, vocabulary: list[str], language: Language, digits: bool
) -> Typography:
    names, common = (
        path.read_text(encoding="utf-8").split() if isinstance(language, English) else []
        for path in (NAMES, NO_NAMES)
    )
    variants, varying = _fit_variants(counts, language)
    flagged: dict[int, list[str]] = {TITLE: [], UPPER: [], MIXED: []}
    for name in names:
        flagged[case_of_word(name)].append(name)
    spellings = flagged[MIXED] + [word for word in vocabulary if case_of_word(word) == MIXED]
    flagged |= {NUMBER: list(language.number_words), JOINING: list(language.joining_words)}
    flagged |= {COMMON: common, VARIES: varying, NAME: names + _mostly_capitalised(counts)}
    rows, flags, word_rows = _number_words(counts, flagged)

    gaps, endings = (_commonest(counts, it) for it in (choices.GAP, choices.ENDING))
    gap_marks, ending_marks = (counts.totals(it.habits[0]) for it in (choices.GAP, choices.ENDING))
    written = sum(n for mark, n in (gap_marks + ending_marks).items() if mark.strip(" -"))
    punctuated = written >= _PUNCTUATED * ending_marks.total()
    asked = counts.totals("question")

    def fit(choice: Choice, outcomes: Any, priors: np.ndarray) -> Weights:
        return _fit(counts, choice, outcomes, priors, word_rows, flags)

    return Typography(
        alphabet(),
        rows,
        flags,
        fit(choices.GAP, gaps, _mark_priors(gaps, gap_marks, punctuated)),
        to_strings(gaps),
        fit(choices.ENDING, endings, _mark_priors(endings, ending_marks, punctuated)),
        to_strings(endings),
        fit(choices.CASE, CASES, _case_priors(counts.totals("case"))),
        fit(choices.OPENING, CASES[:2], _opening_priors(counts.totals("opening"))),
        variants,
        build_index(_ids(spellings)),
        to_strings(spellings),
        int(find_many(rows, _ids(["i"]))[0]),
        punctuated,
        2 * asked["¿"] > asked["?"],
        digits,
    )


def _mostly_capitalised(counts: Counts) -> list[str]:
    votes = np.where(counts.places("outcome", ["lower"]) == 0, -counts.count, counts.count)
    votes *= counts.places("habit", ["case"]) == 0
    return [counts.words[word] for word in np.flatnonzero(np.bincount(counts.word, votes) > 0)]


def _ids(words: list[str]) -> np.ndarray:
    """The id of each text's first word, or 0."""
    tokens = tokenise(words)
    return np.where(tokens.sizes() > 0, np.append(tokens.ids, 0)[tokens.offsets[:-1]], 0)


def _number_words(
    counts: Counts, flagged: dict[int, list[str]]
) -> tuple[Index, np.ndarray, np.ndarray]:
    """The index of words, each row's flags, and the row of each of the counts' words.

    Words that were never counted share a row with all that have the same flags.
    """
    counted, listed = _ids(counts.words), {flag: _ids(it) for flag, it in flagged.items()}
    ids = np.unique(np.concatenate([counted, *listed.values()]))
    flags = np.zeros(len(ids), np.int64)
    for flag, members in listed.items():
        flags[np.searchsorted(ids, members)] |= flag
    flags[flags & LISTED > COMMON] &= ~COMMON
    own = np.isin(ids, counted)
    shared = 2 * NAME
    index = build_index(ids, np.where(own, np.cumsum(own) - 1, own.sum() + shared - 1 - flags))
    return index, np.append(flags[own], np.arange(shared)[::-1]), find_many(index, counted)


def _commonest(counts: Counts, choice: Choice) -> list[str]:
    totals = sorted(counts.totals(choice.habits[0]).items(), key=lambda it: (-it[1], it[0]))
    return list(dict.fromkeys([NO_MARK, KEEP, *dict(totals)]))[:_MOST_MARKS]


def _shares(outcomes: Any, totals: Counter[str]) -> np.ndarray:
    counts = np.array([totals[outcome] for outcome in outcomes], float)
    return counts / max(counts.sum(), 1)


def _mark_priors(outcomes: list[str], totals: Counter[str], punctuated: bool) -> np.ndarray:
    """What becomes of a mark that the references never held."""
    drop, keep = np.eye(len(outcomes))[:2]
    priors = np.tile(keep if punctuated else drop, (len(marks.MARKS), 1))
    priors[marks.NONE] = _shares(outcomes, totals) if totals else drop
    priors[marks.JOINT], priors[marks.HYPHEN] = drop, keep
    return priors


def _case_priors(totals: Counter[str]) -> np.ndarray:
    """Capitals that the references never held stay, unless the recogniser has only one case."""
    shares, priors = _shares(CASES, totals), np.eye(len(CASES))
    if shares[LOWER] > 0.995 or shares[UPPER] > 0.5:
        priors[:] = priors[shares.argmax()]
    return priors


def _opening_priors(totals: Counter[str]) -> np.ndarray:
    return np.tile(_shares(CASES[:2], totals), (3, 1)) if totals else np.eye(2)[[0, 1, 1]]


def _fit(
    counts: Counts,
    choice: Choice,
    outcomes: Any,
    priors: np.ndarray,
    word_rows: np.ndarray,
    flags: np.ndarray,
) -> Weights:
    role, outcome = counts.places("habit", choice.habits), counts.places("outcome", outcomes)
    given = counts.places("given", choice.givens)
    used = (role >= 0) & (outcome >= 0) & (given >= 0) & (counts.setting < choice.settings)
    role, outcome, given, setting, count = (
        column[used] for column in (role, outcome, given, counts.setting, counts.count)
    )
    word, weight, settings = word_rows[counts.word[used]], count * (role == 0), choice.settings
    if choice in (choices.CASE, choices.OPENING):
        # A new word is like other words, not like other uses: "the" counts as much as "Ollie".
        weight = weight / np.bincount(word, weight).clip(1)[word]
        listed = flags[word] & LISTED if choice is choices.CASE else flags[word] // NAME
        setting, settings = setting + settings * listed, settings * (COMMON + 1)

    seen = np.zeros((len(priors), settings, len(outcomes)))
    np.add.at(seen, (given, setting, outcome), weight)
    # A setting leans on its twin, which differs only in whether the input is plain, and then on
    # all the settings of its class of words.
    each = np.arange(settings)
    twin = each + choice.plain * (1 - 2 * (each // choice.plain % 2))
    by_class = seen.reshape(len(seen), -1, choice.settings, len(outcomes)).sum(2)
    pooled = by_class[:, ::COMMON].sum(1) if choice is choices.CASE else seen.sum(1)  # No names.
    chances = _smooth(by_class, _smooth(pooled, priors, 0.5)[:, None], 0.5)
    chances = chances.repeat(choice.settings, 1)
    chances = _smooth(seen, _smooth(seen + seen[:, twin], chances, 2.0), 2.0)
    shape, usual = (len(flags), len(choice.habits), len(outcomes)), chances[given, setting]
    factors = _fit_factors(word * shape[1] + role, usual, outcome, count, shape, choice.smoothing)
    if choice is choices.CASE:
        shape, usual = (len(flags), 3, len(outcomes)), usual * factors[word, 0]
        cells = word * 3 + setting % 3
        factors = factors * _fit_factors(cells, usual, outcome, count, shape, choice.smoothing)
    elif len(choice.habits) > 1:
        factors **= _INDEPENDENCE
    factors /= factors[..., :1].clip(1e-9)
    factors[..., 0] = reduce(np.maximum, np.moveaxis(factors, -1, 0)[1:])
    return Weights(flat(chances, np.float32), flat(factors, np.float32))


def _smooth(seen: np.ndarray, prior: np.ndarray, strength: float) -> np.ndarray:
    return (seen + strength * prior) / (seen.sum(-1, keepdims=True) + strength)


def _fit_factors(
    cells: np.ndarray,
    chances: np.ndarray,
    outcome: np.ndarray,
    count: np.ndarray,
    shape: tuple[int, int, int],
    smoothing: float,
) -> np.ndarray:
    """Scale each word's factors until its expected counts are its own, smoothed."""
    used, cells = np.unique(cells, return_inverse=True)
    chances, size = flat(chances.T, np.float32), len(used)  # By outcome, as each is summed apart.

    def expected(weights: np.ndarray) -> np.ndarray:
        scale = count / np.maximum(weights.sum(0), 1e-30)
        return np.stack([np.bincount(cells, row * scale, size) for row in weights])

    seen = np.bincount(outcome * size + cells, count, shape[2] * size).reshape(shape[2], size)
    total, usual = seen.sum(0), expected(chances)
    wanted = (seen * total + smoothing * usual) / (total + smoothing) + 1e-12
    fitted = flat(wanted / (usual + 1e-12), np.float32)
    for _ in range(_ROUNDS - 1):
        fitted *= wanted / (expected(chances * fitted.take(cells, 1)) + 1e-12)
    factors = np.ones(shape, np.float32)
    factors.reshape(-1, shape[2])[used] = fitted.T
    return factors


def _fit_variants(counts: Counts, language: Language) -> tuple[Variants, list[str]]:
    """Each phrase's commonest other form and its chance, and the phrases."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for phrase, _, _, written, count in counts.rows("variant") * isinstance(language, English):
        forms[phrase][written] += count
    for phrase, seen in list(forms.items()):  # A spelling that it never wrote gives way to its own.
        for other in VARIANTS.get(phrase, ()):
            if other not in forms and seen[phrase] >= _HABITUAL and "'" not in phrase + other:
                forms[other][phrase] = 1
    respelled = counts.rows("spelling")
    for _, _, word, written, count in respelled:
        forms[word][written] += count
    cased = (counts.places("habit", ["case", "opening"]) >= 0) * counts.count
    as_written = dict(zip(counts.words, np.bincount(counts.word, cased).tolist(), strict=True))
    for _, _, word, _, _ in respelled:
        forms[word][word] = as_written[word]
    said, others, chances = ["uh huh"], ["uh huh"], [0.0]  # Its "uh" is no filler.
    # "Its" and "it's" share an id, which goes to the one that changes more often.
    for phrase, seen in sorted(forms.items(), key=lambda it: (it[1].total() - it[1][it[0]], it[0])):
        total, same = seen.total(), seen.pop(phrase, 0)
        if seen:
            said.append(phrase)
            others.append(max(sorted(seen), key=seen.__getitem__))
            chances.append(1 - same / total)
    tokens = tokenise(said)
    first, last = tokens.ids[tokens.offsets[:-1]], tokens.ids[tokens.offsets[1:] - 1]
    rows = build_index(np.where(tokens.sizes() > 1, mix(first, last), first))
    return Variants(rows, to_strings(said), to_strings(others), flat(chances, float)), said
