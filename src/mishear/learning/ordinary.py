"""A corpus's language, and the words that are ordinary in it, whoever said them."""

import numpy as np
import polars as pl

from mishear.channels.declared import declared_words
from mishear.corpus.settings import LearnSettings
from mishear.errors import MishearError
from mishear.model.folder import Model
from mishear.phonetics.languages import guess_language, primary_language
from mishear.phonetics.lexicon import parse_lexicon
from mishear.phonetics.pronounce import listed_words
from mishear.text.tokens import tokenise


def fit_pronunciation(words: pl.DataFrame, settings: LearnSettings, base: Model | None) -> Model:
    """The language and the user's lexicon, which a model keeps for pronouncing new words."""
    language = settings.language or guess_language(words["word"])
    inherited = base.part("language", "lexicon") if base else Model()
    if base and primary_language(language) != primary_language(base.manifest["language"]):
        raise MishearError(
            f"the base model's language is {base.manifest['language']}, and these logs' is "
            f"{language}: choose a base of the same language, or correct a guess with --language"
        )
    model = (
        inherited if base and not settings.language else inherited | Model({"language": language})
    )
    if (given := settings.lexicon) is None:
        return model
    try:
        text = given.content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise MishearError(f"{given.name}: the lexicon is not UTF-8: {error}") from None
    return model | Model(tables={"lexicon": parse_lexicon(text, given.name)})


def ordinary_words(vocabulary: pl.DataFrame, model: Model, settings: LearnSettings) -> np.ndarray:
    """Ids of the words in the pronouncing dictionary, the lexicon, the ontology and `lm`."""
    return np.append(listed_words(model, vocabulary), tokenise(declared_words(model, settings)).ids)
