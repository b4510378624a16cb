"""The slots of a domain and the values that each can take."""

import json
from pathlib import Path

from mishear.errors import MishearError
from mishear.text.acts import is_name

Ontology = dict[str, list[str]]


def read_ontology(path: str | Path) -> Ontology:
    """Read DSTC2's layout, or a plain `{slot: [values]}`.

    Slots that can only be requested come last, with no values.
    """
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise MishearError(f"{path}: cannot read the ontology: {error.strerror}") from error
    return parse_ontology(content, str(path))


def parse_ontology(content: bytes | str, name: str) -> Ontology:
    """`read_ontology` for a file's content. Messages call the file `name`."""
    try:
        # Numbers stay as they were written: a price of 1.50 is not said as 1.5.
        document = json.loads(content, parse_int=str, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise MishearError(f"{name}: the ontology is not valid JSON: {error}") from error
    if isinstance(document, dict) and isinstance(document.get("informable"), dict):
        informable = document["informable"]
        requestable = _texts(document.get("requestable", []), "requestable", name)
        document = informable | {slot: [] for slot in requestable if slot not in informable}
    if not isinstance(document, dict) or not document:
        raise MishearError(f'{name}: an ontology looks like {{"slot": ["value", ...]}}')
    for slot in document:
        if not is_name(slot):
            raise MishearError(f"{name}: {slot!r} cannot be the name of a slot in an act")
    return {slot: _texts(values, slot, name) for slot, values in document.items()}


def _texts(values: object, key: str, name: str) -> list[str]:
    if not isinstance(values, list):
        raise MishearError(f"{name}: {key!r} must hold a list")
    texts = [json.dumps(value) if isinstance(value, bool) else value for value in values]
    for text in texts:
        if not isinstance(text, str) or not text.strip():
            raise MishearError(f"{name}: {key!r} lists {json.dumps(text)[:60]}, not a value")
    return list(dict.fromkeys(text.strip() for text in texts))
