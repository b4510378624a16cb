"""Chats for training language models. Each user's turn is a row, and goes back in its place."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import pyarrow as pa

from mishear.errors import MishearError
from mishear.formats.cells import TEXT, dump_json, values_of
from mishear.formats.columns import match_columns
from mishear.formats.rows import Fault, Rows, SourceFile
from mishear.formats.settings import ReadSettings

CHAT = "_chat"
"""A column with the whole chat that a turn came from, as JSON. Its turns share one copy."""

_MESSAGES = ("messages", "conversations")
_USERS = ("user", "human")


def holds_chats(names: list[str], settings: ReadSettings) -> bool:
    has_messages = not set(names).isdisjoint(_MESSAGES) and settings.source != "act"
    return has_messages and "reference" not in match_columns(names, settings)


def user_turns(rows: Rows, source: SourceFile) -> Rows:
    table, faults = rows.table, list(rows.faults)
    chats = rows.objects or [
        dict(zip(table.column_names, values, strict=True))
        for values in zip(*map(values_of, table.columns), strict=True)
    ]
    matched = match_columns(table.column_names, source.settings)
    owners, turns = [], []
    for row, (chat, place) in enumerate(zip(chats, rows.places.tolist(), strict=True)):
        keys = (chat.get(matched.get(field, "")) for field in ("id", "dialogue"))
        dialogue = next((str(key) for key in keys if key is not None), f"{source.name}:{place}")
        said = [holder[key] for holder, key in _said(chat)]
        if not said:
            faults.append(Fault(place, "no message has a user's text", dump_json(chat).decode()))
        owners += [row] * len(said)
        turns += [(f"{dialogue}/{turn}", dialogue, turn, text) for turn, text in enumerate(said)]
    schema = pa.schema({"id": TEXT, "dialogue": TEXT, "turn": pa.int64(), "reference": TEXT})
    found = pa.Table.from_struct_array(pa.array(turns, pa.struct(schema)))
    taken = {*_MESSAGES, *schema.names, *map(matched.get, schema.names)}
    indices = pa.array(owners, pa.int32())
    for name in table.column_names:
        found = found if name in taken else found.append_column(name, table[name].take(indices))
    whole = pa.DictionaryArray.from_arrays(indices, pa.array(map(dump_json, chats), TEXT))
    return Rows(found.append_column(CHAT, whole), rows.places[owners], faults, rows.unit)


def encode_chats(tables: Iterable[pa.Table]) -> Iterator[bytes]:
    """JSON Lines, with a chat for each sample. A chat's turns may span tables."""
    chat, dialogue = "", None
    samples: dict[int, dict[int, str]] = {}
    for table in tables:
        if table[CHAT].null_count:
            raise MishearError("chats and other rows cannot share a JSON file: simulate them apart")
        lines: list[bytes] = []
        columns = (table[name].to_pylist() for name in ("dialogue", "sample", "turn", "hypothesis"))
        for row, (name, sample, turn, heard) in enumerate(zip(*columns, strict=True)):
            if name != dialogue or turn in samples.get(sample, ()):
                lines += _misheard(chat, samples)
                chat, dialogue, samples = table[CHAT][row].as_py(), name, {}
            samples.setdefault(sample, {})[turn] = heard
        yield b"".join(lines)
    yield b"".join(_misheard(chat, samples))


def starts_inside_chat(table: pa.Table) -> bool:
    return CHAT in table.column_names and any(table["turn"][:1].to_pylist())


def _misheard(text: str, samples: dict[int, dict[int, str]]) -> Iterator[bytes]:
    for heard in samples.values():
        chat = msgspec.json.decode(text)
        for turn, (holder, key) in enumerate(_said(chat)):
            holder[key] = heard.get(turn, holder[key])
        yield dump_json(chat) + b"\n"


def _said(chat: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Where each of the user's texts is: in a message, or in one of a message's parts."""
    for message in _objects(next(filter(None, map(chat.get, _MESSAGES)), None)):
        if str(message.get("role") or message.get("from")).lower() in _USERS:
            places = [(message, "content"), (message, "value")]
            places += [(part, "text") for part in _objects(message.get("content"))]
            yield from ((holder, key) for holder, key in places if isinstance(holder.get(key), str))


def _objects(value: Any) -> list[dict[str, Any]]:
    return [it for it in value if isinstance(it, dict)] if isinstance(value, list) else []
