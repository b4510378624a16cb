"""Find long runs of digits, such as card and phone numbers, written or spoken."""

from functools import cache

import numpy as np
import polars as pl

from mishear.corpus.runs import Runs
from mishear.text.expressions import english
from mishear.text.expressions.expression import Expression, Kind
from mishear.text.expressions.languages import Cardinals, language_named
from mishear.text.tokens import tokenise

LONGEST_NUMBER = 4
"""The most digits in a row that a model stores."""

# Other languages' digits count in any corpus, as a caller may dictate in their own.
_OTHER_DIGITS = (
    "oh nought double triple hundred thousand "
    "cero uno dos tres cuatro cinco seis siete ocho nueve zéro un deux trois quatre cinq sept huit "
    "neuf null eins zwei zwo drei vier fünf sechs sieben acht neun 〇 零 一 二 三 四 五 六 七 八 九"
)
_ALSO_DICTATED = {"nl": ["een"], "pt": ["uma", "duas", "meia"], "ko": ["공"]}
"""Digits that num2words says another way."""
NUMBER_NAMES = {word: len(str(value)) for word, value in english.VALUES.items()}
"""How many digits each names."""
NUMBER_NAMES |= dict.fromkeys(_OTHER_DIGITS.split(), 1)


def digits_in(words: pl.Series, language: str) -> np.ndarray:
    """How many digits each word writes or names, in a corpus of this language."""
    names = _number_names(language)
    named = words.str.to_lowercase().replace_strict(names, default=0, return_dtype=pl.Int64)
    return named.to_numpy() + words.str.count_matches(r"\d").to_numpy()


@cache
def _number_names(code: str) -> dict[str, int]:
    """With the language's words for 0 to 1,000, as digits are also dictated in twos and threes."""
    language = language_named(code)
    if not isinstance(language, Cardinals):
        return NUMBER_NAMES
    names = dict.fromkeys(_ALSO_DICTATED.get(code[:2].lower(), ()), 1)
    for number in map(str, range(1001)):
        said = tokenise([language.say(Expression(Kind.NUMBER, number), 0).lower()]).spellings()
        # "Hundred" adds one digit. So does the "y" of "treinta y dos", which must not end a run.
        digits = 1 if len(said) > 1 else len(number.removesuffix("000").removesuffix("00"))
        for word in pl.Series(said):
            names.setdefault(word, digits)
    return NUMBER_NAMES | names


def in_long_number(runs: Runs, digits: np.ndarray) -> np.ndarray:
    """Whether each word is part of more than LONGEST_NUMBER digits in a row."""
    opens = (np.diff(runs.rows(), prepend=-1) != 0) | (np.roll(digits, 1) == 0) | (digits == 0)
    number = np.cumsum(opens)
    return np.bincount(number, digits)[number] > LONGEST_NUMBER
