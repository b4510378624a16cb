"""The built-in domain: hotels, bars and restaurants in the invented town of Wendmouth."""

from pathlib import Path

ONTOLOGY = Path(__file__).with_name("ontology.json")
VENUES = Path(__file__).with_name("venues.csv")
CORPUS = Path(__file__).with_name("corpus.parquet")
