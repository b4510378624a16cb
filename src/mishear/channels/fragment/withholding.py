"""The privacy rule for fragments, whose table is replayed as it stands."""

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import Indel

from mishear.compiled.random import mix
from mishear.corpus.privacy import (
    LONGEST_RARE_RUN,
    WITHHELD,
    WITHHELD_ID,
    Privacy,
    with_placeholders,
)
from mishear.corpus.runs import Runs
from mishear.text.tokens import Tokens, tokenise

_STAND_INS = 50
_ALIKE = 0.7  # Of two words' spellings. One so like the other says little of who spoke.


def withhold_fragments(table: pl.DataFrame, privacy: Privacy) -> pl.DataFrame:
    """An error keeps its size and its count, but not its rare wording.

    The words that are withheld from the vocabulary become one fragment, which stands for any word
    that the table lacks. Fragments of four words go: nearly all their errors are rare runs.
    """
    sizes, storable = tokenise(table["said"]).sizes(), privacy.may_store(table["said"])
    table = table.with_columns(storable=storable)
    table = table.filter((sizes <= LONGEST_RARE_RUN) & (storable | (sizes == 1)))
    said, heard = tokenise(table["said"]), tokenise(table["heard"])
    rows = heard.rows()
    own = np.isin(mix(rows, heard.ids), mix(said.rows(), said.ids))

    # Each stretch of new words must be common, or be one word that is like the one that was said.
    opens = ~own & (np.roll(own, 1) | (heard.places() == 0))
    stretches = Runs(heard.ids[~own], np.append(np.flatnonzero(opens[~own]), (~own).sum()))
    replayed = own.copy()
    replayed[~own] = privacy.is_common(stretches)[stretches.rows()]
    alone = np.flatnonzero(opens)[stretches.sizes() == 1]
    replayed[alone] |= _is_like_a_said_word(said, heard, alone)

    too_long = (heard.sizes() > LONGEST_RARE_RUN) & ~privacy.is_common(heard)
    withheld = privacy.withheld(heard) | ~replayed | (too_long[rows] & ~own)
    table = table.with_columns(
        said=pl.when("storable").then("said").otherwise(pl.lit(WITHHELD)),
        heard=with_placeholders(heard, withheld),
    )
    # A repeated word of the fragment's own can still make a long run.
    repeats = np.bincount(rows, ~withheld & too_long[rows], table.height) > LONGEST_RARE_RUN
    return table.filter(~repeats).drop("storable")


def stand_ins(vocabulary: pl.DataFrame) -> np.ndarray:
    """Rows of the recogniser's commonest words, which are heard in place of withheld ones."""
    ids = tokenise(vocabulary["word"]).ids
    written = vocabulary["common"].to_numpy() & (vocabulary["heard"].to_numpy() > 0)
    return np.flatnonzero(written & (ids != WITHHELD_ID))[:_STAND_INS]


def _is_like_a_said_word(said: Tokens, heard: Tokens, words: np.ndarray) -> np.ndarray:
    rows, alike = heard.rows()[words], np.zeros(len(words), bool)
    for place in range(LONGEST_RARE_RUN):
        held = said.sizes()[rows] > place
        pairs = said.spellings(said.offsets[rows[held]] + place), heard.spellings(words[held])
        first, second = (side.to_pylist() for side in pairs)
        alike[held] |= process.cpdist(first, second, scorer=Indel.normalized_similarity) >= _ALIKE
    return alike
