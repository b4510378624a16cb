"""Errors for people to read. `both` has the real turns first, and then the same as simulated."""

import numpy as np
import polars as pl

from mishear.evaluation.alignment import AlignedTurns, folded
from mishear.evaluation.report import Confusion, Example, Phrase, Transcript

CONFUSIONS = 10
EXAMPLES = 6

_READABLE_WORDS = 3, 16


def commonest_confusions(both: AlignedTurns) -> dict[str, list[Confusion]]:
    """Each side's commonest confusions, with how often both sides made them."""
    real = pl.col("row") < len(both.turns) // 2
    counts = (
        both.links.filter("wrong")
        .group_by(folded(pl.col("said", "heard")).name.suffix("_words"))
        .agg(pl.col("said", "heard").first(), real=real.sum(), simulated=(~real).sum())
        .select("said", "heard", "real", "simulated")
    )
    ranked = {
        side: counts.filter(pl.col(side) > 0).sort(-pl.col(side).cast(int), "said", "heard")
        for side in ("real", "simulated")
    }
    return {
        side: [Confusion(*r) for r in top.head(CONFUSIONS).rows()] for side, top in ranked.items()
    }


def sample_turns(both: AlignedTurns) -> list[Example]:
    """Of those that either side got wrong."""
    faulty = both.turns["errors"].to_numpy().reshape(2, -1).sum(axis=0) > 0
    return readable_examples(both, faulty, EXAMPLES)


def readable_examples(both: AlignedTurns, among: np.ndarray, count: int) -> list[Example]:
    """Turns taken by hash, favouring readable lengths."""
    turns = both.turns.head(len(among)).filter(among)
    chosen = turns.sort(~pl.col("words").is_between(*_READABLE_WORDS), "turn_key").head(count)
    return [
        Example(reference, act, _transcript(both, row), _transcript(both, row + len(among)))
        for row, reference, act in chosen.select("row", "reference", "act").rows()
    ]


def _transcript(both: AlignedTurns, row: int) -> Transcript:
    turn = both.turns.row(row, named=True)
    text, phrases = turn["hypothesis"] or "", []
    shown = passed = 0
    for said, heard, wrong in both.links.filter(row=row).select("said", "heard", "wrong").rows():
        start = text.index(heard, passed)
        passed = start + len(heard)
        if wrong:
            phrases += [Phrase(text[shown:start]), Phrase(heard, said)]
            shown = passed
    phrases.append(Phrase(text[shown:]))
    kept = [phrase for phrase in phrases if phrase.heard or phrase.said]
    return Transcript(kept, turn["confidence"], turn["heard_act"], (turn["alternatives"] or [])[:2])
