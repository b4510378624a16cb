"""Rebuild the ready-made models: `python scripts/ready_made/build.py CORPORA [NAME...]`.

CORPORA holds `whisper-small/learn.jsonl`, `whisper-large/learn.jsonl` and `slurp/learn.jsonl`.
docs/ready-made.md says what they are.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
from habits import whispers_habits
from topics import Topics

import mishear
from mishear import ready_made
from mishear.channels.contextual.dictation import USUAL_RATES
from mishear.compiled.strings import hash_strings
from mishear.corpus.aligned import align_pairs
from mishear.corpus.evidence import Evidence
from mishear.corpus.settings import LearnSettings
from mishear.learning.dial import fit_dial
from mishear.learning.fitting import count_corpus, fit_blocks
from mishear.learning.survey import survey
from mishear.model.folder import Model

SETTINGS = LearnSettings(channel="contextual", language="en", min_callers=1)
RECORDING = pl.read_ndjson(Path(__file__).with_name("recording.jsonl"))
REQUESTS = RECORDING["reference"]
"""What people say to an assistant. The dial and the stated rates are measured on these."""

_CONDITIONS = {"librispeech": "read", "voxpopuli": "parliament", "ami": "meetings"}
_WHISPER_DEFAULT = {"read": 2, "parliament": 1, "meetings": 1}
_GOOGLE_DEFAULT = {"headset": 3, "far": 1}
_OVERHEARD_WORDS, _OFTEN_HEARD = 3, 10


def whisper(logs: pl.DataFrame) -> Model:
    logs = logs.with_columns(pl.col("condition").replace_strict(_CONDITIONS))
    logs = _well_cut(logs)
    topics = Topics([_turns(source) for source in logs.partition_by("condition")])
    model = learn_without_topics(logs, topics)
    # What looks like dictation in a meeting is mostly stammering, which Whisper leaves out.
    fitted = model.manifest["contextual"] | {"dictation": USUAL_RATES}
    model |= Model({"contextual": fitted}, {"writing": whispers_habits(logs, RECORDING, topics)})
    return with_default(model, _WHISPER_DEFAULT)


def google_web(logs: pl.DataFrame) -> Model:
    # SLURP's references spell 5:20 as "five hundred and twenty", which nobody said.
    logs = logs.filter(~pl.col("reference").str.contains("hundred"))
    model = learn_without_topics(logs, Topics([_turns(logs)]))
    return with_default(model, _GOOGLE_DEFAULT)


RECIPES = {
    "whisper-small": ("whisper-small", whisper),
    "whisper-large": ("whisper-large", whisper),
    "google-web": ("slurp", google_web),
}


def learn_without_topics(logs: pl.DataFrame, topics: Topics) -> Model:
    counts = topics.removed_from(count_corpus([_turns(logs)], SETTINGS))
    evidence = survey(counts, SETTINGS)
    words = evidence.model.tables["vocabulary"]
    general = ~np.isin(evidence.word_ids, topics.words)
    words = words.with_columns(common=(pl.col("heard") >= _OFTEN_HEARD) & general)
    evidence.model |= Model(tables={"vocabulary": words})
    model = fit_blocks(evidence, counts)
    return model | Model(tables={"fingerprints": model.tables["fingerprints"].clear()})


def with_default(model: Model, shares: dict[str, int]) -> Model:
    """A turn with no condition draws one by these shares."""
    turns = pl.col("value").replace_strict(hash_strings(list(shares)), list(shares.values()))
    model |= Model(tables={"effects": model.tables["effects"].with_columns(turns=turns)})
    requests = align_pairs(pa.table({"reference": REQUESTS, "hypothesis": REQUESTS}), "en")
    rates = {"wer": _rate(model), "conditions": {name: _rate(model, name) for name in shares}}
    return model | fit_dial(Evidence({}, requests, SETTINGS, model)) | Model({"ready_made": rates})


def _turns(logs: pl.DataFrame) -> pa.Table:
    return logs.select("reference", "hypothesis", "condition").to_arrow()


def _well_cut(logs: pl.DataFrame) -> pl.DataFrame:
    """Without clips that hold other speech than their references: no fault of the recogniser's.

    A meeting's microphones pick up neighbours, and many of parliament's clips are cut mid-phrase.
    """
    pairs = align_pairs(_turns(logs), "en")
    links, miscut = pairs.links, np.zeros(logs.height, bool)
    at_edge = (np.diff(links.row, prepend=-1) != 0) | (np.diff(links.row, append=-1) != 0)
    miscut[links.row[at_edge & (links.said_size != links.heard_size)]] = True
    miscut &= (logs["condition"] == "parliament").to_numpy()
    overheard = pairs.heard.sizes() - pairs.said.sizes() >= _OVERHEARD_WORDS
    wer = pairs.errors() / np.maximum(pairs.said.sizes(), 1)
    overheard |= (logs["condition"] == "meetings").to_numpy() & (wer > 0.5) & (pairs.errors() > 1)
    return logs.with_columns(wer=wer).filter(~miscut & ~overheard)


def _rate(model: Model, condition: str | None = None) -> float:
    heard = mishear.load(model).hear_many(REQUESTS, samples=10, condition=condition)
    pairs = align_pairs(heard.select(["reference", "hypothesis"]), "en")
    return round(float(pairs.errors().sum() / len(pairs.said.ids)), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("names", nargs="*", default=list(RECIPES))
    parser.add_argument("-o", "--output", type=Path, default=ready_made.FOLDER)
    args = parser.parse_args()
    for name in args.names:
        corpus, recipe = RECIPES[name]
        model = recipe(pl.read_ndjson(args.corpora / corpus / "learn.jsonl"))
        model.write(args.output / name)
        print(name, model.manifest["ready_made"], flush=True)


if __name__ == "__main__":
    main()
