"""Between a model's stored tables and the arrays that the compiled loops read."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from mishear.channels.contextual import plausibility, what, where
from mishear.channels.contextual.counts import COUNTERS, with_words
from mishear.channels.contextual.dictation import USUAL_RATES
from mishear.channels.contextual.lexicon import Lexicon
from mishear.channels.contextual.moves import DROP_PHRASE, LOOP, SHORTEST_DROP
from mishear.channels.contextual.network import WIDTH, Network
from mishear.channels.contextual.record import Record, build_record
from mishear.compiled.jit import flat
from mishear.errors import MishearError
from mishear.language.general import END_ROW, START_ROW
from mishear.text.tokens import tokenise

NETWORKS = {
    "where_network": where.prior,
    "what_network": what.prior,
    "plausibility_network": plausibility.prior,
}
"""Each one's table, and what it is before any logs."""
UNFITTED: dict[str, Any] = {"shift": 0.0, "tries": 1.0, "dictation": USUAL_RATES}
"""The channel's entry in the manifest, before any logs."""

_SLIP_QUANTILES = 64


def load_record(lexicon: Lexicon, tables: Mapping[str, pl.DataFrame]) -> Record:
    moves, confusions, pairs = (with_words(tables[name], lexicon.of_stored) for name in COUNTERS)
    given = tables["given_pairs"]
    added = {"count": given["count"].to_numpy(), "common": np.ones(given.height, bool)}
    for name, edge in (("before", START_ROW), ("word", END_ROW)):
        words, added[name] = tokenise(given[name]), np.full(given.height, edge)
        added[name][words.rows()] = lexicon.rows_of(words.ids)
    pairs = {name: np.concatenate([pairs[name], added[name]]) for name in pairs}
    return build_record(lexicon, moves, pairs, confusions)


def store_network(network: Network) -> pl.DataFrame:
    rows = np.concatenate([network.hidden, network.output])
    output = np.arange(len(rows)) >= len(network.hidden)
    return pl.DataFrame({"output": output, "weights": pl.Series(rows).arr.to_list()})


def load_network(tables: Mapping[str, pl.DataFrame], name: str) -> Network:
    network, output = NETWORKS[name](), tables[name]["output"].to_numpy()
    rows = flat(tables[name]["weights"].to_list(), np.float32)
    if rows.shape != (len(network.hidden) + len(network.output), WIDTH):
        raise MishearError(f"the model's {name} has the wrong size: learn the model again")
    network.hidden[:], network.output[:] = rows[~output], rows[output]
    return network


def load_slips(table: pl.DataFrame) -> np.ndarray:
    """For each move from DROP_PHRASE on, equally likely rows of its length and its period."""
    move, length, period, count = (table[name].to_numpy() for name in table.columns)
    slips = np.tile([SHORTEST_DROP, 0], (LOOP + 1 - DROP_PHRASE, _SLIP_QUANTILES, 1))
    slips[-1, :, 1] = 1
    for kind in np.unique(move):
        rows = np.flatnonzero(move == kind)
        marks = (np.arange(_SLIP_QUANTILES) + 0.5) / _SLIP_QUANTILES * count[rows].sum()
        rows = rows[np.searchsorted(np.cumsum(count[rows]), marks)]
        slips[kind - DROP_PHRASE] = np.column_stack([length[rows], period[rows]])
    return slips
