"""The language and the user's lexicon, which a model keeps for pronouncing new words."""

from mishear.corpus.evidence import Evidence
from mishear.errors import MishearError
from mishear.model.folder import Model
from mishear.phonetics.languages import guess_language
from mishear.phonetics.lexicon import parse_lexicon
from mishear.phonetics.pronounce import Pronouncer


def fit_pronunciation(evidence: Evidence) -> Model:
    given = evidence.settings.lexicon
    language = evidence.settings.language or guess_language(
        evidence.model.tables["vocabulary"]["word"]
    )
    if given is None:
        return Model({"language": language})
    try:
        text = given.content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise MishearError(f"{given.name}: the lexicon is not UTF-8: {error}") from None
    return Model({"language": language}, {"lexicon": parse_lexicon(text, given.name)})


def pronouncer_of(model: Model) -> Pronouncer:
    return Pronouncer(model.manifest["language"], model.tables.get("lexicon"))
