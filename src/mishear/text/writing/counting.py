"""Count a recogniser's habits of writing, in one table that merges by addition."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.compiled.jit import kernel
from mishear.compiled.strings import Strings, cut, to_arrow
from mishear.text.align import align
from mishear.text.expressions.languages import UNSPACED
from mishear.text.pairs import may_differ_by_habit, read_aloud, rewrites, words_of
from mishear.text.tokens import Tokens, tokenise
from mishear.text.variants import FILLERS, VARIANTS
from mishear.text.writing import choices, marks
from mishear.text.writing.choices import KEEP, NO_MARK
from mishear.text.writing.forms import seen_forms
from mishear.text.writing.marks import LOWER, NONE, QUOTE, SIGN, TITLE

COLUMNS = {
    "habit": pl.String,
    "given": pl.String,
    "setting": pl.Int32,
    "word": pl.String,
    "outcome": pl.String,
    "count": pl.Int64,
}

_LONGEST_MARK = 4
_LONGEST_WORD = 32


class _Looks(NamedTuple):
    """Each word's case and the mark after it, and whether each text is plain."""

    cases: np.ndarray
    marks: np.ndarray
    gap_stops: np.ndarray
    plain: np.ndarray


def count_habits(references: Any, hypotheses: Any, language: str = "en") -> pl.DataFrame:
    said, heard = read_aloud(references, hypotheses, language)
    said_words, heard_words = tokenise(said), tokenise(heard)
    seen = Counter(seen_forms(references, hypotheses, language))
    seen.update(_variants(said, heard, heard_words))
    seen.update(_inverted(heard))
    rows = pl.DataFrame([(*row, count) for row, count in seen.items()], COLUMNS, orient="row")
    return pl.concat([rows, *_typography(said_words, heard_words)])


def _inverted(heard: pa.Array) -> dict[tuple, int]:
    texts = pl.Series(heard)
    asked, opened = (int(texts.str.contains(mark, literal=True).sum()) for mark in "?¿")
    counts = {("question", "", 0, "", "?"): asked, ("question", "", 0, "", "¿"): opened}
    return {row: count for row, count in counts.items() if count}


def _variants(said: pa.Array, heard: pa.Array, words: Tokens) -> Counter[tuple]:
    """How each phrase that has variants was written."""
    longer = pl.Series(heard).filter(words.sizes() > 1).str.to_lowercase()
    lone = pl.Series(heard).filter(words.sizes() == 1).str.to_lowercase()
    counts = _phrases(longer, [*VARIANTS, *FILLERS]) + _phrases(lone, list(VARIANTS))
    seen = Counter({("variant", phrase, 0, "", phrase): n for phrase, n in counts.items()})
    rows = may_differ_by_habit(said, heard)
    for pair in zip(said.take(rows).to_pylist(), heard.take(rows).to_pylist(), strict=True):
        reference, hypothesis = map(words_of, pair)
        for start, stop, phrase in rewrites(reference, hypothesis):
            written = " ".join(hypothesis[start:stop])
            if phrase in VARIANTS or phrase in FILLERS:
                seen["variant", phrase, 0, "", written] += 1
                # A channel hears it as what was said, so it is no example of its own phrase.
                seen["variant", written, 0, "", written] -= written in counts
    return +seen


def _phrases(texts: pl.Series, phrases: list[str]) -> Counter[str]:
    spaced = " " + texts.str.replace_all(r"\buh[ -]huh|[^\w' ]", " | ") + " "
    found = spaced.str.extract_many([f" {phrase} " for phrase in phrases], overlapping=True)
    counts = found.explode().drop_nulls().str.strip_chars().value_counts()
    return Counter(dict(counts.iter_rows()))


def _typography(said: Tokens, heard: Tokens) -> Iterator[pl.DataFrame]:
    """Compare each hypothesis with its words in the reference's marks and capitals."""
    source, written = _looks(said), _looks(heard)
    rows, places, sizes = heard.rows(), heard.places(), heard.sizes()
    first, last = places == 0, places == sizes[rows] - 1
    source_word, given_case, given_mark = _as_given(said, heard, source, last)
    plain, opener = source.plain[rows], heard.offsets[rows]
    capitalised = written.cases[opener] != LOWER
    outcomes = _gap_outcomes(heard, written, given_mark, last)
    words = pl.Series(heard.spellings()).str.to_lowercase()
    words = words.zip_with(words.str.len_chars() <= _LONGEST_WORD, pl.Series([""]))

    def count(
        choice: choices.Choice, role: int, where: np.ndarray, word: np.ndarray, *seen: Any
    ) -> pl.DataFrame:
        given, setting, outcome = seen
        events = pl.DataFrame({"given": given, "setting": setting, "outcome": outcome})
        events = events.with_columns(word=words.gather(word.clip(0))).filter(where)
        counts = events.drop_nulls().group_by(events.columns).len("count")
        names = pl.Series(choice.givens).gather(counts["given"])
        counts = counts.with_columns(habit=pl.lit(choice.habits[role]), given=names)
        return counts.select(list(COLUMNS)).cast(COLUMNS)  # type: ignore[arg-type]

    kept = source_word >= 0
    yield _respellings(pl.Series(said.spellings(source_word[kept])), words.filter(kept))

    this = np.arange(len(rows))
    paused = written.marks > marks.HYPHEN
    pauses: np.ndarray = np.cumsum(paused) - paused
    setting = choices.gap_setting(plain, capitalised, pauses > pauses[opener])
    seen = given_mark, setting, outcomes
    yield count(choices.GAP, choices.NEXT, ~last, np.roll(this, -1), *seen)
    yield count(choices.GAP, choices.PREVIOUS, ~last & ~first, this, *seen)
    yield count(choices.GAP, choices.FIRST, ~last & first, this, *seen)

    seen = given_mark, choices.ending_setting(setting, sizes[rows]), outcomes
    yield count(choices.ENDING, choices.LAST, last, this, *seen)
    yield count(choices.ENDING, choices.OPENER, last & ~first, opener, *seen)

    opens = first | np.roll(_ends_sentence(written.marks), 1)
    opened = first | np.roll(_ends_sentence(given_mark), 1)
    has_case = (words != words.str.to_uppercase()).to_numpy()
    within, capital = ~opens & has_case, written.cases != LOWER
    distinct = np.unique(heard.ids, return_inverse=True)[1]
    name = (np.bincount(distinct, within * np.where(capital, 1, -1)) > 0)[distinct]
    joined = (written.marks == NONE) & ~last
    company = np.where(joined & np.roll(name, -1), choices.BEFORE_NAME, choices.ALONE)
    company[np.roll(capital & within & joined, 1)] = choices.AFTER_NAME
    given = np.where(opened & (given_case == TITLE), LOWER, given_case)
    setting = choices.case_setting(plain, company, heard.stops - heard.starts)
    seen = given, setting, pl.Series(marks.CASES)[written.cases]
    words = words.str.replace(r"^i'.*", "i")
    yield count(choices.CASE, 0, within, this, *seen)

    titled = np.append(source.cases, LOWER)[said.offsets[rows]] != LOWER
    given = np.where(first, titled, choices.SENTENCE)
    cases = pl.Series(marks.CASES).gather(np.minimum(written.cases, TITLE))
    yield count(choices.OPENING, 0, opens & has_case, this, given, plain * 1, cases)


def _respellings(said: pl.Series, heard: pl.Series) -> pl.DataFrame:
    """Words that were heard right and written with other apostrophes."""
    pairs = pl.DataFrame({"word": said.str.to_lowercase(), "outcome": heard})
    counts = pairs.filter(pl.col("word") != pl.col("outcome"), pl.col("outcome") != "")
    counts = counts.group_by("word", "outcome").len("count")
    counts = counts.with_columns(habit=pl.lit("spelling"), given=pl.lit(""), setting=0)
    return counts.select(list(COLUMNS)).cast(COLUMNS)  # type: ignore[arg-type]


def _ends_sentence(found: np.ndarray) -> np.ndarray:
    return (found >= marks.STOP) & (found <= marks.QUESTION)


def _as_given(
    said: Tokens, heard: Tokens, source: _Looks, last: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each heard word: the said word that it kept or -1, and the case and the following mark
    that a channel would give it."""
    links = align(said, heard)
    link = np.repeat(np.arange(len(links.row)), links.heard_size)
    said_at, said_size, rows = links.said_at[link], links.said_size[link], heard.rows()
    ids, cases = np.append(said.ids, 0), np.append(source.cases, LOWER)
    kept = (said_size == 1) & (ids[said_at] == heard.ids)
    closes = (np.diff(link, append=-1) != 0) & (said_size > 0)
    closes &= said_at + said_size < said.offsets[rows + 1]
    after = np.append(source.marks, NONE)
    mark = np.where(closes, after[said_at + said_size - 1], NONE)
    resumes = np.roll(said_at, -1)
    aside = (resumes > said_at + said_size) & (mark == marks.COMMA) & (after[resumes - 1] == mark)
    mark[aside] = NONE
    unmarked = (mark <= marks.HYPHEN) & ~(kept & np.roll(kept, -1))
    mark[unmarked] = np.where(_unspaced(heard), marks.JOINT, NONE)[unmarked]
    ending = np.where(said.sizes()[rows] > 0, after[said.offsets[rows + 1] - 1], NONE)
    long = np.append(said.stops - said.starts, 0)[said_at] > 2
    within = (said_at > said.offsets[rows]) & (said_at < said.offsets[rows + 1])
    replaced = np.minimum(cases[said_at], TITLE) * (long & within)
    case = np.where(kept, cases[said_at], replaced)
    return np.where(kept, said_at, -1), case, np.where(last, ending, mark)


def _gap_outcomes(heard: Tokens, written: _Looks, given: np.ndarray, last: np.ndarray) -> pl.Series:
    """What follows each word, or null where that was no choice."""
    gaps = pl.Series(to_arrow(cut(heard.texts.data, heard.stops, written.gap_stops)))
    tidy = {gap: _tidy(gap) for gap in gaps.unique()}
    gap, ending = pl.lit(gaps.replace_strict(tidy, return_dtype=pl.String)), pl.lit(last)
    outcome = (
        pl.when(pl.lit((given == SIGN) | (written.marks == SIGN)))
        .then(None)
        .when(pl.lit((given == QUOTE) & (written.marks == QUOTE)))
        .then(pl.lit(KEEP))
        .when(ending)
        .then(gap.str.strip_chars())
        .when((gap == " ") & ~pl.lit(_unspaced(heard)))
        .then(pl.lit(NO_MARK))
        .otherwise(gap)
    )
    return pl.select(outcome).to_series()


def _unspaced(tokens: Tokens) -> np.ndarray:
    """Whether each word, or the next, is a character of a script that needs no spaces."""
    wide = np.flatnonzero(tokens.texts.data[tokens.starts] >= 0xE0)
    found = np.zeros(len(tokens.ids), bool)
    found[wide] = pl.Series(tokens.spellings(wide)).str.contains(f"^[{UNSPACED}]").to_numpy()
    return found | np.roll(found, -1)


def _tidy(gap: str) -> str | None:
    """Without the marks that come in pairs."""
    kept = "".join(c for c in gap if c not in "¿¡" and marks.mark_of_character(ord(c)) < QUOTE)
    kept = re.sub(r"\s+", " ", kept)
    return kept if len(kept) <= _LONGEST_MARK else None


def _looks(tokens: Tokens) -> _Looks:
    cases, found, stops = np.empty((3, len(tokens.ids)), np.int64)
    looks = _Looks(cases, found, stops, np.empty(len(tokens.offsets) - 1, bool))
    _look(tokens.texts, tokens.starts, tokens.stops, tokens.offsets, looks)
    return looks


@kernel
def _look(
    texts: Strings, starts: np.ndarray, stops: np.ndarray, offsets: np.ndarray, looks: _Looks
) -> None:
    for row in range(len(offsets) - 1):
        looks.plain[row] = marks.is_plain(texts.data, texts.offsets[row], texts.offsets[row + 1])
        for word in range(offsets[row], offsets[row + 1]):
            inner = word + 1 < offsets[row + 1]
            stop = looks.gap_stops[word] = starts[word + 1] if inner else texts.offsets[row + 1]
            looks.cases[word] = marks.case_of(texts.data, starts[word], stops[word])
            looks.marks[word] = marks.mark_of(texts.data, stops[word], stop, inner)
