"""The privacy rule: which wording a model may store, and which it may replay.

A word or run of words is rare if fewer than `min_callers` callers have it, as said or as heard.
Rare wording is never replayed. It is stored only as up to three words that are each common or
ordinary. Addresses and long numbers are never stored.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from mishear.compiled.lookup import Index, build_index, find_many
from mishear.compiled.random import mix
from mishear.compiled.strings import Strings, cut, to_arrow
from mishear.corpus.addresses import in_address
from mishear.corpus.aligned import Aligned
from mishear.corpus.digits import digits_in, in_long_number
from mishear.corpus.runs import RunHasher, Runs, Wording, is_word, runs_of
from mishear.text.expressions.languages import UNSPACED
from mishear.text.tokens import Tokens, tokenise

WITHHELD, WITHHELD_ID = "<withheld>", -0x1E794F38408D637C
"""The placeholder for a word that may not be stored, and its id."""

LONGEST_RARE_RUN = 3

_PLACEHOLDER = np.frombuffer(WITHHELD.encode(), np.uint8)


@dataclass(frozen=True)
class Privacy:
    """The rule, for one corpus. By default the corpus is public, and nothing is withheld."""

    min_callers: int = 1
    words: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.String))
    """The words that may be stored."""
    common_runs: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    """Hashes of the common words, short runs and whole turns."""
    sample: Aligned | None = None
    """Where the callers of any longer run are counted."""
    language: str = "en"
    """Whose number words count as digits."""

    @classmethod
    def of(
        cls,
        vocabulary: pl.DataFrame,
        min_callers: int,
        language: str,
        common_runs: Sequence[int] | np.ndarray = (),
        sample: Aligned | None = None,
    ) -> "Privacy":
        """For a model's vocabulary, and the runs that were found common."""
        words = vocabulary.filter(pl.col("word") != WITHHELD)
        common_words = tokenise(words.filter("common")["word"]).ids
        common = np.append(np.asarray(common_runs, np.int64), common_words)
        return cls(min_callers, words["word"], common, sample, language)

    @property
    def public(self) -> bool:
        return self.min_callers == 1

    @cached_property
    def withholds_rare_pairs(self) -> bool:
        """As in Japanese, where most words are single characters."""
        return not self.public and 2 * self._is_piece(self.words).sum() > len(self.words)

    def is_common(self, wording: Wording) -> np.ndarray:
        """Whether each run may be replayed, and so stored whatever its length."""
        runs = runs_of(wording)
        sizes, hashes = runs.sizes(), runs.hashes()
        if self.public:
            return np.ones(len(sizes), bool)
        common = self._is_listed(hashes) | (sizes == 0)
        for size in np.unique(sizes[~common & self._has_common_parts(runs)]):
            chosen = sizes == size
            common[chosen] |= self._callers_in_sample(hashes[chosen], size) >= self.min_callers
        return common & (np.bincount(runs.rows(), self._secret(runs), len(sizes)) == 0)

    def withheld(self, wording: Wording) -> np.ndarray:
        """Whether each word of some short runs has to give way to the placeholder.

        Digits, letters and the characters of a script such as Chinese spell codes and names. So in
        a rare run, one of them never follows another.
        """
        runs = runs_of(wording)
        if self.public:
            return np.zeros(len(runs.ids), bool)
        piece, rows = self._spelled(runs, self._is_piece), runs.rows()
        follows = piece & np.roll(piece, 1) & (np.diff(rows, prepend=-1) == 0)
        return self._secret(runs) | (follows & ~self.is_common(runs)[rows])

    def may_store(self, wording: Wording) -> np.ndarray:
        """Whether each run may be stored as it is."""
        runs = runs_of(wording)
        whole = np.bincount(runs.rows(), self.withheld(runs), len(runs.sizes())) == 0
        return whole & ((runs.sizes() <= LONGEST_RARE_RUN) | self.is_common(runs))

    def mask_ids(self, run: pl.DataFrame) -> pl.DataFrame:
        """Columns of word ids, each row a short run, with WITHHELD_ID for what is withheld."""
        ids = run.to_numpy().astype(np.int64)
        words = is_word(ids)
        ids[words] = np.where(self.withheld(run), WITHHELD_ID, ids[words])
        return pl.DataFrame(dict(zip(run.columns, ids.T, strict=True)))

    def mask_texts(self, texts: pl.Series) -> pl.Series:
        """Whole utterances without their secrets: fit to hash, but not yet to store."""
        if self.public:
            return texts
        tokens = tokenise(texts)
        secret = self._secret(runs_of(tokens)) | in_address(tokens)
        return with_placeholders(tokens, secret).zip_with(texts.is_not_null(), texts)

    def _secret(self, runs: Runs) -> np.ndarray:
        """The words that no context makes fit to store."""
        known = find_many(self._rows, runs.ids) >= 0
        known[~known] = self._is_listed(runs.ids[~known])  # Such as "15", which is said otherwise.
        return ~known | in_long_number(runs, self._spelled(runs, self._digits))

    def _digits(self, words: pl.Series) -> np.ndarray:
        return digits_in(words, self.language)

    def _is_piece(self, words: pl.Series) -> np.ndarray:
        is_character = words.str.contains(f"(?i)^[b-hj-z]$|[{UNSPACED}]").to_numpy()
        return (self._digits(words) > 0) | is_character

    def _spelled(self, runs: Runs, measure: Callable[[pl.Series], np.ndarray]) -> np.ndarray:
        """A measure of each word's spelling. A word that is known by id alone may have none."""
        rows = find_many(self._rows, runs.ids)
        measures = self._measures[measure.__name__][rows]
        if runs.tokens is not None:
            measures[rows < 0] = measure(pl.Series(runs.tokens.spellings(rows < 0)))
        return measures

    @cached_property
    def _measures(self) -> dict[str, np.ndarray]:
        """Of each word that may be stored, and last of none."""
        words = pl.concat([self.words, pl.Series([""])])
        return {measure.__name__: measure(words) for measure in (self._digits, self._is_piece)}

    def _is_listed(self, hashes: np.ndarray) -> np.ndarray:
        return find_many(self._common, mix(hashes, 0)) >= 0

    @cached_property
    def _rows(self) -> Index:
        return build_index(tokenise(self.words).ids)

    @cached_property
    def _common(self) -> Index:
        return build_index(mix(self.common_runs, 0))

    def _has_common_parts(self, runs: Runs) -> np.ndarray:
        """The long runs that may be common, as each of their short runs is."""
        starts, sizes = runs.windows(LONGEST_RARE_RUN), runs.sizes()
        rare = ~self._is_listed(RunHasher(runs.ids)(starts, starts + LONGEST_RARE_RUN))
        rare_parts = np.bincount(runs.rows()[starts], rare, len(sizes))
        return (sizes > LONGEST_RARE_RUN) & (rare_parts == 0)

    def _callers_in_sample(self, hashes: np.ndarray, size: int) -> np.ndarray:
        if self.sample is None:
            return np.zeros(len(hashes), np.int64)
        index, callers, found = build_index(hashes), self.sample.callers(), []
        for side in map(runs_of, (self.sample.said, self.sample.heard)):
            starts = side.windows(size)
            rows = find_many(index, RunHasher(side.ids)(starts, starts + size))
            turns = np.searchsorted(side.offsets, starts[rows >= 0], "right") - 1
            found.append((rows[rows >= 0], callers[turns]))
        rows, callers = map(np.concatenate, zip(*found, strict=True))
        distinct = rows[np.unique(mix(rows, callers), return_index=True)[1]]
        return np.bincount(distinct, minlength=len(hashes))[find_many(index, hashes)]


def with_placeholders(tokens: Tokens, chosen: np.ndarray) -> pl.Series:
    """The texts, with WITHHELD in place of each chosen word."""
    data, bounds = tokens.texts
    starts, stops = tokens.starts[chosen], tokens.stops[chosen]
    # The pieces of the result: in turn, a stretch of the texts and the placeholder.
    source, extra = np.concatenate([data, _PLACEHOLDER]), np.full(len(starts) + 1, len(data))
    firsts = np.column_stack([np.append(0, stops), extra]).ravel()[:-1]
    lasts = np.column_stack([np.append(starts, len(data)), extra + len(_PLACEHOLDER)]).ravel()[:-1]
    growth = np.append(0, np.cumsum(len(_PLACEHOLDER) - (stops - starts)))
    moved = bounds + growth[np.searchsorted(starts, bounds)]
    return pl.Series(to_arrow(Strings(cut(source, firsts, lasts).data, moved)))


def hide_addresses(batch: Aligned) -> Aligned:
    """The words of addresses read as WITHHELD, and get ids that no vocabulary holds.

    Equal words keep equal ids, so what was heard right stays so.
    """
    said, heard, links = in_address(batch.said), in_address(batch.heard), batch.links
    if not (said.any() or heard.any()):
        return batch
    # What is linked with an address is that address, however it was misheard.
    said_link = np.repeat(np.arange(len(links.row)), links.said_size)
    heard_link = np.repeat(np.arange(len(links.row)), links.heard_size)
    hidden = np.zeros(len(links.row), bool)
    hidden[said_link[said]] = hidden[heard_link[heard]] = True
    return batch._replace(
        said=_hide(batch.said, hidden[said_link]), heard=_hide(batch.heard, hidden[heard_link])
    )


def _hide(tokens: Tokens, chosen: np.ndarray) -> Tokens:
    data, bounds = tokens.texts
    return tokens._replace(
        ids=np.where(chosen, mix(tokens.ids, WITHHELD_ID), tokens.ids),
        starts=np.where(chosen, len(data), tokens.starts),
        stops=np.where(chosen, len(data) + len(_PLACEHOLDER), tokens.stops),
        texts=Strings(np.concatenate([data, _PLACEHOLDER]), bounds),
    )
