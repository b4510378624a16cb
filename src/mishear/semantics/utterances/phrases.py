"""The utterance model as flat arrays: under each key, phrases to draw from by their counts.

Utterances, templates and wordings of values are all phrases. A phrase is a run of segments, and a
segment is some text and the blank that follows it, if any.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from mishear.compiled.alias import AliasTables, build_alias_tables
from mishear.compiled.jit import inline
from mishear.compiled.lookup import build_index, find_many
from mishear.compiled.random import mix
from mishear.compiled.strings import hash_strings, to_strings
from mishear.forking import fork_safe
from mishear.semantics.keys import BLANK, act_keys, item_key
from mishear.semantics.utterances.answers import answer_choices
from mishear.text.tokens import END, START, Tokens, tokenise

BEGIN, FINISH, HOLE, NEIGHBOURS, CLASH = range(5)
"""The columns of `PhraseBook.segments`: a range of `text`, then the blank's item key (or 0), its
context, and what `is_vowel` must not be for its first letter (or -1)."""

TEMPLATE = 0x38D01377BE5466CF
"""Added to the key of a template's act."""

ANYWHERE, UNSAID = 1, 2
"""Contexts for a value's usual wording, and for the mark of a value that has no wording."""

ANY_SLOT = 0


class PhraseBook(NamedTuple):
    alias_tables: AliasTables
    """Of each phrase's first segment."""
    segments: np.ndarray
    text: np.ndarray
    usual_type: int
    """The hash of the type that holds most values, which goes without saying."""


@inline
def wording_key(slot: Any, value: Any, context: Any) -> Any:
    return mix(mix(slot, value), context + TEMPLATE)


@fork_safe
def build_phrases(tables: Mapping[str, pl.DataFrame]) -> PhraseBook:
    utterances, templates = tables["utterances"], tables["templates"]
    wordings = _with_any_slot(tables["value_wordings"])
    keys = [
        act_keys(utterances["act"]),
        act_keys(templates["act"]) + TEMPLATE,
        _wording_keys(wordings),
    ]
    pieces = [
        pl.concat_list("reference"),
        pl.col("template").str.replace_all("}", "{", literal=True).str.split("{"),
        pl.concat_list(pl.col("wording").fill_null("")),
    ]
    phrases = pl.concat(
        table.select("count", key=pl.Series(key), pieces=piece)
        for table, key, piece in zip((utterances, templates, wordings), keys, pieces, strict=True)
    )
    firsts, segments, text, usual_type = _segments(phrases["pieces"], tables["agreements"])
    choices = phrases.select("key", "count", first=firsts)
    if "answers" in tables:
        # An utterance has one segment and they come first, so its row is also its segment.
        answers = answer_choices(tables["answers"], utterances).rename({"row": "first"})
        choices = pl.concat([choices, answers], how="diagonal_relaxed")
    alias_tables = build_alias_tables(choices["key"], choices["first"], choices["count"])
    return PhraseBook(alias_tables, segments, text, usual_type)


def _with_any_slot(wordings: pl.DataFrame) -> pl.DataFrame:
    """A value that no slot has words for has none in a new slot either."""
    unsaid = wordings.filter(pl.col("wording").is_null().all().over("value"))
    return pl.concat([wordings, unsaid.with_columns(slot=pl.lit(""))])


def _wording_keys(wordings: pl.DataFrame) -> np.ndarray:
    before, after = tokenise(wordings["previous_word"]), tokenise(wordings["next_word"])
    contexts = mix(_last_words(before, START), _first_words(after, END))
    contexts[wordings["next_word"].is_null().to_numpy()] = ANYWHERE
    contexts[wordings["wording"].is_null().to_numpy()] = UNSAID
    return wording_key(hash_strings(wordings["slot"]), hash_strings(wordings["value"]), contexts)


def _first_words(texts: Tokens, otherwise: Any) -> np.ndarray:
    return np.where(texts.sizes() > 0, np.append(texts.ids, 0)[texts.offsets[:-1]], otherwise)


def _last_words(texts: Tokens, otherwise: Any) -> np.ndarray:
    return np.where(texts.sizes() > 0, np.append(texts.ids, 0)[texts.offsets[1:] - 1], otherwise)


def _clashes(previous_words: np.ndarray, agreements: pl.DataFrame) -> np.ndarray:
    picky = build_index(_first_words(tokenise(agreements["word"]), START))
    return np.append(~agreements["vowel"].to_numpy(), -1)[find_many(picky, previous_words)]


def _segments(
    pieces: pl.Series, agreements: pl.DataFrame
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """From lists in which texts alternate with blanks, which are written `type(slot)`."""
    sizes = pieces.list.len().to_numpy().astype(np.int64) // 2 + 1
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    texts = to_strings(pieces.list.gather_every(2).explode())
    blanks = pieces.list.gather_every(2, 1).explode().drop_nulls()
    names = blanks.str.strip_suffix(")").str.split_exact("(", 1).struct.unnest()
    kinds, slots = map(hash_strings, names.get_columns())

    segments = np.zeros((offsets[-1], 5), np.int64)
    segments[:, BEGIN], segments[:, FINISH] = texts.offsets[:-1], texts.offsets[1:]
    holes = np.delete(np.arange(offsets[-1]), offsets[1:] - 1)
    # Between two blanks with no word to part them, the neighbour is not known: it is 0.
    words, places = tokenise(texts), np.arange(offsets[-1])
    before = _last_words(words, START * np.isin(places, offsets))[holes]
    after = _first_words(words, END * np.isin(places + 1, offsets))[holes + 1]
    segments[holes, HOLE] = item_key(kinds, slots, BLANK)
    segments[holes, NEIGHBOURS] = mix(before, after)
    segments[holes, CLASH] = _clashes(before, agreements)

    distinct, uses = np.unique(np.append(kinds, hash_strings(["inform"])), return_counts=True)
    return offsets[:-1], segments, texts.data, int(distinct[uses.argmax()])
