"""Turn a column into its field's type, and say why for each value that will not go."""

import json
import math
import unicodedata
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from mishear.compiled.strings import to_strings
from mishear.formats.cells import TEXT, Column, as_text, is_list, is_text, values_of
from mishear.formats.settings import TURN

Causes = dict[int, str]
"""What is wrong, by row."""

COLOUR = r"\x1b\[[0-9;]*[A-Za-z]"
"""A code that colours a terminal's text."""

_MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none"]


def read_text(column: Column, name: str) -> tuple[Column, Causes]:
    causes = {}
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        column = column.cast(TEXT)
    elif pa.types.is_nested(column.type) or isinstance(column.type, pa.JsonType):
        nested = (row for row, it in enumerate(values_of(column)) if isinstance(it, list | dict))
        causes = dict.fromkeys(nested, f"the {name} is a list or an object, not text")
    elif pa.types.is_floating(column.type):  # Spelled as Python would, for an id seeds the noise.
        numbers = column.to_numpy(zero_copy_only=False)
        column = pa.array(numbers.astype(str), mask=np.isnan(numbers))
    return as_text(column), causes


def tidy_text(column: Column) -> Column:
    """Without stray spaces and a terminal's colour codes, and in one Unicode form."""
    data = to_strings(column).data
    if data.min(initial=0xFF) <= ord("\x1b"):
        column = pc.replace_substring_regex(column, rf"{COLOUR}|\x00+$", "")
    if data.max(initial=0) < 0x80:
        return pc.ascii_trim_whitespace(column)
    # Arrow's own normalising does not compose in every version.
    if not unicodedata.is_normalized("NFC", str(data.data, "utf-8")):
        texts = [text and unicodedata.normalize("NFC", text) for text in column.to_pylist()]
        column = pa.array(texts, column.type)
    return pc.utf8_trim_whitespace(column)


def read_number(column: Column, name: str, decimal_commas: bool) -> tuple[Column, Causes]:
    """Numbers are kept on their own scale."""
    if column.type == TURN.field(name).type and pc.all(pc.is_finite(column), min_count=0).as_py():
        return column, {}
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        written = numbers = pl.Series(column).cast(pl.Float64).fill_nan(None)
    else:
        written = pl.Series(as_text(column))
        numbers = written.cast(pl.Float64, strict=False).fill_nan(None)
        if numbers.count() < written.count():
            written = written.str.normalize("NFKC").str.strip_chars()
            written = written.set(written.str.to_lowercase().is_in(_MISSING).fill_null(False), None)
            numbers = _respelt(written, decimal_commas).cast(pl.Float64, strict=False)
    whole = pa.types.is_integer(TURN.field(name).type)
    sound = (numbers == numbers.floor()) & (numbers.abs() < 2**53) if whole else numbers.is_finite()
    bad = (written.is_not_null() & ~sound.fill_null(False)).arg_true()
    kind = "a whole number" if whole else "a number"
    advice = f"mend it, or leave the column unread with --column {name}="
    causes = {
        row: f"the {name} {_shorten(str(written[row]))} is not {kind}: {advice}" for row in bad
    }
    return numbers.cast(pl.Int64 if whole else pl.Float64, strict=False).to_arrow(), causes


def read_nbest(column: Column) -> tuple[Column, Causes]:
    """From lists of entries or of plain hypotheses, or from either as JSON text."""
    if _is_nbest(column):
        return column.cast(TURN.field("nbest").type), {}
    lists, causes = [], {}
    for row, value in enumerate(values_of(column)):
        try:
            entries = json.loads(value or "null") if isinstance(value, str) else value
            if not isinstance(entries, list | None):
                raise ValueError
            lists.append(entries and [_alternative(entry) for entry in entries])
        except (ValueError, TypeError, KeyError):
            lists.append(None)
            causes[row] = 'the nbest is not a list of {"hypothesis": ..., "confidence": ...}'
    return pa.array(lists, TURN.field("nbest").type), causes


def off_scale(scores: Column) -> list[int]:
    """The rows whose scores cannot be on the others' scale, as -1 or 85 cannot among fractions."""
    values = scores.to_numpy(zero_copy_only=False)
    half = np.count_nonzero(np.nan_to_num(values)) / 2
    fractions = np.count_nonzero((values > 0) & (values <= 1)) > half
    positive = np.count_nonzero(values > 0) > half
    # Rounding takes some recognisers' probabilities a little over 1.
    return np.flatnonzero(positive & (values < 0) | fractions & (values > 1.1)).tolist()


def rows_where(mask: Column) -> list[int]:
    return np.flatnonzero(pl.Series(mask).fill_null(False).to_numpy()).tolist()


def _shorten(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")


def _respelt(written: pl.Series, decimal_commas: bool) -> pl.Series:
    text = written.str.replace("\N{MINUS SIGN}", "-").str.strip_suffix("%").str.strip_chars()
    pointed = text.str.replace(",", ".")
    # Unless the file has decimal commas, 1,000 could be one or a thousand, and is left to fail.
    doubtful = text.str.contains(r"\A-?[1-9][0-9]{0,2},[0-9]{3}\z").fill_null(False)
    return pointed if decimal_commas else text.zip_with(doubtful, pointed)


def _is_nbest(column: Column) -> bool:
    if not (is_list(column.type) and pa.types.is_struct(column.type.value_type)):
        return False
    types = {field.name: field.type for field in column.type.value_type}
    return (
        is_text(types.get("hypothesis", pa.null()))
        and types.get("confidence") in (pa.float64(), pa.null())
        and (is_text(kind := types.get("heard_act", TEXT)) or kind == pa.null())
        and not pc.struct_field(pc.list_flatten(column), "hypothesis").null_count
    )


def _alternative(entry: Any) -> dict[str, Any]:
    fields = {"hypothesis": entry} if isinstance(entry, str) else dict(entry)
    text: Any = fields.get("hypothesis", fields.get("text", fields.get("transcript")))
    score, act = fields.get("confidence", fields.get("score")), fields.get("heard_act")
    score = None if score is None else float(score)
    return {
        "hypothesis": unicodedata.normalize("NFC", text).strip(),
        "confidence": score if score is None or math.isfinite(score) else None,
        "heard_act": act if isinstance(act, str) else None,
    }
