"""Each example of an intent as a row."""

import unicodedata
from collections.abc import Iterator

import numpy as np

from mishear.formats.cells import table_from_rows
from mishear.formats.rasa.markup import parse_example
from mishear.formats.rasa.nodes import (
    compose,
    dump,
    examples_in,
    get,
    nlu_blocks,
    text_of,
)
from mishear.formats.rows import Fault, Rows, SourceFile, Span


def read_rasa(source: SourceFile, span: Span) -> Iterator[Rows]:
    rows, places, faults = [], [], []
    for block in nlu_blocks(compose(source)):
        intent = get(block, "intent")
        for line, example, metadata in examples_in(block) if intent else ():
            try:
                if not example.startswith("-"):
                    raise ValueError("an example must start with '- '")
                text, entities = parse_example(unicodedata.normalize("NFC", example[1:].strip()))
            except ValueError as error:
                faults.append(Fault(line, str(error), example))
                continue
            row = {"reference": text, "intent": text_of(intent), "entities": entities}
            notes = {"intent_metadata": get(block, "metadata"), "example_metadata": metadata}
            rows.append(row | {name: dump(node) for name, node in notes.items() if node})
            places.append(line)
    if rows or faults:
        yield Rows(table_from_rows(rows), np.array(places, np.int64), faults)
