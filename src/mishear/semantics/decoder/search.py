"""The acts that a decoder can give, and the search for the best of them.

An act is a frame (its list of types) and some items. Types and items are labels, each with a
weight for every feature, and an act scores the sum of its labels. An item is either fixed, as
`request(phone)` is, or copies its value from a mention in the sentence.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from mishear.compiled.jit import flat, inline
from mishear.compiled.strings import hash_strings
from mishear.semantics.decoder.features import PER_MENTION
from mishear.semantics.gazetteer import NODE, Gazetteer, build_gazetteer

TYPE, LABEL, PLACE, REPEATS, ITEM = range(5)
"""The columns of `Choices.options`. ITEM is a hash of the item's text."""

NEEDS_ITEMS, BARE = range(2)
"""The columns of `Choices.types`."""

OPTION, MENTION = range(2)
"""The columns of `Search.candidates`. MENTION is where a mention's own features begin, or -1."""

_MOST_COPIES = 512
_NARROWEST_FRAMES = 3  # So many types are summed without a loop.
NEVER = np.float32(-np.inf)


class Choices(NamedTuple):
    types: np.ndarray
    frames: np.ndarray
    """The types of each frame, padded with the number of types."""
    options: np.ndarray
    """Every item that can be given: the fixed ones, then those of each node of the gazetteer."""
    node_options: np.ndarray


class Search(NamedTuple):
    """Working space. The candidates are the options that one sentence offers."""

    labels: np.ndarray
    candidates: np.ndarray
    scores: np.ndarray
    totals: np.ndarray
    """Each type's score with its items."""
    unfilled: np.ndarray
    picked: np.ndarray


def build_choices(tables: Mapping[str, pl.DataFrame]) -> tuple[Gazetteer, Choices, pl.Series]:
    """From one decoder's tables. Also gives the text of each option."""
    types, wordings = tables["decoder_types"], tables["decoder_wordings"]
    number = {name: label for label, name in enumerate(types["type"])}
    items = tables["decoder_items"].with_row_index("label", len(types))
    items = items.with_columns(pl.col("type").replace_strict(number, return_dtype=pl.Int64))
    gazetteer, nodes = build_gazetteer(wordings)
    copied = (
        wordings.select("slot", "item", node=pl.Series(nodes))
        .join(items.filter(pl.col("item").is_null()).drop("item"), "slot")
        .unique(["node", "label", "item"])
        .sort("node", "label", "item")
    )
    fixed = items.drop_nulls("item").with_columns(node=pl.lit(-1, pl.Int64))
    options = pl.concat([fixed, copied.select(fixed.columns)])
    numbers = options.select(pl.col("type", "label", "place", "repeats").cast(pl.Int64))
    frames = [frame.split("|") for frame in tables["decoder_frames"]["types"]]
    padded = np.full(
        (len(frames), max(_NARROWEST_FRAMES, *map(len, frames))), len(types), np.uint32
    )
    for row, frame in zip(padded, frames, strict=True):
        row[: len(frame)] = [number[name] for name in frame]
    choices = Choices(
        flat(types.select("needs_items", "bare").to_numpy()),
        padded,
        flat(np.column_stack([numbers.to_numpy(), hash_strings(options["item"])])),
        flat(np.searchsorted(options["node"].to_numpy(), np.arange(len(gazetteer.nodes) + 1))),
    )
    return gazetteer, choices, options["item"]


def room_for_search(choices: Choices, weights: np.ndarray) -> Search:
    fixed, types = choices.node_options[0], len(choices.types)
    candidates = np.full((fixed + _MOST_COPIES, 2), -1, np.int64)
    candidates[:fixed, OPTION] = np.arange(fixed)
    return Search(
        np.zeros(weights.shape[1], np.float32),
        candidates,
        np.zeros(len(candidates), np.float32),
        np.zeros(types + 1, np.float32),  # The padding of frames finds the last, which stays 0.
        np.zeros(types + 1, np.int64),
        np.zeros(len(candidates), np.int64),
    )


@inline
def score_candidates(
    choices: Choices,
    weights: np.ndarray,
    rows: np.ndarray,
    start: int,
    stop: int,
    mentions: np.ndarray,
    first_mention: int,
    stop_mention: int,
    search: Search,
) -> int:
    """Score the labels and candidates of the features `rows[start:stop]`; count the candidates."""
    labels = search.labels
    context = stop - PER_MENTION * (stop_mention - first_mention)
    for label in range(len(labels)):
        labels[label] = 0
    for at in range(start, context, 2):
        one, other = rows[at], rows[at + 1]
        for label in range(len(labels)):
            labels[label] += weights[one, label] + weights[other, label]
    count = choices.node_options[0]
    for option in range(count):
        search.scores[option] = labels[np.uint64(len(choices.types) + option)]
    for mention in range(first_mention, stop_mention):
        node = mentions[mention, NODE]
        for option in range(choices.node_options[node], choices.node_options[node + 1]):
            if count < len(search.scores):
                label = choices.options[option, LABEL]
                score = labels[label]
                for at in range(context, context + PER_MENTION):
                    score += weights[rows[at], label]
                search.scores[count] = score
                search.candidates[count, OPTION] = option
                search.candidates[count, MENTION] = context
                count += 1
        context += PER_MENTION
    return count


@inline
def best_act(choices: Choices, search: Search, count: int) -> tuple[int, int]:
    """The best frame, or -1 if none can be filled, and how many candidates are `picked`.

    The act's items are the picked candidates whose types are in the frame.
    """
    totals, unfilled, picked = search.totals, search.unfilled, search.picked
    for kind in range(len(choices.types)):
        totals[kind] = search.labels[kind]
        unfilled[kind] = choices.types[kind, NEEDS_ITEMS]
    picks = 0
    for candidate in range(count):
        if search.scores[candidate] > 0:
            kind = choices.options[search.candidates[candidate, OPTION], TYPE]
            totals[kind] += search.scores[candidate]
            unfilled[kind] = 0
            picked[picks] = candidate
            picks += 1
    # A type that needs an item and has none pays for its best. Only a winner has to be checked.
    while True:
        frame, owing = _best_frame(choices.frames, totals), -1
        for place in range(choices.frames.shape[1]):
            if frame >= 0 and unfilled[choices.frames[frame, place]]:
                owing = choices.frames[frame, place]
        if owing < 0:
            return frame, picks
        lead = NEVER
        for candidate in range(count):
            kind = choices.options[search.candidates[candidate, OPTION], TYPE]
            if kind == owing and search.scores[candidate] > lead:
                picked[picks], lead = candidate, search.scores[candidate]
        picks += int(lead > NEVER)
        totals[owing] += lead
        unfilled[owing] = 0


@inline
def weaker_rival(choices: Choices, search: Search, frame: int, picks: int) -> int:
    """If the act copies one mention into two items, the weaker candidate; otherwise -1."""
    for one in range(picks):
        for other in range(one):
            a, b = search.picked[one], search.picked[other]
            if search.candidates[a, MENTION] == search.candidates[b, MENTION] >= 0:
                kind_a = choices.options[search.candidates[a, OPTION], TYPE]
                kind_b = choices.options[search.candidates[b, OPTION], TYPE]
                if _holds(choices.frames, frame, kind_a) and _holds(choices.frames, frame, kind_b):
                    lead = search.labels[kind_a] - search.labels[kind_b]
                    return a if lead + search.scores[a] < search.scores[b] else b
    return -1


@inline
def _holds(frames: np.ndarray, frame: int, kind: int) -> int:
    held = 0
    for place in range(frames.shape[1]):
        held += frames[frame, place] == kind
    return held


@inline
def _best_frame(frames: np.ndarray, totals: np.ndarray) -> int:
    best, most = -1, NEVER
    for frame in range(len(frames)):
        total = totals[frames[frame, 0]] + totals[frames[frame, 1]] + totals[frames[frame, 2]]
        for place in range(_NARROWEST_FRAMES, frames.shape[1]):
            total += totals[frames[frame, place]]
        if total > most:
            best, most = frame, total
    return best
