"""Count what each fragment was heard as. Every short run of reference words is a fragment."""

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from mishear.compiled.random import mix
from mishear.corpus.aligned import Aligned
from mishear.language.ngrams import distinct_words
from mishear.text.tokens import Tokens

LONGEST_FRAGMENT = 4
LONGEST_CONFUSION = 32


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
            key=mix(_hash_runs(said.ids, first, last), _hash_runs(heard.ids, start, stop)),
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


def _hash_runs(ids: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    hashes, runs, place = np.zeros(len(starts), np.int64), np.arange(len(starts)), 0
    while place < LONGEST_CONFUSION and len(runs := runs[starts[runs] + place < stops[runs]]):
        hashes[runs] = mix(hashes[runs], ids[starts[runs] + place])
        place += 1
    return hashes


def _join_runs(tokens: Tokens, starts: np.ndarray, stops: np.ndarray) -> pl.Series:
    words, codes = distinct_words(tokens)
    offsets = np.concatenate([[0], np.cumsum(stops - starts)])
    places = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], stops - starts)
    runs = pa.LargeListArray.from_arrays(offsets, pa.array(words, pa.string()).take(codes[places]))
    return pl.Series(pc.binary_join(runs, " "))
