"""A trained decoder: one compiled loop from texts to acts."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.compiled.jit import inline, kernel
from mishear.compiled.lookup import Index, build_index, find
from mishear.compiled.random import mix
from mishear.compiled.strings import Strings, to_strings
from mishear.forking import fork_safe
from mishear.semantics.decoder.features import NOISE, list_features, room_for_features
from mishear.semantics.decoder.search import (
    BARE,
    ITEM,
    MENTION,
    NEVER,
    OPTION,
    PLACE,
    REPEATS,
    TYPE,
    Choices,
    Search,
    best_act,
    build_choices,
    room_for_search,
    score_candidates,
    weaker_rival,
)
from mishear.semantics.gazetteer import Gazetteer, find_mentions
from mishear.semantics.loop import TextLoop, TextRows, append, append_byte
from mishear.semantics.questions import question_hash, question_hashes
from mishear.text.alphabet import Alphabet, alphabet
from mishear.text.tokens import Words, room_for_words, split_words

TABLES = ("decoder_types", "decoder_frames", "decoder_items", "decoder_wordings", "decoder_weights")
NOTHING = "null()"

_MOST_ITEMS = 32
_DRAWS = 256
_OPEN, _CLOSE, _COMMA, _BAR = b"(),|"


class _Tables(NamedTuple):
    letters: Alphabet
    gazetteer: Gazetteer
    choices: Choices
    rows: Index
    weights: np.ndarray
    """A row for each feature, then for each draw of the noise."""
    first_noise: int
    names: Strings
    """The options, then the types, then NOTHING."""


class _Scratch(NamedTuple):
    words: Words
    mentions: np.ndarray
    features: np.ndarray
    search: Search
    taken: np.ndarray


class LearnedDecoder:
    """A linear model over words and word pairs, from the TABLES or their rows for `name`."""

    def __init__(self, tables: Mapping[str, pl.DataFrame], name: str | None = None) -> None:
        self._tables, self.values = _build(tables, name)
        """`values` are the items that it can give, as they are written in an act."""
        self._loop = TextLoop(_decode_all, self._tables, self._make_scratch)

    def decode(self, texts: list[str], system_act: str | None = None, key: int = 0) -> list[str]:
        return self._loop.run_few(texts, key, question_hash(system_act))

    def decode_many(self, texts: Any, system_acts: Any = None, keys: Any = 0) -> pa.Array:
        return self._loop.run_many(to_strings(texts), keys, question_hashes(system_acts))

    def _make_scratch(self, size: int) -> _Scratch:
        words = room_for_words(size)
        return _Scratch(
            words,
            np.empty((len(words.ids), 3), np.int64),
            room_for_features(len(words.ids)),
            room_for_search(self._tables.choices, self._tables.weights),
            np.empty(_MOST_ITEMS, np.int64),
        )


@fork_safe
def _build(tables: Mapping[str, pl.DataFrame], name: str | None) -> tuple[_Tables, set[str]]:
    if name:
        tables = {table: tables[table].filter(decoder=name) for table in TABLES}
    gazetteer, choices, items = build_choices(tables)
    types, stored = tables["decoder_types"]["type"], tables["decoder_weights"]
    features, rows = np.unique(stored["feature"].to_numpy(), return_inverse=True)
    weights = _blank_weights(len(features) + _DRAWS, len(types) + len(tables["decoder_items"]))
    weights[rows, stored["label"].to_numpy()] = stored["weight"].to_numpy()
    scales = weights[: len(features)][features == NOISE].sum(axis=0)
    weights[len(features) : -1] = scales * _uniform_noise(len(scales))
    index, names = build_index(features), to_strings([*items, *types, NOTHING])
    return _Tables(alphabet(), gazetteer, choices, index, weights, len(features), names), set(items)


def _blank_weights(features: int, labels: int) -> np.ndarray:
    """Rows are padded for vector instructions. The last is for unknown features, and stays 0."""
    return np.zeros((features + 1, -(-labels // 32) * 32), np.float32)


def _uniform_noise(labels: int) -> np.ndarray:
    """For each label, a column of evenly spaced numbers from -1 to 1, in an order of its own."""
    ranks = np.argsort(mix(np.arange(_DRAWS)[:, None], np.arange(labels)[None, :]), axis=0)
    return (2 * ranks + 1) / _DRAWS - 1


@kernel
def _decode_all(
    tables: _Tables,
    scratch: _Scratch,
    rows: TextRows,
    out: Strings,
    first: int,
    count: int,
) -> int:
    gazetteer, choices, search = tables.gazetteer, tables.choices, scratch.search
    ids, mentions, features = scratch.words.ids, scratch.mentions, scratch.features
    texts, questions = rows.texts, rows.questions
    for row in range(first, count):
        start, stop = texts.offsets[row], texts.offsets[row + 1]
        size = split_words(tables.letters, texts.data, start, stop, scratch.words, 0)
        found = find_mentions(gazetteer, ids, 0, size, mentions, 0)
        listed = list_features(
            gazetteer, ids, 0, size, mentions, 0, found, questions[row], features, 2
        )
        for at in range(2, listed):
            features[at] = find(tables.rows, features[at])
        features[0] = features[1] = -1
        if rows.keys[row]:
            features[0] = tables.first_noise + mix(rows.keys[row], NOISE) % _DRAWS
        candidates = score_candidates(
            choices, tables.weights, features, 0, listed, mentions, 0, found, search
        )
        while True:
            frame, picks = best_act(choices, search, candidates)
            rival = weaker_rival(choices, search, frame, picks)
            if rival < 0:
                break
            search.scores[rival] = NEVER
        end = _write_act(tables, scratch, frame, picks, out.data, out.offsets[row])
        if end > len(out.data):
            return row
        out.offsets[row + 1] = end
    return count


@inline
def _write_act(
    tables: _Tables, scratch: _Scratch, frame: int, picks: int, out: np.ndarray, at: int
) -> int:
    choices, names, search = tables.choices, tables.names, scratch.search
    if frame < 0:
        return _write_name(names, len(names.offsets) - 2, out, at)
    for place in range(choices.frames.shape[1]):
        kind = choices.frames[frame, place]
        if kind == len(choices.types):
            break
        if place:
            at = append_byte(_BAR, out, at)
        at = _write_name(names, len(choices.options) + kind, out, at)
        items = _take_items(choices, search, kind, picks, scratch.taken)
        if items or not choices.types[kind, BARE]:
            at = append_byte(_OPEN, out, at)
            for item in range(items):
                if item:
                    at = append_byte(_COMMA, out, at)
                at = _write_name(names, search.candidates[scratch.taken[item], OPTION], out, at)
            at = append_byte(_CLOSE, out, at)
    return at


@inline
def _write_name(names: Strings, name: int, out: np.ndarray, at: int) -> int:
    return append(names.data, names.offsets[name], names.offsets[name + 1], out, at)


@inline
def _take_items(choices: Choices, search: Search, kind: int, picks: int, taken: np.ndarray) -> int:
    """List a type's items in their usual order. A slot has one value, unless it repeats."""
    options, count = choices.options, 0
    for pick in range(picks):
        candidate = search.picked[pick]
        option = search.candidates[candidate, OPTION]
        if options[option, TYPE] != kind:
            continue
        place, rival = 0, -1
        for at in range(count):
            other = search.candidates[taken[at], OPTION]
            place += options[other, PLACE] <= options[option, PLACE]
            exclusive = (
                not options[option, REPEATS] or options[other, ITEM] == options[option, ITEM]
            )
            if options[other, PLACE] == options[option, PLACE] and exclusive:
                rival = at
        if rival >= 0:
            # A value that is mentioned beats one that is guessed.
            guessed = (
                search.candidates[taken[rival], MENTION]
                < 0
                <= search.candidates[candidate, MENTION]
            )
            if guessed or search.scores[candidate] > search.scores[taken[rival]]:
                taken[rival] = candidate
        elif count < len(taken):
            for at in range(count, place, -1):
                taken[at] = taken[at - 1]
            taken[place] = candidate
            count += 1
    return count
