"""Say an act: as the logs did, else by a template, else piece by piece, else plainly."""

from collections.abc import Mapping
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.compiled.alias import draw_by_key, draw_from
from mishear.compiled.jit import inline, kernel, subroutine
from mishear.compiled.lookup import find
from mishear.compiled.random import mix, uniform
from mishear.compiled.strings import Strings, to_arrow, to_strings
from mishear.errors import MishearError
from mishear.semantics.keys import (
    BACKSLASH,
    BLANK,
    FIRST,
    HASH,
    NO_VALUE,
    QUOTE,
    SLOT,
    SPACE,
    STOP,
    TYPE,
    VALUE,
    item_key,
    room_for_items,
    scan_items,
)
from mishear.semantics.loop import TextLoop, TextRows, append, append_byte
from mishear.semantics.questions import question_hash, question_hashes
from mishear.semantics.utterances.agreement import is_vowel
from mishear.semantics.utterances.answers import ANY_UTTERANCE
from mishear.semantics.utterances.phrases import (
    ANY_SLOT,
    ANYWHERE,
    BEGIN,
    CLASH,
    FINISH,
    HOLE,
    NEIGHBOURS,
    TEMPLATE,
    UNSAID,
    PhraseBook,
    build_phrases,
    wording_key,
)
from mishear.text.acts import explain_malformed, malformed_acts, parse_act

_LONGEST_PIECE = 6
_ATTEMPTS = 12
_AS_GIVEN, _AS_TEMPLATE, _WAITING = range(3)
_UNDERSCORE = ord("_")
_SEPARATES = np.array([byte in b"_-#/.+ " for byte in range(256)])


class UtteranceModel:
    """Schatzmann's Eq. 3 and its back-off. What is said depends only on the arguments."""

    def __init__(self, tables: Mapping[str, pl.DataFrame]) -> None:
        if "utterances" not in tables:
            raise MishearError("the model cannot say acts: its logs had no act with a reference")
        # An intent may have no utterance that is common enough to keep.
        types = tables.get("decoder_types")
        bare = () if types is None else compress(types["type"], types["bare"])
        self._acts = {*tables["utterances"]["act"], *bare}
        self._loop = TextLoop(_say_all, build_phrases(tables), _make_scratch)

    def knows(self, text: str) -> bool:
        """Whether the logs had this very act. It tells a bare intent from a sentence."""
        return text in self._acts

    def say(self, act: str, key: int, system_act: str | None = None) -> str:
        """`key` is any signed 64-bit integer."""
        parse_act(act)  # It refuses a malformed act, and remembers the sound ones.
        return self._loop.run_few([act], key, question_hash(system_act))[0]

    def say_many(self, acts: Any, keys: np.ndarray, system_acts: Any = None) -> pa.Array:
        """One utterance for each act of a column, drawn by the key in the same row."""
        strings = to_strings(acts)
        column = to_arrow(strings)
        if len(keys) != len(column):
            raise ValueError(f"{len(keys)} keys for {len(column)} acts")
        if (malformed := malformed_acts(column)).any():
            raise MishearError(explain_malformed(column[malformed.argmax()].as_py()))
        return self._loop.run_many(strings, keys, question_hashes(system_acts))


class _Scratch(NamedTuple):
    items: np.ndarray
    item_keys: np.ndarray


def _make_scratch(size: int) -> _Scratch:
    items = room_for_items(size)
    return _Scratch(items, np.empty((len(items), 3), np.int64))


@kernel
def _say_all(
    phrases: PhraseBook,
    scratch: _Scratch,
    rows: TextRows,
    out: Strings,
    first: int,
    count: int,
) -> int:
    acts, keys, items, item_keys = rows.texts, rows.keys, scratch.items, scratch.item_keys
    for row in range(first, count):
        size = scan_items(acts.data, acts.offsets[row], acts.offsets[row + 1], items)
        whole = 0
        for item in range(size):
            kind, slot = items[item, TYPE, HASH], items[item, SLOT, HASH]
            item_keys[item, _AS_GIVEN] = item_key(kind, slot, items[item, VALUE, HASH])
            whole += item_keys[item, _AS_GIVEN]
        at = out.offsets[row]
        piece = ANY_UTTERANCE
        if rows.questions[row]:
            asked = mix(whole, rows.questions[row])
            piece = draw_by_key(phrases.alias_tables, asked, uniform(keys[row], asked))
        if piece < 0:
            piece = draw_by_key(phrases.alias_tables, whole, uniform(keys[row], size))
        if piece >= 0:
            at = _write_text(phrases, piece, out.data, at)
        else:
            at = _back_off(phrases, acts.data, items, item_keys, size, keys[row], out.data, at)
        if at > len(out.data):
            return row
        out.offsets[row + 1] = at
    return count


@inline
def _draw(phrases: PhraseBook, handle: int, key: int, counter: int) -> int:
    """The first segment of a phrase."""
    return draw_from(phrases.alias_tables, handle, uniform(key, counter))


@inline
def _write_text(phrases: PhraseBook, piece: int, out: np.ndarray, at: int) -> int:
    start, stop = phrases.segments[piece, BEGIN], phrases.segments[piece, FINISH]
    return append(phrases.text, start, stop, out, at)


@inline
def _back_off(
    phrases: PhraseBook,
    act: np.ndarray,
    items: np.ndarray,
    item_keys: np.ndarray,
    size: int,
    key: int,
    out: np.ndarray,
    at: int,
) -> int:
    """Cover the items from the left, each time with the longest run that has phrases."""
    for item in range(size):
        kind, slot = items[item, TYPE, HASH], items[item, SLOT, HASH]
        value = items[item, VALUE, HASH]
        blank = value != NO_VALUE and _has_words(phrases, slot, value)
        item_keys[item, _AS_TEMPLATE] = item_key(kind, slot, BLANK if blank else value)
    first, stated = 0, -1
    while first < size:
        if first:
            at = append_byte(SPACE, out, at)
        handle, stop = _longest_run(phrases, item_keys, first, size)
        if handle < 0:
            at = _write_plainly(phrases, act, items, first, stated, out, at)
            stated = items[first, TYPE, FIRST]
        else:
            end = at
            for attempt in range(_ATTEMPTS):
                piece = _draw(phrases, handle, mix(key, first), attempt)
                end, agrees = _fill(
                    phrases, act, items, item_keys, first, stop, piece, key, out, at
                )
                if agrees:
                    break
            at = end
        first = stop
    return at


@inline
def _fill(
    phrases: PhraseBook,
    act: np.ndarray,
    items: np.ndarray,
    item_keys: np.ndarray,
    first: int,
    stop: int,
    piece: int,
    key: int,
    out: np.ndarray,
    at: int,
) -> tuple[int, bool]:
    """Write a phrase with its blanks filled. Also say whether it is free of "an cheap"."""
    for item in range(first, stop):
        item_keys[item, _WAITING] = item_keys[item, _AS_TEMPLATE]
    agrees = True
    while True:
        at = _write_text(phrases, piece, out, at)
        hole, item, opening = phrases.segments[piece, HOLE], first, at
        if not hole:
            return at, agrees
        while item < stop - 1 and item_keys[item, _WAITING] != hole:
            item += 1
        item_keys[item, _WAITING] = 0  # The slot's next blank takes its next value.
        at = _write_value(
            phrases, act, items, item, phrases.segments[piece, NEIGHBOURS], key, out, at
        )
        if at > len(out):
            return at, True  # The row is written again once there is room.
        if at > opening and is_vowel(out[opening]) == phrases.segments[piece, CLASH]:
            agrees = False
        piece += 1


@inline
def _has_words(phrases: PhraseBook, slot: int, value: int) -> bool:
    index = phrases.alias_tables.handles
    here = find(index, wording_key(slot, value, UNSAID))
    return here < 0 and find(index, wording_key(ANY_SLOT, value, UNSAID)) < 0


@inline
def _longest_run(
    phrases: PhraseBook, item_keys: np.ndarray, first: int, size: int
) -> tuple[int, int]:
    """The handle of the phrases for the longest run of items from `first`, or -1, and its end."""
    best, stop, given, template = -1, first + 1, 0, TEMPLATE
    for item in range(first, min(size, first + _LONGEST_PIECE) if first else size):
        given += item_keys[item, _AS_GIVEN]
        template += item_keys[item, _AS_TEMPLATE]
        # A template is known to state its values and no others, as a logged utterance is not.
        handle = find(phrases.alias_tables.handles, template)
        if handle < 0:
            handle = find(phrases.alias_tables.handles, given)
        if handle >= 0:
            best, stop = handle, item + 1
    return best, stop


@subroutine
def _write_value(
    phrases: PhraseBook,
    act: np.ndarray,
    items: np.ndarray,
    item: int,
    context: int,
    key: int,
    out: np.ndarray,
    at: int,
) -> int:
    """As the logs word it in this context, else as they usually do, else by its name."""
    slot, value = items[item, SLOT, HASH], items[item, VALUE, HASH]
    handle = find(phrases.alias_tables.handles, wording_key(slot, value, context))
    if handle < 0:
        handle = find(phrases.alias_tables.handles, wording_key(slot, value, ANYWHERE))
    if handle >= 0:
        return _write_text(phrases, _draw(phrases, handle, key, -1 - item), out, at)
    place, stop = items[item, VALUE, FIRST], items[item, VALUE, STOP]
    quoted = act[place - 1] == QUOTE
    while place < stop:
        if quoted and act[place] == BACKSLASH:
            place += 1
        at = append_byte(SPACE if act[place] == _UNDERSCORE else act[place], out, at)
        place += 1
    return at


@inline
def _write_plainly(
    phrases: PhraseBook,
    act: np.ndarray,
    items: np.ndarray,
    item: int,
    stated: int,
    out: np.ndarray,
    at: int,
) -> int:
    """`deny(star_rating=4)` is "deny star rating 4", and `PlayMusic` is "play music"."""
    valued, start = items[item, VALUE, HASH] != NO_VALUE, at
    implied = valued and items[item, TYPE, HASH] == phrases.usual_type
    for field in range(SLOT if implied or items[item, TYPE, FIRST] == stated else TYPE, VALUE):
        gap, previous = True, 0
        for place in range(items[item, field, FIRST], items[item, field, STOP]):
            byte = act[place]
            capital = 65 <= byte <= 90
            if _SEPARATES[byte]:
                gap = True
            else:
                if at > start and (gap or (capital and 97 <= previous <= 122)):
                    at = append_byte(SPACE, out, at)
                at = append_byte(byte + 32 * capital, out, at)
                gap = False
            previous = byte
    if valued:
        at = append_byte(SPACE, out, at)
        # ANYWHERE holds one wording, so the key does not matter.
        at = _write_value(phrases, act, items, item, ANYWHERE, 0, out, at)
    return at
