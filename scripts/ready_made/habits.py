"""How Whisper writes a well-formed request, from logs that hold few, and a recording of some."""

import numpy as np
import polars as pl
from topics import Topics

from mishear.corpus.counts import merge, ordered
from mishear.text.tokens import tokenise
from mishear.text.writing.choices import ENDING, GAP, NO_MARK, OPENING, gap_setting
from mishear.text.writing.counting import count_habits

_HEARD_WELL, _FEWEST_FORMS = 0.1, 5
_HABIT, _COUNT, _SAID = pl.col("habit"), pl.col("count"), pl.col("reference")


def whispers_habits(logs: pl.DataFrame, recording: pl.DataFrame, topics: Topics) -> pl.DataFrame:
    """`logs` has each turn's `wer`."""
    # A meeting's reference lacks its capital or its stop only where the speaker broke off.
    whole = _SAID.str.contains(r"^\p{Lu}.*[.?!]$") | (pl.col("condition") != "meetings")
    clear, recorded = logs.filter(whole, pl.col("wer") <= _HEARD_WELL), _counted(recording)
    # A turn that is all in lower case says nothing of "I" or "June" in one that is not.
    cased = _counted(clear.filter(pl.col("hypothesis").str.contains(r"\p{Lu}")))
    modern = _counted(logs.filter(pl.col("condition") != "read"))  # Old novels spell numbers out.
    tables = [
        _with_marks_as_rare(_counted(clear), recorded).filter(~_HABIT.is_in(["form", "case"])),
        _without_topics(cased.filter(_HABIT == "case"), topics),
        modern.filter(_HABIT == "form"),
        recorded,
        _typed_casually(recording),
    ]
    # A kind and size with a stray example or two is better judged by its neighbours.
    ample = _COUNT.sum().over("habit", "given", "setting") >= _FEWEST_FORMS
    return ordered(merge(tables).filter((_HABIT != "form") | ample))


def _counted(logs: pl.DataFrame) -> pl.DataFrame:
    return count_habits(logs["reference"].to_arrow(), logs["hypothesis"].to_arrow())


def _typed_casually(recording: pl.DataFrame) -> pl.DataFrame:
    """Whisper opens and ends a request in the same way however its reference was typed."""
    casual = _SAID.str.head(1).str.to_lowercase() + _SAID.str.slice(1).str.strip_chars_end(".")
    habits = _counted(recording.with_columns(casual))
    return habits.filter(_HABIT.is_in(OPENING.habits + ENDING.habits))


def _with_marks_as_rare(habits: pl.DataFrame, recorded: pl.DataFrame) -> pl.DataFrame:
    """Whisper adds marks to a punctuated reference far more often in halting speech."""
    punctuated = pl.col("setting") < gap_setting(1, 0, 0)
    gap = _HABIT.is_in(GAP.habits) & (pl.col("given") == "none") & punctuated
    bare = gap & (pl.col("outcome") == NO_MARK)
    odds = _COUNT.filter(gap & ~bare).sum() / _COUNT.filter(bare).sum()
    weight = round(habits.select(odds).item() / recorded.select(odds).item())
    return habits.with_columns(count=pl.when(bare).then(_COUNT * weight).otherwise(_COUNT))


def _without_topics(cases: pl.DataFrame, topics: Topics) -> pl.DataFrame:
    """Or "member" and "union" would get parliament's capitals."""
    tokens = tokenise(cases["word"])
    topical = tokens.rows()[np.isin(tokens.ids, topics.words)]
    return cases.filter(~np.isin(np.arange(cases.height), topical))
