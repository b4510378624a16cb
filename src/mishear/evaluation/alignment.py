"""Turns, with each hypothesis aligned to its reference."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from mishear.compiled.strings import cut, to_arrow
from mishear.text.align import align
from mishear.text.tokens import Tokens, tokenise

WRONG, SAID, HEARD = pl.col("wrong"), pl.col("said"), pl.col("heard")
SWAPPED = WRONG & (SAID != "") & (HEARD != "")


@dataclass(frozen=True)
class AlignedTurns:
    turns: pl.DataFrame
    """The turns' own columns, with `row`, `words`, `errors` and the count of each kind of edit."""
    links: pl.DataFrame
    """The columns of `text.align.Links`, with `said` and `heard` as written, and `wrong`."""
    said: Tokens
    heard: Tokens

    def by_turn(self, pieces: pl.DataFrame, measures: dict[str, pl.Expr]) -> pl.DataFrame:
        """The measures of each turn's pieces, or null for a turn that has none."""
        found = pieces.group_by("row").agg(**measures)
        return (
            self.turns.select("row").join(found, "row", "left", maintain_order="left").drop("row")
        )


def align_turns(turns: pl.DataFrame) -> AlignedTurns:
    said, heard = (tokenise(turns[name].to_arrow()) for name in ("reference", "hypothesis"))
    found = align(said, heard)
    single = (found.said_size == 1) & (found.heard_size == 1)
    right = np.zeros(len(single), bool)
    right[single] = said.ids[found.said_at[single]] == heard.ids[found.heard_at[single]]
    links = pl.DataFrame(found._asdict()).with_columns(
        said=_phrases(said, found.said_at, found.said_size),
        heard=_phrases(heard, found.heard_at, found.heard_size),
        wrong=~right,
    )
    growth = found.heard_size - found.said_size
    edits = {
        "substitutions": np.minimum(found.said_size, found.heard_size) * ~right,
        "insertions": growth.clip(0),
        "deletions": (-growth).clip(0),
    }
    counts = {kind: np.bincount(found.row, n, len(turns)).astype(int) for kind, n in edits.items()}
    turns = turns.with_columns(
        row=pl.int_range(pl.len()), words=said.sizes(), errors=sum(counts.values()), **counts
    )
    return AlignedTurns(turns, links, said, heard)


def _phrases(tokens: Tokens, at: np.ndarray, size: np.ndarray) -> pl.Series:
    starts, stops = np.zeros((2, len(at)), np.int64)
    some = size > 0
    starts[some], stops[some] = tokens.starts[at[some]], tokens.stops[(at + size - 1)[some]]
    return pl.Series(to_arrow(cut(tokens.texts.data, starts, stops)))


def folded(text: pl.Expr) -> pl.Expr:
    """Lower-case words with single spaces, and no punctuation."""
    bare = text.str.normalize("NFKC").str.to_lowercase().str.replace_all("['’]", "")
    return bare.str.replace_all(r"\W+", " ").str.strip_chars()


def likeness(first: list[str] | pl.Series, second: list[str] | pl.Series) -> np.ndarray:
    return cpdist(list(first), list(second), scorer=Levenshtein.normalized_similarity)
