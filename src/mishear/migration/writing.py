"""Habits of writing for a format 1 model."""

import polars as pl

from mishear.corpus.privacy import WITHHELD, Privacy
from mishear.model.folder import Model
from mishear.text.expressions.english import VALUES
from mishear.text.variants import VARIANTS
from mishear.text.writing import choices, forms, marks
from mishear.text.writing.counting import COLUMNS

_SURE = 1000  # The count of a habit that the model states without one.


def upgrade_writing(stored: Model, model: Model, privacy: Privacy) -> Model:
    """Format 1 kept only a summary of the style, and the recogniser's spelling of each word."""
    style, rows = stored.manifest["style"], []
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
    vocabulary = model.tables["vocabulary"].select("word", "heard")
    replaced = stored.tables["vocabulary"]["transcribed"]
    for (word, heard), transcribed in zip(vocabulary.iter_rows(), replaced, strict=True):
        if word != WITHHELD and transcribed and transcribed.lower() != word.lower():
            rows.append(("spelling", "", 0, transcribed.lower(), word.lower(), _SURE))
        if heard and word.lower() in VARIANTS:
            rows.append(("variant", word.lower(), 0, "", word.lower(), heard))
        digits += heard * (word.isdigit() and len(word) > 1)
        words += heard * (VALUES.get(word.lower(), 0) > 9)
        if heard and not case:
            written = marks.CASES[marks.case_of_word(word)]
            rows.append(("case", "lower", 0, word.lower(), written, heard))
    if digits or words:
        form = "{grouped}" if digits > words else forms.WORDS
        rows.append(("form", "number", forms.TENS, "", form, 1))
    return Model(tables={"writing": pl.DataFrame(rows, COLUMNS, orient="row")})
