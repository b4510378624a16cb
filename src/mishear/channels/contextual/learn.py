"""Fit the contextual channel's tables."""

import numpy as np
import polars as pl

from mishear.channels.contextual.features import EDGE
from mishear.channels.contextual.likeness import likeness_of, to_letters
from mishear.channels.contextual.odds import fit_odds
from mishear.channels.contextual.pairs import PairsElsewhere
from mishear.channels.contextual.patterns import commonness, measure_patterns
from mishear.channels.contextual.preference import fit_preferences
from mishear.channels.contextual.recall import fit_recall
from mishear.channels.contextual.steps import DELETE, KEEP, TARGETS, to_steps
from mishear.channels.contextual.whole_turns import collect_whole_turns
from mishear.compiled.lookup import build_index, find_many
from mishear.corpus.evidence import Evidence
from mishear.model.folder import Model
from mishear.phonetics.pronounce import pronouncer_of
from mishear.text.spelling import LONGEST_WORD
from mishear.text.tokens import END, START, tokenise

_NOT_WORDS = np.array([END, START, 0])
"""Stored as the rows -3, -2 and -1."""
_WORD_COLUMNS = ("before", "word", "right", *TARGETS)

_RARITY_EDGES = np.array([1, 2, 4, 10, 40, 200])
_RATE_EDGES = np.array([-3.0, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0])
_OPEN_VOCABULARY = 0.08
_MOST_SOUNDS = 30_000


def fit_contextual(evidence: Evidence) -> Model:
    sample, counts, ids = evidence.sample, evidence.counts, evidence.word_ids
    vocabulary = evidence.model.tables["vocabulary"]
    errors, pairs = _to_rows(counts["errors"], ids), _to_rows(counts["word_pairs"], ids)
    letters = pl.Series(map(to_letters, vocabulary["word"]), dtype=pl.Binary)
    words = pl.DataFrame({"id": ids, "letters": letters})
    errors = errors.with_columns(likeness=likeness_of(to_ids(errors, ids), words))
    steps = to_steps(sample).with_columns(
        wrong=pl.col("kind").shift(fill_value=KEEP) != KEEP  # Each turn ends with a KEEP.
    )
    writes = steps["kind"].to_numpy() > DELETE
    likeness = np.zeros(steps.height)
    likeness[writes] = likeness_of(steps.filter(writes), words)

    word_rates = _rates_outside_sample(evidence, find_many(build_index(ids), sample.said.ids))
    others = profiles(vocabulary["said"].to_numpy() - 1, word_rates)[:-1]
    by_id = build_index(np.append(ids, [START, END]), np.append(others, [EDGE, EDGE]))
    familiarity = PairsElsewhere(to_ids(pairs, ids), sample)
    word, right = (np.maximum(find_many(by_id, steps[name]), 0) for name in ("word", "right"))
    joins, bridges = (
        familiarity(steps["row"], steps["before"], steps[n]) for n in ("word", "right")
    )
    around = word, right, joins, bridges, np.roll(likeness, 1)
    rates, factors, context_factors = fit_odds(sample, steps, around)

    steps = steps.with_columns(rarity=word & 7, likeness=likeness)
    known = commonness(errors, vocabulary)
    written = steps.filter(writes)
    written = written.with_columns(commonness=known[find_many(build_index(ids), written["first"])])
    rated = with_traits(errors, ids, known)
    fitted, new = fit_recall(rated, written)
    fitted["preferences"] = fit_preferences(rated, written, fitted, familiarity)
    words = words.with_columns(commonness=commonness(errors, vocabulary, own=1))
    patterns = measure_patterns(sample, written.filter(new), words, familiarity)
    unseen = int((patterns["commonness"] == 0).sum()) / max(written.height, 1)
    tables = {
        "factors": factors,
        "context_factors": context_factors.with_columns(
            pl.when(pl.col("field") == "dialogue").then(0).otherwise("feature").alias("feature")
        ),
        "word_rates": word_rates,
        "errors": errors,
        "word_pairs": pairs,
        "whole_turns": collect_whole_turns(sample, steps, words.with_row_index("row")),
        "error_patterns": patterns,
        "sounds": _sounds(evidence),
        "dictionary": _dictionary(evidence, unseen > _OPEN_VOCABULARY),
    }
    return Model({"contextual": {"rates": rates, **fitted}}, tables)


def profiles(said: np.ndarray, word_rates: pl.DataFrame) -> np.ndarray:
    """What `shape_features` knows of each word of the vocabulary, and last of any other."""
    found = np.append(np.searchsorted(_RARITY_EDGES, said, "right"), 0)
    found[word_rates["word"].to_numpy()] += 8 * word_rates["band"].to_numpy()
    return found


def with_traits(errors: pl.DataFrame, ids: np.ndarray, known: np.ndarray) -> pl.DataFrame:
    """The stored errors as `recall` takes them. `known` is the commonness of each word."""
    return to_ids(errors, ids).with_columns(commonness=known[errors["first"].to_numpy()])


def to_ids(table: pl.DataFrame, ids: np.ndarray) -> pl.DataFrame:
    """A stored table with word ids in place of rows of the vocabulary."""
    known = np.concatenate([ids, _NOT_WORDS])
    names = [name for name in _WORD_COLUMNS if name in table.columns]
    return table.with_columns(pl.Series(name, known[table[name].to_numpy()]) for name in names)


def _to_rows(table: pl.DataFrame, ids: np.ndarray) -> pl.DataFrame:
    """The reverse, without the rows that name a word which pruning dropped."""
    index = build_index(np.concatenate([_NOT_WORDS, ids]))
    names = [name for name in _WORD_COLUMNS if name in table.columns]
    rows = [pl.Series(name, find_many(index, table[name]) - len(_NOT_WORDS)) for name in names]
    return table.with_columns(rows).filter(pl.min_horizontal(names) >= -len(_NOT_WORDS))


def _rates_outside_sample(evidence: Evidence, sampled_rows: np.ndarray) -> pl.DataFrame:
    """A band for each word's rate of error in the rest of a corpus too large for the sample."""
    sample, said = evidence.sample, evidence.model.tables["vocabulary"]["said"].to_numpy()
    misheard, size = _to_rows(evidence.counts["misheard_words"], evidence.word_ids), len(said)
    sampled_wrong = np.repeat(~sample.right(), sample.links.said_size)
    times = said - np.bincount(sampled_rows + 1, minlength=size + 1)[1:]
    wrong = np.bincount(misheard["word"], misheard["count"], size)
    wrong = np.clip(wrong - np.bincount(sampled_rows + 1, sampled_wrong, size + 1)[1:], 0, times)
    usual = (wrong.sum() + 1) / (times.sum() + 2)
    odds = (wrong + 2 * usual) / (times - wrong + 2 * (1 - usual))
    words = np.flatnonzero(times > 0)
    bands = 1 + np.searchsorted(_RATE_EDGES, np.log(odds[words] * (1 - usual) / usual))
    return pl.DataFrame({"word": words, "band": bands})


def _sounds(evidence: Evidence) -> pl.DataFrame:
    pronounce = pronouncer_of(evidence.model).pronounce
    words = evidence.model.tables["vocabulary"].with_row_index().filter(pl.col("heard") > 0)
    rows = words.head(_MOST_SOUNDS).select("index", "word").iter_rows()
    spoken = [(row, variants[0]) for row, word in rows if (variants := pronounce(word))]
    return pl.DataFrame(spoken, {"word": pl.Int64, "pronunciation": pl.String}, orient="row")


def _dictionary(evidence: Evidence, open_vocabulary: bool) -> pl.DataFrame:
    """Words beyond the vocabulary, if the recogniser's errors often go beyond it."""
    listed = (
        pronouncer_of(evidence.model).dictionary().select(spelling="word").filter(open_vocabulary)
    )
    listed = listed.filter(
        pl.Series(tokenise(listed["spelling"]).sizes() == 1),
        pl.col("spelling").str.len_bytes() <= LONGEST_WORD,
        pl.col("spelling").str.contains(r"^\w(.*\w)?$"),
    )
    ids = pl.Series(tokenise(listed["spelling"]).ids)
    return listed.filter(ids.is_first_distinct() & ~ids.is_in(evidence.word_ids))
