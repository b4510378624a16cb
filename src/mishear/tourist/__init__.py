"""The built-in domain: hotels, bars and restaurants in the invented town of Wendmouth.

`CORPUS`, `ONTOLOGY` and `VENUES` are the paths of its logs, its slots and its table of items.
"""

from pathlib import Path

__all__ = ["CORPUS", "ONTOLOGY", "VENUES"]

ONTOLOGY = Path(__file__).with_name("ontology.json")
VENUES = Path(__file__).with_name("venues.csv")
CORPUS = Path(__file__).with_name("corpus.parquet")
