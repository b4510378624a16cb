"""What a word or phrase can be mistaken for, summed over both sides' variants (Eqs. 6 and 7)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mishear.phonetics.distance import distances
from mishear.phonetics.neighbours import SoundAlikes

_SAMPLED = 200
_LONG, _REACH = 20, 8.0
"""The variants of a phrase of so many phones differ little. So only the usual one is searched for,
and the others are aligned with what it finds within a distance that leaves any chance."""
_FAINTEST = 600.0  # Keeps exp(-x) above zero.


class Found(NamedTuple):
    entries: np.ndarray
    distances: np.ndarray
    """Such that exp(-sharpness * distance) is the sum over variants, relative to hearing right."""
    closest: np.ndarray
    """The distance between the nearest two variants: 0 for homophones."""


class Rivals:
    """The entries that a recogniser can hear, each with its variants and maybe a handicap."""

    def __init__(
        self,
        variants: Sequence[Sequence[str]],
        sharpness: float,
        handicaps: np.ndarray | None = None,
    ) -> None:
        self._variants, self._sharpness = variants, sharpness
        self._owners = np.repeat(np.arange(len(variants)), list(map(len, variants)))
        self._index = SoundAlikes(
            [variant for entry in variants for variant in entry],
            None if handicaps is None else handicaps[self._owners],
        )

    def of(self, said: Sequence[str], k: int, own: int = -1) -> Found:
        """The owners, but `own`, of each variant's `k` likeliest pronunciations, or silence's."""
        usual, *others = said or [""]
        searches = [self._index.nearest(usual, k)]
        if usual.count(" ") < _LONG:
            searches += [self._index.nearest(variant, k) for variant in others]
        else:
            rows, apart = searches[0]
            if len(near := rows[(apart < _REACH) & (self._owners[rows] != own)]):
                searches += [(near, self._index.distances(variant, near)) for variant in others]
        rows, apart = map(np.concatenate, zip(*searches, strict=True))
        order = np.argsort(apart, kind="stable")
        order = order[self._owners[rows[order]] != own]
        owners, apart = self._owners[rows[order]], apart[order]
        entries, first, groups = np.unique(owners, return_index=True, return_inverse=True)
        likeness = np.bincount(groups, self._likeness(apart), len(entries))
        if len(said) > 1:
            likeness = likeness / self._likeness(distances(said[: len(searches)], said)).sum()
        return Found(entries, -np.log(likeness) / self._sharpness, apart[first])

    def mean_distance(self) -> float:
        """The mean inter-word distance, among a few hundred evenly spread entries at most."""
        usual = [entry[0] for entry in self._variants if entry]
        usual = usual[:: len(usual) // _SAMPLED + 1]
        pairs = len(usual) * (len(usual) - 1)
        return float(distances(usual, usual).sum() / pairs) if pairs else 0.0

    def _likeness(self, apart: np.ndarray) -> np.ndarray:
        return np.exp(-np.minimum(self._sharpness * apart, _FAINTEST))
