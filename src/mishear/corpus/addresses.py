"""Find e-mail addresses, written or spoken. Their words are often ordinary ones."""

import re

import numpy as np
import polars as pl

from mishear.compiled.strings import to_arrow
from mishear.corpus.digits import NUMBER_NAMES
from mishear.text.tokens import Tokens

_DOMAIN = r"\bat(?: \S+){1,3}(?: dot |\.)(?:com|org|net|edu|gov|info|biz|\w\w)\b"
_HINT = r"@| (?i:dot) |\.[A-Za-z]{2}"
_PIECE = "|".join([r"\S+ (?:dot|underscore|dash|hyphen|plus)", r"[^\s\d]", r"\d+", *NUMBER_NAMES])
_NAME = rf"(?:(?:{_PIECE}) ){{0,30}}(?:\S+ ){{1,2}}(?:(?:{_PIECE}) ){{0,30}}"
_ADDRESS = re.compile(rf"(?i)(?<!\S)(?:\S+@\S+|{_NAME}{_DOMAIN}(?:(?: dot |\.)\w+)*)".encode())


def in_address(tokens: Tokens) -> np.ndarray:
    """Whether each word is part of an e-mail address."""
    data, bounds = tokens.texts
    found = np.zeros(len(tokens.ids), bool)
    for row in pl.Series(to_arrow(tokens.texts)).str.contains(_HINT).arg_true():
        for address in _ADDRESS.finditer(data[bounds[row] : bounds[row + 1]].tobytes()):
            first, last = np.searchsorted(tokens.starts, bounds[row] + np.array(address.span()))
            found[first:last] = True
    return found
