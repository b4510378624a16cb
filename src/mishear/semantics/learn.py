"""Learn the utterance model and the decoders from turns that have acts."""

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.compiled.random import uniform
from mishear.compiled.strings import hash_strings
from mishear.semantics.decoder.imitation import train_imitation
from mishear.semantics.decoder.training import train_decoder
from mishear.semantics.ontology import Ontology
from mishear.semantics.questions import common_questions
from mishear.semantics.utterances.answers import fit_answers
from mishear.semantics.utterances.templates import fit_utterances

MOST_UTTERANCES = 30_000
"""Distinct pairs of act and utterance that a model keeps, at 64 bytes each."""

_BYTES_EACH = 64
_ACTS_ALWAYS_KEPT = 3_000


def count_utterances(turns: pa.Table) -> pl.DataFrame:
    """How often each `act` was said as each `reference`."""
    return _count(turns, act="act", reference="reference")


def fit_semantics(
    counts: pl.DataFrame, sample: pa.Table, ontology: Ontology | None = None
) -> dict[str, pl.DataFrame]:
    """The model's tables, from the merged `count_utterances` and a bounded sample of turns."""
    ontology = ontology or {}
    tables, decoders = {}, {}
    sample = sample.append_column("question", common_questions(sample))
    said = _count(sample, text="reference", act="act", question="question")
    if counts.height:
        utterances = _bounded(counts)
        tables = fit_utterances(utterances, ontology)
        tables |= fit_answers(said.rename({"text": "reference"}), tables["utterances"])
        # The sample of a large corpus misses rare acts, which the decoder should still know.
        kept = utterances.select(
            text="reference", act="act", question=pl.lit(""), count=pl.lit(1, pl.Int64)
        )
        said = pl.concat([said, kept.join(said, ["text", "act"], "anti")])
    heard = {"text": "hypothesis", "question": "question"}
    if (true := pl.concat([said, _count(sample, **heard, act="act")], how="diagonal")).height:
        decoders["true"] = train_decoder(true, ontology)
    if (logged := _count(sample, **heard, act="heard_act")).height:
        judged = _count(sample, **heard, act="heard_act", true_act="act")
        decoders["logged"] = train_imitation(logged, judged, ontology)
    for name, decoder in decoders.items():
        for table, rows in decoder.items():
            named = rows.with_columns(decoder=pl.lit(name)).select("decoder", *rows.columns)
            tables[table] = pl.concat([tables.get(table, named.clear()), named])
    return tables


def _count(turns: pa.Table, **fields: str) -> pl.DataFrame:
    """Tally the turns that have all these fields, each under its keyword's name."""
    rows = pl.DataFrame(schema=dict.fromkeys(fields, pl.String))
    if set(fields.values()) <= set(turns.column_names):
        rows = pl.DataFrame({name: turns[field] for name, field in fields.items()})
    return rows.cast(pl.String).drop_nulls().group_by(*fields).agg(count=pl.len().cast(pl.Int64))


def _bounded(counts: pl.DataFrame) -> pl.DataFrame:
    """A priority sample, whose counts are unbiased, and an utterance of each common act."""
    chance = 1 - uniform(hash_strings(counts["act"]), hash_strings(counts["reference"]))
    ranked = counts.with_columns(
        pl.col("count").cast(pl.Float64), priority=pl.col("count") / pl.Series(chance)
    ).sort("priority", "act", "reference", descending=True)
    sizes = np.maximum(ranked["reference"].str.len_bytes().to_numpy(), _BYTES_EACH)
    room = int(np.searchsorted(np.cumsum(sizes), MOST_UTTERANCES * _BYTES_EACH, side="right"))
    kept, rest = ranked[:room], ranked[room:]
    if rest.height:
        kept = kept.with_columns(pl.col("count").clip(rest["priority"][0]))
        missed = rest.join(kept, "act", "anti", maintain_order="left")
        firsts = missed.unique("act", keep="first", maintain_order=True)
        kept = pl.concat([kept, firsts.head(_ACTS_ALWAYS_KEPT)])
    return kept.select("act", "reference", "count").sort("act", "reference")
