"""Notice input that is unlike anything that a model learned from."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from mishear.language.general import general_english
from mishear.model.folder import Model
from mishear.phonetics.languages import primary_language
from mishear.text.tokens import tokenise

_MOST_NEW, _FEWEST_NEW_WORDS = 0.3, 3


def out_of_depth(model: Model, texts: Any) -> str | None:
    """One line of advice, if many of the words are new. Numbers do not count."""
    tokens = tokenise(texts)
    words = pc.indices_nonzero(pc.utf8_is_alpha(tokens.spellings()))
    ids = tokens.ids.take(np.from_dlpack(words).astype(int))  # `to_numpy` imports pandas.
    new = ids[~np.isin(ids, tokenise(model.tables["vocabulary"]["word"]).ids)]
    if not _too_many(new, ids):
        return None
    advice = "learn a model from logs of such speech, or make some with mishear record"
    if not _too_many(new[~np.isin(new, general_english().ngrams.ids)], ids):
        if "ready_made" in model.manifest:  # Made for any English.
            return None
        advice = "for general English, use a ready-made model (mishear models lists them)"
    language = primary_language(model.manifest["language"])
    return (
        f"{len(new) / len(ids):.0%} of these words are new to this model (language {language}), "
        f"so its errors here are guesses: {advice}"
    )


def _too_many(new: np.ndarray, words: np.ndarray) -> bool:
    return len(new) >= _FEWEST_NEW_WORDS and len(new) > _MOST_NEW * len(words)
