"""Domains from files."""

import json
from pathlib import Path

from mishear import tourist
from mishear.dialogue.domain import NAME, Domain, invent_domain
from mishear.errors import MishearError
from mishear.formats import ReadSettings, read_turns
from mishear.formats.cells import as_text
from mishear.formats.settings import TURN
from mishear.semantics.ontology import Ontology, read_ontology


def read_domain(ontology_path: str | Path, items_path: str | Path | None = None) -> Domain:
    """A domain from an ontology and a table of items, or with 100 invented items.

    The table has a unique `name` and a column for each slot, empty where the slot does not apply.
    An ontology in DSTC2's layout may also list the slots that are `requestable`, and the informable
    ones that are `bookable`.
    """
    ontology = read_ontology(ontology_path)
    roles = _read_roles(ontology_path, ontology)
    items = _read_items(items_path) if items_path else None
    try:
        if items is None:
            return invent_domain(ontology, **roles)
        return Domain(ontology, items, **roles)
    except MishearError as error:
        raise MishearError(f"{items_path or ontology_path}: {error}") from error


def _read_roles(path: str | Path, ontology: Ontology) -> dict[str, list[str]]:
    """DSTC2's layout may say which slots are `requestable`, and which are `bookable`."""
    document = json.loads(Path(path).read_bytes())
    if not isinstance(document.get("informable"), dict):
        return {}
    booking = document.get("bookable", [])
    if not isinstance(booking, list) or not all(ontology.get(str(slot)) for slot in booking):
        raise MishearError(f"{path}: 'bookable' must list slots that have values in 'informable'")
    return {"booking": booking, "requestable": document.get("requestable", list(ontology))}


def _read_items(path: str | Path) -> list[dict[str, str | None]]:
    """Through the corpus reader, with the name as each row's text and no other field."""
    fields = dict.fromkeys(TURN.names, "") | {"reference": NAME}
    table = read_turns(path, ReadSettings("text", columns=fields))
    # The reader moves aside a column that has a field's name, such as `condition`.
    names = {"reference": NAME} | {f"input_{field}": field for field in fields}
    columns = {
        names.get(name, name): as_text(table[name]).to_pylist() for name in table.column_names
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def tourist_domain() -> Domain:
    """The built-in town's bars, hotels and restaurants."""
    return read_domain(tourist.ONTOLOGY, tourist.VENUES)
