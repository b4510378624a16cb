"""The words that the user has declared to be the recogniser's, even if no caller said them."""

import polars as pl

from mishear.corpus.settings import LearnSettings
from mishear.language.learn import parse_language
from mishear.language.scoring import LanguageModel
from mishear.model.folder import Model
from mishear.semantics.ontology import parse_ontology


def declared_words(model: Model, settings: LearnSettings) -> pl.Series:
    """The entries of the lexicon, the ontology's values, and the words of `lm`."""
    words = model.tables["lexicon"]["word"].to_list() if "lexicon" in model.tables else []
    if given := settings.ontology:
        values = parse_ontology(given.content, given.name).values()
        words += [value for slot in values for value in slot]
    if given := settings.lm:
        words += LanguageModel.of(parse_language(given.content, given.name).files).words
    return pl.Series(words, dtype=pl.String)
