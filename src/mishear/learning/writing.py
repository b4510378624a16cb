"""The block that learns how the recogniser writes, and the same for a format 1 model."""

import polars as pl
import pyarrow as pa

from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import Counter
from mishear.corpus.evidence import Evidence
from mishear.corpus.privacy import WITHHELD, Privacy
from mishear.model.folder import Model
from mishear.text.expressions.english import VALUES
from mishear.text.writing import choices, forms, marks
from mishear.text.writing.counting import COLUMNS, count_habits

_SURE = 1000  # The count of a habit that a format 1 model states without one.


def _count(batch: Aligned) -> pl.DataFrame:
    if not batch.logged().any():
        return pl.DataFrame(schema=COLUMNS)
    logged = batch.turns.filter(pa.array(batch.logged()))
    return count_habits(logged["reference"], logged["hypothesis"])


def _withhold(habits: pl.DataFrame, privacy: Privacy) -> pl.DataFrame:
    """No other column holds a caller's words, but for another spelling of the same word."""
    words = habits["word"].unique()
    stored = pl.col("word").is_in(["", *words.filter(privacy.may_store(words))])
    habits = habits.filter(stored | (pl.col("habit") != "spelling"))
    return habits.with_columns(word=pl.when(stored).then("word").otherwise(pl.lit(WITHHELD)))


WRITING = Counter(_count, withhold=_withhold, stored=True)


def fit_writing(evidence: Evidence) -> Model:
    return Model(tables={"writing": evidence.counts["writing"]})


def writing_from_style(model: Model) -> Model:
    """Format 1 kept only a summary of the style, and the recogniser's spelling of each word."""
    style, rows = model.manifest["style"], []
    case = style["case"].replace("mixed", "")
    rows += [("case", given, 0, "", case, _SURE) for given in marks.CASES if case]
    opening = "title" if style["capitalised"] or case == "upper" else "lower"
    rows += [("opening", given, 0, "", opening, _SURE) for given in choices.OPENING.givens]
    ending = choices.ENDING.habits[choices.LAST]
    rows.append((ending, "none", 0, "", style["ending"], _SURE))
    if style["punctuated"]:
        rows.append((ending, "stop", 0, "", choices.KEEP, _SURE))
    if style["spaced"]:
        rows.append((choices.GAP.habits[choices.NEXT], "joint", 0, "", " ", _SURE))

    digits = words = 0
    vocabulary = model.tables["vocabulary"].select("word", "transcribed", "heard")
    for word, transcribed, heard in vocabulary.iter_rows():
        if transcribed and transcribed.lower() != word.lower():
            rows.append(("spelling", "", 0, transcribed.lower(), word.lower(), _SURE))
        digits += heard * (word.isdigit() and len(word) > 1)
        words += heard * (VALUES.get(word.lower(), 0) > 9)
        if heard and not case:
            written = marks.CASES[marks.case_of_word(word)]
            rows.append(("case", "lower", 0, word.lower(), written, heard))
    if digits or words:
        form = "{grouped}" if digits > words else forms.WORDS
        rows.append(("form", "number", forms.TENS, "", form, 1))
    return Model(tables={"writing": pl.DataFrame(rows, COLUMNS, orient="row")})
