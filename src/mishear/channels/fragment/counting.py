"""Count what each fragment was heard as. Every short run of reference words is a fragment."""

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from mishear.channels.fragment.withholding import withhold_fragments
from mishear.compiled.random import mix
from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import Counter
from mishear.corpus.evidence import Evidence
from mishear.corpus.runs import RunHasher
from mishear.language.ngrams import distinct_words
from mishear.model.folder import Model
from mishear.text.tokens import Tokens, tokenise

LONGEST_FRAGMENT = 4
LONGEST_CONFUSION = 32
MOST_ROWS = 100_000
"""Beyond this, the rarest fragments of several words are left out."""


def count_fragments(batch: Aligned) -> pl.DataFrame:
    """A count table of `said`, `heard` and the word `edits` between them.

    The empty fragment stands for a reference with no words.
    """
    said, heard = batch.said, batch.heard
    starts, stops, edits = _heard_ranges(batch)
    edits_before = np.concatenate([[0], np.cumsum(edits)])
    paired, rows = batch.logged(), said.rows()
    words_left = (said.offsets[rows + 1] - np.arange(len(rows))) * paired[rows]

    silent = np.flatnonzero(paired & (said.sizes() == 0))
    runs = [(0 * silent, 0 * silent, heard.offsets[silent], heard.offsets[silent + 1])]
    for size in range(1, LONGEST_FRAGMENT + 1):
        first = np.flatnonzero(words_left >= size)
        runs.append((first, first + size, starts[first], stops[first + size - 1]))
    first, last, start, stop = map(np.concatenate, zip(*runs, strict=True))

    # Runs are told apart by hash, so that only the distinct ones are put into words.
    distinct = (
        pl.DataFrame({"first": first, "last": last, "start": start, "stop": stop})
        .with_columns(
            edits=np.where(first == last, stop - start, edits_before[last] - edits_before[first]),
            key=mix(RunHasher(said.ids)(first, last), RunHasher(heard.ids)(start, stop)),
        )
        .filter(pl.col("stop") - pl.col("start") <= LONGEST_CONFUSION)
        .group_by("key", "edits")
        .agg(pl.all().first(), count=pl.len().cast(pl.Int64))
    )
    return distinct.select(
        said=_join_runs(said, distinct["first"].to_numpy(), distinct["last"].to_numpy()),
        heard=_join_runs(heard, distinct["start"].to_numpy(), distinct["stop"].to_numpy()),
        edits="edits",
        count="count",
    )


FRAGMENTS = Counter(count_fragments, withhold=withhold_fragments, stored=True)


def fit_fragments(evidence: Evidence) -> Model:
    """The counts, less the rarest long fragments and the words that the vocabulary lacks."""
    if "fragments" not in evidence.counts or not evidence.has_logs:
        return Model()
    table, several = evidence.counts["fragments"], pl.col("said").str.contains(" ", literal=True)
    table = table.with_columns(frequency=pl.col("count").sum().over("said"))
    too_rare = table.filter(several)["frequency"].sort(descending=True).slice(MOST_ROWS).max()
    table = table.filter(~several | (pl.col("frequency") > (too_rare or 0))).drop("frequency")
    heard = tokenise(table["heard"])
    unspellable = heard.rows()[~np.isin(heard.ids, evidence.word_ids)]
    table = table.filter(np.bincount(unspellable, minlength=table.height) == 0)
    return Model(tables={"fragments": table})


def _heard_ranges(batch: Aligned) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each said word, where the heard words that it became start and stop, and their edits.

    An inserted word goes with the next said word or, at the end, with the last. Of words that
    merged, the longest takes the result.
    """
    said, heard, links = batch.said, batch.heard, batch.links
    link = np.repeat(np.arange(len(links.row)), links.said_size)
    words = pl.DataFrame({"link": link, "letters": said.stops - said.starts})
    longest = words.select(pl.col("letters").arg_max().over("link")).to_series().to_numpy()
    taken = np.arange(len(link)) >= links.said_at[link] + longest
    stops = links.heard_at[link] + links.heard_size[link] * taken

    spoken = np.flatnonzero(said.sizes())
    stops[said.offsets[spoken + 1] - 1] = heard.offsets[spoken + 1]
    starts = np.roll(stops, 1)
    starts[said.offsets[spoken]] = heard.offsets[spoken]
    return starts, stops, np.maximum(stops - starts, 1) - batch.right()[link]


def _join_runs(tokens: Tokens, starts: np.ndarray, stops: np.ndarray) -> pl.Series:
    words, codes = distinct_words(tokens)
    offsets = np.concatenate([[0], np.cumsum(stops - starts)])
    places = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], stops - starts)
    runs = pa.LargeListArray.from_arrays(offsets, pa.array(words, pa.string()).take(codes[places]))
    return pl.Series(pc.binary_join(runs, " "))
