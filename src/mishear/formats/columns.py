"""Which of a file's columns holds which field."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from mishear.errors import MishearError
from mishear.formats.cells import is_text_list
from mishear.formats.fields import COLOUR
from mishear.formats.settings import TURN, ReadSettings
from mishear.schemas import RESULTS
from mishear.text.labels.carry import LABEL_COLUMNS

USUAL_NAMES = {
    "id": ("utt_id", "utterance_id"),
    "reference": (
        *("ref", "text", "transcript", "transcription", "utterance", "sentence"),
        *("ground_truth", "truth", "reference_text", "ref_text"),
    ),
    "hypothesis": (
        *("hyp", "asr", "pred_text", "prediction", "recognised", "recognized"),
        *("hypothesis_text", "hyp_text", "asr_text", "asr_output", "asr_transcript"),
    ),
    "confidence": ("conf", "score", "asr_confidence", "confidence_score"),
    "act": ("intent", "dialogue_act", "dialog_act", "user_act"),
    "dialogue": ("dialog", "dialogue_id", "dialog_id"),
    "turn": ("turn_index",),
    "speaker": ("speaker_id",),
}


def match_columns(names: Sequence[str], settings: ReadSettings) -> dict[str, str]:
    """The column of each field that has one. A field's own name wins over its usual ones."""
    matched = {}
    for field, wanted in settings.columns.items():
        if found := wanted and _named(names, wanted):
            matched[field] = _only(field, found)
    free = [name for name in names if name not in matched.values()]
    for field in TURN.names:
        if field in settings.columns or (field == "sample" and settings.purpose != "simulate"):
            continue
        # A simulation replaces results, but a `prediction` or a `score` may be of anything.
        replaced = settings.purpose == "simulate" and field in RESULTS
        if found := _named(free, field) or ([] if replaced else _usual(free, field)):
            matched[field] = _only(field, found)
    if "tokens" in free and "reference" not in {*matched, *settings.columns}:
        matched["reference"] = "tokens"
    return matched


def require_columns(names: Sequence[str], settings: ReadSettings) -> None:
    matched = match_columns(names, settings)
    listed = ", ".join(map(repr, names[:20])) + (", ..." if len(names) > 20 else "")
    for field, wanted in settings.columns.items():
        if wanted and field not in matched:
            raise MishearError(f"no column {wanted!r} for the {field}, among {listed}")
    for group in missing_fields(names, settings):
        advice = f"name it with --column {group[0]}=NAME"
        if group == ("hypothesis",):
            advice += ", or learn from sentences alone with --channel phonetic"
        raise MishearError(f"no {' or '.join(group)} column among {listed}: {advice}")


def missing_fields(names: Sequence[str], settings: ReadSettings) -> list[tuple[str, ...]]:
    """The needs that no column meets. A list of hypotheses has the best one too."""
    fields = {*match_columns(names, settings)}
    fields |= {"hypothesis"} if "nbest" in fields else set()
    return [group for group in settings.needs if fields.isdisjoint(group)]


def field_of(name: str, settings: ReadSettings) -> str | None:
    """The field that a column of this name could hold."""
    chosen = {_plain(column): field for field, column in settings.columns.items() if column}
    return chosen.get(_plain(name)) or _FIELD_OF.get(_plain(name))


def count_known(names: Sequence[str], settings: ReadSettings) -> int:
    return len({_plain(name) for name in names if field_of(name, settings)})


def name_fields(table: pa.Table, matched: dict[str, str], settings: ReadSettings) -> pa.Table:
    """The table with its fields under their own names, and its other columns as they were."""
    simulating = settings.purpose == "simulate"
    reserved = {*TURN.names} - (set() if simulating else {"sample"})
    if simulating and settings.source == "act":
        # Labels describe a reference that will not be the one spoken.
        reserved |= {prefix + name for name in LABEL_COLUMNS for prefix in ("", "reference_")}
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        fields = [field for field, source in matched.items() if source == name]
        # A label or key, such as `intent` or `utt_id`, also stays where its owner expects it.
        renamed = name != "tokens" and any(
            field in ("reference", *RESULTS) or _plain(field) == _plain(name) for field in fields
        )
        if not renamed:
            kept = name
            while kept in reserved or (kept != name and kept in table.column_names):
                kept = f"input_{kept}"
            columns[kept] = column
        if name == "tokens" and is_text_list(column.type):
            column = pc.binary_join(column.cast(pa.list_(pa.string())), " ")
        columns |= {field: column for field in fields if not (simulating and field in RESULTS)}
    return pa.table(columns)


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return re.sub(
        rf"{COLOUR}|[\s_\-\ufeff\u200b]", "", unicodedata.normalize("NFKC", name).casefold()
    )


_FIELD_OF = {
    _plain(name): field for field in TURN.names for name in (field, *USUAL_NAMES.get(field, ()))
}


def _named(names: Sequence[str], wanted: str) -> list[str]:
    return [wanted] if wanted in names else [n for n in names if _plain(n) == _plain(wanted)]


def _usual(names: Sequence[str], field: str) -> list[str]:
    return [name for name in names if _FIELD_OF.get(_plain(name)) == field]


def _only(field: str, found: list[str]) -> str:
    if len(found) > 1:
        listed = " or ".join(map(repr, found))
        raise MishearError(f"the {field} could be {listed}: choose with --column {field}=NAME")
    return found[0]
