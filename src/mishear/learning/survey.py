"""The first step of learning: a corpus's totals, its words, and what of it is private."""

import numpy as np
import polars as pl

from mishear.corpus.aligned import Aligned, align_pairs
from mishear.corpus.callers import caller_counter
from mishear.corpus.counts import Counter, ordered
from mishear.corpus.evidence import Evidence
from mishear.corpus.privacy import Privacy
from mishear.corpus.settings import LearnSettings
from mishear.corpus.turns import TurnCounter, count_turns, draw_sample
from mishear.corpus.vocabulary import classify, count_spellings, fit_vocabulary, withhold_words
from mishear.errors import MishearError
from mishear.language.general import END_ROW, general_english
from mishear.learning.base import add_base, open_base
from mishear.learning.ordinary import fit_pronunciation, ordinary_words
from mishear.model.folder import Model
from mishear.phonetics.languages import primary_language

_TOTALS = ("turns", "pairs", "words", "errors", "wrong_turns")
_COMMONEST_WORDS = 100


def survey_counters(settings: LearnSettings) -> dict[str, Counter]:
    counters = {
        "totals": Counter(_count_totals),
        "spellings": Counter(count_spellings),
        "turns": TurnCounter(count_turns),
    }
    if settings.min_callers > 1:
        counters["common_runs"] = caller_counter(settings.min_callers)
    return counters


def survey(counts: dict[str, pl.DataFrame], settings: LearnSettings) -> Evidence:
    """The evidence that all blocks share, from `survey_counters`' tables."""
    if "turns" not in counts or counts["turns"].is_empty():
        raise MishearError("the corpus has no turns to learn from")
    totals = dict(counts["totals"].iter_rows())
    if not totals["words"]:
        raise MishearError("the corpus has no words to learn from: every reference is empty")
    sample, base = align_pairs(draw_sample(counts["turns"]), settings.language), open_base(settings)
    min_callers = settings.min_callers

    words = fit_vocabulary(ordered(counts["spellings"]))
    corpus = {name: totals[name] for name in _TOTALS} | {"sampled": sample.turns.num_rows}
    model = fit_pronunciation(words, settings, base) | Model({"corpus": corpus})
    common_runs = None if min_callers == 1 else _common_runs(counts, model.manifest["language"])
    words = classify(words, common_runs, ordinary_words(words, model, settings))
    model = add_base(model | Model(tables={"vocabulary": words}), base)
    if common_runs is None:
        model |= Model({"privacy": {"min_callers": 1}})
        return Evidence({}, sample, settings, model, Privacy(), base)
    words, withheld = withhold_words(model.tables["vocabulary"])
    facts = {"min_callers": min_callers, "withheld": withheld}
    model |= Model({"privacy": facts}, {"vocabulary": words})
    privacy = Privacy.of(words, min_callers, model.manifest["language"], common_runs, sample)
    return Evidence({}, sample, settings, model, privacy, base)


def _common_runs(counts: dict[str, pl.DataFrame], language: str) -> np.ndarray:
    """With the language's commonest words, so that one or two callers' logs have words to give."""
    counted = counts["common_runs"]["run"].to_numpy()
    if primary_language(language) != "en":
        return counted
    return np.append(counted, general_english().ngrams.ids[END_ROW + 1 :][:_COMMONEST_WORDS])


def _count_totals(batch: Aligned) -> pl.DataFrame:
    errors, pairs = batch.errors(), batch.logged().sum()
    totals = batch.turns.num_rows, pairs, len(batch.said.ids), errors.sum(), (errors > 0).sum()
    return pl.DataFrame({"total": _TOTALS, "count": [int(total) for total in totals]})
