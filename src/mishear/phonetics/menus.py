"""Analyse a designer's menus, for a typical recogniser or for the one that a model learned."""

from collections.abc import Mapping, Sequence

from mishear.errors import MishearError
from mishear.model.folder import Model
from mishear.phonetics import kanji
from mishear.phonetics.constants import Constants
from mishear.phonetics.grammar import GrammarAnalysis, analyse_grammar
from mishear.phonetics.languages import guess_language
from mishear.phonetics.lexicon import read_lexicon
from mishear.phonetics.pronounce import Pronouncer
from mishear.text.tokens import tokenise


def analyse_menus(
    menus: Mapping[str, Sequence[str]],
    model: str | None = None,
    language: str | None = None,
    lexicon: str | None = None,
    most_pairs: int = 10,
) -> dict[str, GrammarAnalysis]:
    """A language or a lexicon file given here wins over the model's."""
    learned = Model() if model is None else Model.read(model)
    if model is not None and "phonetic" not in learned.manifest:
        raise MishearError(f"{model} has no phonetic channel: learn it again without --channel")
    words = tokenise([phrase for menu in menus.values() for phrase in menu]).spellings()
    pronouncer = Pronouncer(
        language or learned.manifest.get("language") or guess_language(words.to_pylist()),
        read_lexicon(lexicon) if lexicon else learned.tables.get("lexicon"),
    )
    if missing := kanji.lacking_for(pronouncer.language):
        raise MishearError(f"comparing Japanese phrases needs {missing}")
    constants = Constants.of(learned) if model else Constants()
    analyses = {}
    for name, phrases in menus.items():
        try:
            analyses[name] = analyse_grammar(phrases, pronouncer, constants, most_pairs)
        except MishearError as error:
            raise MishearError(f"{name}: {error}") from error
    return analyses
