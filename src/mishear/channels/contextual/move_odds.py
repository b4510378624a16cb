"""The log-odds of each kind of move at a word, as the logs show them in ever narrower contexts."""

from typing import Any, NamedTuple

import numpy as np

from mishear.channels.contextual.moves import KEEP, KINDS
from mishear.channels.contextual.traits import Columns, in_steps
from mishear.compiled.jit import flat, inline
from mishear.compiled.lookup import Index, build_index, number_keys
from mishear.compiled.random import fold
from mishear.language.general import STEPS_PER_NAT

LOG_COUNT = KINDS
"""A context's eight bytes are the log-odds of an error and of each kind, this, and a flag."""
_TRUST = (4.0, 6.0, 5.0, 5.0, 4.0)
"""For each of `move_keys`, the count at which it is believed as much as the wider ones."""
_AMPLE, _LEAST_SHARE = 30, 0.002
"""Greater counts look alike, and so do the smaller shares of a kind that never occurs. Both grow
more extreme with the corpus, which would make the whole record unlike those of its folds."""
_WIDER = ((), (0,), (1,), (1,), (2, 3))


@inline
def move_keys(state: Any, before: Any, word: Any, after: Any) -> tuple[Any, ...]:
    """The word; in this state; and so with the word before, the word after, and both."""
    alone = fold(1, word)
    here = fold(alone, 1 + state)
    left = fold(here, before)
    return alone, here, left, fold(here, ~after), fold(left, after)


class _Contexts(NamedTuple):
    """All that are equally wide."""

    keys: np.ndarray
    added: np.ndarray
    which: np.ndarray
    """The context of each row of the table of moves."""
    shares: np.ndarray
    odds: np.ndarray
    """With `shares`, a row for each kind of move."""


def move_odds(moves: Columns) -> tuple[np.ndarray, Index]:
    """The usual log-odds, and what each context adds once smoothed towards the wider ones."""
    totals = np.bincount(moves["kind"], moves["count"], KINDS)[:, None] + 0.1
    shares, none = totals / totals.sum(), np.zeros(len(moves["kind"]), np.int64)
    usual = _Contexts(none, none, none, shares, _log_odds(shares))
    contexts: list[_Contexts] = []
    keys = move_keys(moves["state"], moves["before"], moves["word"], moves["after"])
    for key, trust, wider in zip(keys, _TRUST, _WIDER, strict=True):
        contexts.append(_smoothed(moves, key, trust, [contexts[at] for at in wider] or [usual]))
    distinct = np.concatenate([each.keys for each in contexts])
    index = build_index(distinct, np.concatenate([each.added for each in contexts]))
    return flat(np.append(STEPS_PER_NAT * usual.odds, [0, 0]), np.float32), index


def _smoothed(moves: Columns, keys: np.ndarray, trust: float, wider: list[_Contexts]) -> _Contexts:
    rows, which = number_keys(keys)
    cells = len(rows) * moves["kind"].astype(np.int64) + which
    counts = np.bincount(cells, moves["count"], KINDS * len(rows)).reshape(KINDS, -1)
    expected = sum(each.shares.take(each.which[rows], axis=1) for each in wider) / len(wider)
    before = sum(each.odds.take(each.which[rows], axis=1) for each in wider) / len(wider)
    total = counts.sum(axis=0)
    shares = (counts + trust * expected) / (total + trust)
    change = in_steps(_log_odds(shares) - before)
    odds = before + change / STEPS_PER_NAT  # As rounded, so that narrower contexts make up for it.
    evidence = np.stack([np.log1p(np.minimum(total, _AMPLE)), total > 0])
    added = np.vstack([change, in_steps(evidence)])
    return _Contexts(keys[rows], flat(added.T, np.int8).view("<i8").ravel(), which, shares, odds)


def _log_odds(shares: np.ndarray) -> np.ndarray:
    """From a row for each kind of move: the odds of an error, then each kind's share of them."""
    wrong = shares[KEEP + 1 :].sum(axis=0)
    kinds = np.maximum(shares[KEEP + 1 :] / wrong, _LEAST_SHARE)
    return np.log(np.vstack([wrong / shares[KEEP], kinds]))
