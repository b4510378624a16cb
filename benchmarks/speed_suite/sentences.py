"""Many distinct sentences from a few thousand real ones."""

import numpy as np
import polars as pl

_UNKNOWN = 0.02  # Of all words, swapped for one that the model has never seen.
_NUMBERS = (
    "for ${2}",
    "for ${3}.{2}",
    "at {1}:30",
    "at {1} pm",
    "on the 21st",
    "on March {1}th",
    "for {1} people",
    "by {2}%",
    "in 20{2}",
    "under {2},{3}",
)


def splice(real: pl.Series, draws: int, rng: np.random.Generator) -> pl.Series:
    """The start of one sentence and the end of another, joined at two words that both have.

    Every run of three words is thus a real one, and the result is misheard as real text is.
    """
    words, at = pl.col("words"), pl.col("at")
    cuts = (
        pl.DataFrame({"words": real.unique(maintain_order=True).str.split(" ")})
        .filter(words.list.len() > 1)
        .with_columns(at=pl.int_ranges(2, words.list.len() + 1))
        .explode("at")
        .select(
            head=words.list.head(at).list.join(" "),
            tail=words.list.slice(at).list.join(" "),
            pair=words.list.slice(at - 2, 2).list.join(" "),
        )
        .sort("pair", maintain_order=True)
        .with_row_index()
        .with_columns(first=pl.col("index").min().over("pair"), count=pl.len().over("pair"))
    )
    heads = cuts[rng.integers(cuts.height, size=draws)]
    tails = cuts[heads["first"].to_numpy() + rng.integers(heads["count"].to_numpy())]
    return (heads["head"] + " " + tails["tail"]).str.strip_chars().unique(maintain_order=True)


def add_numbers(texts: pl.Series, share: float, rng: np.random.Generator) -> pl.Series:
    """End some sentences with an amount, time, date or count, as people write them."""
    digits = rng.integers([0, 4, 10, 100], [1, 10, 100, 1000], (10_000, 4))
    phrases = pl.Series(_NUMBERS[at % len(_NUMBERS)].format(*it) for at, it in enumerate(digits))
    chosen = np.flatnonzero(rng.random(len(texts)) < share)
    stems, ends = texts[chosen].str.strip_chars_end(".?!"), texts[chosen].str.extract(r"([.?!]*)$")
    drawn = phrases[rng.integers(len(phrases), size=len(chosen))]
    return texts.clone().scatter(chosen, stems + " " + drawn + ends)


def swap_words(
    texts: pl.Series, known: pl.Series, unknown: pl.Series, share: float, salt: int
) -> pl.Series:
    """Swaps go by row and word, so a reference and its hypothesis get the same ones."""
    words = texts.str.split(" ").to_frame("word").with_row_index("row").explode("word")
    hashes = words.hash_rows(salt)
    chance, pick = hashes % 1000 / 1000, hashes // 1000
    swapped = (
        pl.when(chance < _UNKNOWN)
        .then(unknown.gather(pick % len(unknown)))
        .when(chance < share)
        .then(known.gather(pick % len(known)))
        .otherwise("word")
    )
    rows = words.select("row", word=swapped).group_by("row", maintain_order=True).agg("word")
    return rows["word"].list.join(" ").alias(texts.name)
