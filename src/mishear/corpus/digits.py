"""Find long runs of digits, such as card and phone numbers, written or spoken."""

import numpy as np
import polars as pl

from mishear.corpus.runs import Runs
from mishear.text.expressions import english

LONGEST_NUMBER = 4
"""The most digits in a row that a model stores."""

# Other languages' digits count in any corpus, as a caller may dictate in their own.
_OTHER_DIGITS = (
    "cero uno dos tres cuatro cinco seis siete ocho nueve zéro un deux trois quatre cinq sept huit "
    "neuf null eins zwei zwo drei vier fünf sechs sieben acht neun 〇 零 一 二 三 四 五 六 七 八 九"
)
_OTHER_DIGITS = (
    "oh nought double triple hundred thousand "
    "cero uno dos tres cuatro cinco seis siete ocho nueve zéro un deux trois quatre cinq sept huit "
    "neuf null eins zwei zwo drei vier fünf sechs sieben acht neun 〇 零 一 二 三 四 五 六 七 八 九"
)
NUMBER_NAMES = {word: len(str(value)) for word, value in english.VALUES.items()}
"""How many digits each names."""
NUMBER_NAMES |= dict.fromkeys(_OTHER_DIGITS.split(), 1)


def digits_in(words: pl.Series) -> np.ndarray:
    """How many digits each word writes or names."""
    named = words.str.to_lowercase().replace_strict(NUMBER_NAMES, default=0, return_dtype=pl.Int64)
    return named.to_numpy() + words.str.count_matches(r"\d").to_numpy()


def in_long_number(runs: Runs, digits: np.ndarray) -> np.ndarray:
    """Whether each word is part of more than LONGEST_NUMBER digits in a row."""
    opens = (np.diff(runs.rows(), prepend=-1) != 0) | (np.roll(digits, 1) == 0) | (digits == 0)
    number = np.cumsum(opens)
    return np.bincount(number, digits)[number] > LONGEST_NUMBER
