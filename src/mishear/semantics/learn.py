"""Learn the utterance model and the decoders from turns that have acts."""

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.compiled.random import uniform
from mishear.compiled.strings import hash_strings
from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import Counter, merge, ordered
from mishear.corpus.evidence import Evidence
from mishear.model.folder import Model
from mishear.semantics.decoder import decoder_names
from mishear.semantics.decoder.imitation import train_imitation
from mishear.semantics.decoder.training import train_decoder
from mishear.semantics.ontology import Ontology, parse_ontology
from mishear.semantics.questions import common_questions
from mishear.semantics.utterances.answers import fit_answers
from mishear.semantics.utterances.templates import fit_utterances
from mishear.semantics.withholding import PHRASE_TABLES, PrivateActs, common_phrases, value_of

MOST_UTTERANCES = 30_000
"""Distinct pairs of act and utterance that a model keeps, at 64 bytes each."""

_BYTES_EACH = 64
_ACTS_ALWAYS_KEPT = 3_000


def count_utterances(turns: pa.Table) -> pl.DataFrame:
    """How often each `act` was said as each `reference`."""
    return _count(turns, act="act", reference="reference")


def _count_utterances(batch: Aligned) -> pl.DataFrame:
    return count_utterances(batch.turns)


UTTERANCES = Counter(_count_utterances)
"""Not masked as it is counted: what is private in an act depends on the ontology."""


def build_templates(evidence: Evidence) -> Model:
    """The utterance model's tables, with a base model's added."""
    counts, ontology = evidence.counts["utterances"], _ontology(evidence)
    tables = {}
    if counts.height:
        utterances = PrivateActs(evidence, ontology).blank(_bounded(counts))
        tables = common_phrases(fit_utterances(utterances, ontology), evidence.privacy)
        said = _count(_asked(evidence), reference="reference", act="act", question="question")
        tables |= fit_answers(said, tables["utterances"])
    earlier = evidence.base.part(*PHRASE_TABLES).tables if evidence.base else {}
    return Model(tables=tables | {n: _added(tables.get(n), old) for n, old in earlier.items()})


def fit_decoders(evidence: Evidence) -> Model:
    """A decoder of the true acts, and one that imitates the logged decoder."""
    counts, ontology = evidence.counts["utterances"], _ontology(evidence)
    private = PrivateActs(evidence, ontology)
    sample, decoders = private.mask(_asked(evidence)), _earlier_decoders(evidence.base)
    said = _count(sample, text="reference", act="act", question="question")
    if counts.height:
        # The sample of a large corpus misses rare acts, which the decoder should still know.
        known = [pl.DataFrame(private.mask(_bounded(counts).to_arrow()))]
        known += evidence.base.part("utterances").tables.values() if evidence.base else []
        kept = pl.concat(known).select(
            text="reference", act="act", question=pl.lit(""), count=pl.lit(1, pl.Int64)
        )
        said = pl.concat([said, kept.unique().join(said, ["text", "act"], "anti")])
    heard = {"text": "hypothesis", "question": "question"}
    if (true := pl.concat([said, _count(sample, **heard, act="act")], how="diagonal")).height:
        decoders["true"] = private.storable(train_decoder(true, ontology))
    logged = _count(sample, **heard, act="heard_act")
    if logged.height and not ("logged" in decoders and evidence.base_outweighs):
        judged = _count(sample, **heard, act="heard_act", true_act="act")
        decoders["logged"] = private.storable(train_imitation(logged, judged, ontology))
    tables: dict[str, pl.DataFrame] = {}
    for name, decoder in decoders.items():
        for table, rows in decoder.items():
            named = rows.with_columns(decoder=pl.lit(name)).select("decoder", *rows.columns)
            tables[table] = pl.concat(
                [tables.get(table, named.clear()), named], how="vertical_relaxed"
            )
    return Model(tables=tables)


def _earlier_decoders(base: Model | None) -> dict[str, dict[str, pl.DataFrame]]:
    tables = base.part("decoder_*").tables if base else {}
    return {
        name: {table: rows.filter(decoder=name).drop("decoder") for table, rows in tables.items()}
        for name in decoder_names(tables)
    }


def _asked(evidence: Evidence) -> pa.Table:
    """The sample, with the `question` that each turn answers."""
    turns = evidence.sample.turns
    return turns.append_column("question", common_questions(turns))


def _added(new: pl.DataFrame | None, old: pl.DataFrame) -> pl.DataFrame:
    """Counts add up. Of two rules for one word, the new one holds."""
    both = old if new is None else pl.concat([new, old], how="diagonal_relaxed")
    if "count" in both.columns:
        return ordered(merge([both]))
    return both.unique("word", keep="first", maintain_order=True)


def _ontology(evidence: Evidence) -> Ontology:
    """The user's, with the values that a base model's decoders know."""
    given = evidence.settings.ontology
    ontology = parse_ontology(given.content, given.name) if given else {}
    if evidence.base and "decoder_wordings" in evidence.base.tables:
        for slot, item in (
            evidence.base.tables["decoder_wordings"].select("slot", "item").iter_rows()
        ):
            ontology.setdefault(slot, []).append(str(value_of(item)))
    return {slot: list(dict.fromkeys(values)) for slot, values in ontology.items()}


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
