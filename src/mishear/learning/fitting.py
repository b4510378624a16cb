"""What to count in a corpus, and how the counts become a model."""

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.channels.base import Channel, Counter
from mishear.channels.registry import CHANNELS, channel_class
from mishear.confidence.fitting import fit_confidence
from mishear.corpus import counts as count_tables
from mishear.corpus.aligned import Aligned, align_pairs
from mishear.corpus.evidence import Evidence
from mishear.corpus.sample import in_content_order, sample_turns
from mishear.corpus.settings import LearnSettings
from mishear.corpus.sounds import fit_pronunciation
from mishear.corpus.vocabulary import count_spellings, fit_vocabulary
from mishear.errors import MishearError
from mishear.language.learn import fit_language, parse_language
from mishear.language.ngrams import count_ngrams
from mishear.learning.lattice import fit_lattice
from mishear.learning.overlap import fit_fingerprints
from mishear.model.folder import Model
from mishear.semantics.acts import understanding
from mishear.semantics.decoder import load_decoder
from mishear.semantics.learn import count_utterances, fit_semantics
from mishear.semantics.ontology import parse_ontology
from mishear.text.style import learn_style

_KEPT_REFERENCES = 10_000
_TOTALS = ("turns", "pairs", "words", "errors", "wrong_turns")


def learn(tables: Iterable[pa.Table], settings: LearnSettings | None = None) -> Model:
    """All of learning in one process. The pipeline runs the same steps, and gives the same."""
    settings = settings or LearnSettings()
    buckets: dict[str, dict[int, list[pl.DataFrame]]] = defaultdict(lambda: defaultdict(list))
    samples: list[pa.Table] = []
    for turns in tables:
        batch = align_pairs(turns)
        samples = [sample_turns([*samples, turns])]
        for name, count in counters(settings).items():
            for bucket, part in count_tables.partition(count(batch)):
                buckets[name][bucket].append(part)
    counts = {
        name: pl.concat(count_tables.prune(count_tables.merge(p)) for p in parts.values())
        for name, parts in buckets.items()
    }
    return fit(counts, sample_turns(samples), settings)


def counters(settings: LearnSettings) -> dict[str, Counter]:
    """The count tables that these settings need, by name."""
    needed: dict[str, Counter] = {
        "totals": _count_totals,
        "spellings": count_spellings,
        "utterances": _count_utterances,
    }
    for channel in _channels(settings).values():
        needed |= channel.counters
        if channel.uses_language_model and settings.lm is None:
            needed["ngrams"] = _count_ngrams
    return needed


def fit(counts: dict[str, pl.DataFrame], sample: pa.Table, settings: LearnSettings) -> Model:
    if not sample.num_rows:
        raise MishearError("the corpus has no turns to learn from")
    counts = {name: count_tables.ordered(table) for name, table in counts.items()}
    evidence = Evidence(counts, align_pairs(in_content_order(sample)), settings, Model())
    for step in (
        _fit_words,
        fit_pronunciation,
        _fit_language,
        _fit_acts,
        _fit_confidence,
        _fit_channels,
        fit_lattice,
    ):
        evidence.model |= step(evidence)
    return evidence.model


def _channels(settings: LearnSettings) -> dict[str, type[Channel]]:
    names = [settings.channel] if settings.channel else CHANNELS
    return {name: channel_class(name) for name in names}


def _count_totals(batch: Aligned) -> pl.DataFrame:
    turns, errors = batch.turns, batch.errors()
    pairs = batch.logged().sum()
    totals = turns.num_rows, pairs, len(batch.said.ids), errors.sum(), (errors > 0).sum()
    return pl.DataFrame({"total": _TOTALS, "count": [int(total) for total in totals]})


def _count_utterances(batch: Aligned) -> pl.DataFrame:
    return count_utterances(batch.turns)


def _count_ngrams(batch: Aligned) -> pl.DataFrame:
    return count_ngrams(batch.said)


def _fit_words(evidence: Evidence) -> Model:
    sample, totals = evidence.sample, dict(evidence.counts["totals"].iter_rows())
    if not totals["words"]:
        raise MishearError("the corpus has no words to learn from: every reference is empty")
    corpus = {name: totals[name] for name in _TOTALS} | {"sampled": sample.turns.num_rows}
    style = learn_style(pl.Series(sample.turns["hypothesis" if totals["pairs"] else "reference"]))
    references = pl.DataFrame(sample.turns.select(["reference"]))
    kept = references.sample(min(references.height, _KEPT_REFERENCES), seed=0)
    tables = {
        "vocabulary": fit_vocabulary(evidence.counts["spellings"], style),
        "references": kept.fill_null("").sort("reference"),
        "fingerprints": fit_fingerprints(sample),
    }
    return Model({"corpus": corpus, "style": asdict(style)}, tables)


def _fit_language(evidence: Evidence) -> Model:
    if given := evidence.settings.lm:
        return parse_language(given.content, given.name)
    return fit_language(evidence.counts["ngrams"]) if "ngrams" in evidence.counts else Model()


def _fit_acts(evidence: Evidence) -> Model:
    given = evidence.settings.ontology
    ontology = parse_ontology(given.content, given.name) if given else None
    return Model(
        tables=fit_semantics(evidence.counts["utterances"], evidence.sample.turns, ontology)
    )


def _fit_confidence(evidence: Evidence) -> Model:
    turns = evidence.sample.turns
    understood = np.full(turns.num_rows, -1)
    decoder = load_decoder(evidence.model.tables, None)
    if decoder and {"act", "hypothesis", "confidence"} <= set(turns.column_names):
        understood = understanding(turns["act"], decoder.decode_many(turns["hypothesis"]))
    return fit_confidence(evidence.sample, understood)


def _fit_channels(evidence: Evidence) -> Model:
    channels = _channels(evidence.settings)
    lacking = {name: channel.lacks(evidence) for name, channel in channels.items()}
    fitted = Model({"channels": [name for name in channels if not lacking[name]]})
    if not fitted.manifest["channels"]:
        name = next(iter(channels))
        raise MishearError(f"the {name} channel needs {lacking[name]}")
    with ThreadPoolExecutor(2) as pool:  # The default channel takes longer than all the others.
        for part in pool.map(
            lambda name: channels[name].fit(evidence), fitted.manifest["channels"]
        ):
            fitted |= part
    return fitted
