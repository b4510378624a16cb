"""Find e-mail addresses, written or spoken. Their words are often ordinary ones."""

import re
from functools import cache

import numpy as np

from mishear.corpus.digits import NUMBER_NAMES
from mishear.text.tokens import Tokens, tokenise

_DOMAIN = r"\bat(?: \S+){1,3}(?: dot |\.)(?:com|org|net|edu|gov|info|biz|\w\w)\b"
_PIECE = "|".join([r"\S+ (?:dot|underscore|dash|hyphen|plus)", r"[^\s\d]", r"\d+", *NUMBER_NAMES])
_NAME = rf"(?:(?:{_PIECE}) ){{0,30}}(?:\S+ ){{1,2}}(?:(?:{_PIECE}) ){{0,30}}"
_ADDRESS = re.compile(rf"(?i)(?<!\S)(?:\S+@\S+|{_NAME}{_DOMAIN}(?:(?: dot |\.)\w+)*)".encode())


def in_address(tokens: Tokens) -> np.ndarray:
    """Whether each word is part of an e-mail address."""
    data, bounds = tokens.texts
    found = np.zeros(len(tokens.ids), bool)
    before = data[tokens.starts - 1]
    hints = np.flatnonzero((tokens.ids == _dot()) | (before == ord("@")) | (before == ord(".")))
    rows = np.searchsorted(tokens.offsets, hints, "right") - 1
    for row in np.unique(rows[hints > tokens.offsets[rows]]):
        for address in _ADDRESS.finditer(data[bounds[row] : bounds[row + 1]].tobytes()):
            first, last = np.searchsorted(tokens.starts, bounds[row] + np.array(address.span()))
            found[first:last] = True
    return found


@cache
def _dot() -> int:
    return int(tokenise(["dot"]).ids[0])
