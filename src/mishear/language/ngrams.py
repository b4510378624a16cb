"""Count the n-grams of a batch of sentences."""

import numpy as np
import polars as pl

from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import Counter
from mishear.corpus.privacy import Privacy
from mishear.language.arpa import END, START, UNKNOWN
from mishear.text.tokens import Tokens, normalise

ORDER = 3


def count_ngrams(sentences: Tokens) -> pl.DataFrame:
    """A count table of every `ngram` up to ORDER words: normalised, and joined by spaces."""
    words, codes = distinct_words(sentences)
    names = pl.Series([START, END, *(UNKNOWN if word in ("", START) else word for word in words)])

    ends = sentences.offsets[1:] + 2 * np.arange(len(sentences.offsets) - 1) + 1
    padded = np.zeros(len(codes) + 2 * len(ends), np.uint32)
    padded[ends] = 1
    padded[np.arange(len(codes)) + 2 * sentences.rows() + 1] = codes + 2

    tables = []
    for n in range(1, ORDER + 1):
        places = [f"word{k}" for k in range(n)]
        windows = pl.DataFrame(
            {name: padded[k:][: len(padded) - n + 1] for k, name in enumerate(places)}
        )
        counts = (
            windows.filter(True, *(pl.col(name) != 0 for name in places[1:])).group_by(places).len()
        )
        ngram = pl.concat_str(
            [names.gather(counts[name]).alias(name) for name in places], separator=" "
        )
        tables.append(counts.select(ngram=ngram, count=pl.col("len").cast(pl.Int64)))
    return pl.concat(tables)


def withhold_ngrams(counts: pl.DataFrame, privacy: Privacy) -> pl.DataFrame:
    """Withheld words become the unknown word. N-grams that would spell a code are left out."""
    words = counts["ngram"].str.split(" ")
    distinct = words.explode().drop_nulls().unique()
    known = [START, END, *distinct.filter(privacy.may_store(distinct))]
    word, marks = pl.element(), [START, END, UNKNOWN]
    masked = words.list.eval(pl.when(word.is_in(known)).then(word).otherwise(pl.lit(UNKNOWN)))
    spoken = masked.list.eval(word.filter(~word.is_in(marks))).list.join(" ")
    return counts.with_columns(ngram=masked.list.join(" ")).filter(privacy.may_store(spoken))


def _count_said(batch: Aligned) -> pl.DataFrame:
    return count_ngrams(batch.said)


NGRAMS = Counter(_count_said, withhold=withhold_ngrams, stored=True)


def distinct_words(tokens: Tokens) -> tuple[list[str], np.ndarray]:
    """The normalised words, and each token's place among them."""
    _, first, codes = np.unique(tokens.ids, return_index=True, return_inverse=True)
    return [normalise(word) for word in tokens.spellings(first).to_pylist()], codes
