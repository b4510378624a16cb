"""DSTC2 and DSTC3 as distributed: a folder for each dialogue, with log.json and label.json."""

import json
import math
from collections.abc import Iterator
from typing import Any

from mishear.errors import MishearError
from mishear.formats.cells import table_from_rows
from mishear.formats.rows import Rows, SourceFile, Span, numbered
from mishear.text.acts import Item, Part, format_act

LOG, LABEL = "log.json", "label.json"


def read_dstc(source: SourceFile, span: Span) -> Iterator[Rows]:
    """The source's layout lists each dialogue's folder."""
    files = source.settings.files
    turns: list[dict[str, Any]] = []
    for folder in source.layout:
        try:
            with files.open(folder + LOG) as log, files.open(folder + LABEL) as label:
                turns += _turns(json.load(log), json.load(label))
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            cause = f"no {error}" if isinstance(error, KeyError) else error
            raise MishearError(f"{folder} is not a DSTC dialogue: {cause}") from error
    yield numbered(table_from_rows(turns), 0)


def _turns(log: Any, label: Any) -> Iterator[dict[str, Any]]:
    if len(log["turns"]) != len(label["turns"]):
        raise ValueError(f"{LOG} and {LABEL} have different numbers of turns")
    condition = log.get("system-specific", {}).get("acoustic-condition")
    for logged, labelled in zip(log["turns"], label["turns"], strict=True):
        live = logged["input"]["live"]
        # The logs hold log probabilities.
        nbest = [
            {"hypothesis": heard["asr-hyp"], "confidence": math.exp(min(heard["score"], 0))}
            for heard in live["asr-hyps"]
        ]
        yield {
            "id": f"{log['session-id']}/{logged['turn-index']}",
            "dialogue": log["session-id"],
            "turn": logged["turn-index"],
            "speaker": log.get("caller-id"),
            "condition": None if condition is None else f"A{condition}",
            "system_act": _act(logged["output"]["dialog-acts"]),
            "act": _act(labelled["semantics"]["json"]),
            "reference": labelled["transcription"],
            **(nbest[0] if nbest else {"hypothesis": "", "confidence": None}),
            "heard_act": _act(live["slu-hyps"][0]["slu-hyp"] if live["slu-hyps"] else []),
            "nbest": nbest,
            "success": label.get("task-information", {}).get("feedback", {}).get("success"),
        }


def _act(acts: list[dict[str, Any]]) -> str:
    """DSTC lists an act for each slot. Here those of one type share their brackets."""
    items: dict[str, list[Item]] = {}
    for act in acts:
        items.setdefault(act["act"], []).extend(
            Item(value) if slot == "slot" else Item(slot, _value(value))
            for slot, value in act["slots"]
        )
    return format_act(tuple(Part(name, tuple(items[name])) for name in items)) or "null()"


def _value(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
