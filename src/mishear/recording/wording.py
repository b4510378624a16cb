"""The words that a voice is given to say."""

import re

from mishear.text.expressions.expression import Kind
from mishear.text.expressions.languages import English, language_named
from mishear.text.speaking import readings, spoken_as

# An English voice takes the letter A for the article, and "am" for the verb.
_LETTER_A = "eigh"
_RESPELLINGS = {
    Kind.TIME: (r"\bam\b", f"{_LETTER_A} em"),
    Kind.CODE: (r"\ba\b(?! hundred| thousand)", _LETTER_A),
    Kind.LETTERS: (r"\ba\b", _LETTER_A),
}
_SPELLED_A = re.compile(r"\bA(?= [B-HJ-Z]\b)|(?<=\b[B-HJ-Z] )A\b")


def words_to_say(text: str, language: str, key: int) -> str:
    """The spoken form, in the reading that `key` chooses."""
    grammar = language_named(language)
    found = grammar.find_written(text)
    said = readings(grammar, text, found, key)
    if not isinstance(grammar, English):
        return spoken_as(text, found, said).text
    for at, (_, _, expression) in enumerate(found):
        if expression.kind in _RESPELLINGS:
            said[at] = re.sub(*_RESPELLINGS[expression.kind], said[at])
    return _SPELLED_A.sub(_LETTER_A, spoken_as(text, found, said).text)
