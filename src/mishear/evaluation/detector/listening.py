"""What a listener would notice: errors that do not sound like the speech, or read badly."""

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from mishear.evaluation.alignment import HEARD, SAID, SWAPPED, WRONG, AlignedTurns, likeness
from mishear.evaluation.detector.features import Features, measured
from mishear.language.general import log_probabilities
from mishear.language.scoring import LanguageModel
from mishear.phonetics.phones import PHONES, STRESS
from mishear.phonetics.pronounce import Pronouncer
from mishear.text.tokens import END, START, Tokens

_LETTERS = {symbol: chr(0x100 + at) for at, symbol in enumerate(PHONES)}
_CLASSES = {
    ord(_LETTERS[symbol]): "V" if phone.kind == "vowel" else phone.manner[:1]
    for symbol, phone in PHONES.items()
}
"""V for a vowel, and for a consonant the initial of its manner."""
_END = "the log-probability of ending there"


def sound(aligned: AlignedTurns, pronouncer: Pronouncer) -> Features:
    """How alike each run of wrong words sounds to what was said."""
    links = aligned.links.with_columns(run=pl.struct("row", "wrong").rle_id()).filter(WRONG)
    phrases = pl.concat([links["said"], links["heard"]]).unique()
    phones = {phrase: _phones(pronouncer, phrase) for phrase in phrases}
    spoken = pl.col("said", "heard").replace_strict(phones, return_dtype=pl.String)
    by_run = links.with_columns(spoken).group_by("run", maintain_order=True)
    runs = by_run.agg(pl.col("row", "wrong").first(), pl.col("said", "heard").str.join())
    said, heard = runs["said"].to_list(), runs["heard"].to_list()
    classes = [[text.translate(_CLASSES) for text in side] for side in (said, heard)]
    vowels = np.array([[text.count("V") for text in side] for side in classes], int)
    runs = runs.with_columns(
        phones=likeness(said, heard),
        classes=likeness(*classes),
        edits=cpdist(said, heard, scorer=Levenshtein.distance).astype(int),
        syllables=vowels[1] - vowels[0],
    )
    kept, similar, syllables = (pl.col(name) for name in ("phones", "classes", "syllables"))
    measures = {
        "the share of sounds that swapped words keep": kept.filter(SWAPPED).mean(),
        "the share of sounds that the nearest swap keeps": kept.filter(SWAPPED).max(),
        "the share of sounds that the furthest swap keeps": kept.filter(SWAPPED).min(),
        "the share of swapped sounds that stay in their class": similar.filter(SWAPPED).mean(),
        "the number of changed sounds in an error": pl.col("edits").mean(),
        "the gain in syllables": syllables.sum(),
        "the change in syllables within a swap": syllables.abs().filter(SWAPPED).mean(),
        "the number of sounds dropped at once": SAID.str.len_chars().filter(HEARD == "").max(),
        "the number of sounds added at once": HEARD.str.len_chars().filter(SAID == "").max(),
    }
    return measured(aligned.by_turn(runs, measures))


def _phones(pronouncer: Pronouncer, phrase: str) -> str:
    """One character for each phone."""
    usual = next(iter(pronouncer.pronounce_phrase(phrase)), "")
    return "".join(_LETTERS.get(phone, "") for phone in usual.replace(STRESS, "").split())


def english_fluency(aligned: AlignedTurns) -> Features:
    """How likely the hypothesis and its wrong words are in general English, in natural logs."""
    said, heard = _in_english(aligned.said), _in_english(aligned.heard)
    totals = (
        pl.col("log-probability", "fluency").sum(),
        pl.col("log-probability").last().alias(_END),
    )
    before, after = (it.group_by("row").agg(totals).sort("row").drop("row") for it in (said, heard))
    errors = aligned.turns["errors"].replace(0, None)
    whole = {}
    for name in after.columns:
        change = (after[name] - before[name]).set(errors.is_null(), None)
        whole[f"the change in {name}"] = change
        if name != _END:
            whole[f"the change in {name} for each error"] = change / errors
            whole[f"the {name} for each word"] = after[name] / (aligned.heard.sizes() + 1)
    places = pl.int_ranges("heard_at", pl.col("heard_at") + pl.col("heard_size"))
    wrong = aligned.links.filter(WRONG, HEARD != "").select(places.explode()).to_series()
    of_wrong_words = {
        "the wrong words' fluency": pl.col("fluency").mean(),
        "the wrong words' log-frequency": pl.col("alone").mean(),
        "the rarest wrong word's log-frequency": pl.col("alone").min(),
    }
    return measured(aligned.by_turn(heard[wrong], of_wrong_words).with_columns(**whole))


def own_fluency(aligned: AlignedTurns, language: LanguageModel) -> Features:
    said, heard = (language.score(it.ids, it.offsets) for it in (aligned.said, aligned.heard))
    change = pl.Series(heard - said) * np.log(10) / aligned.turns["errors"].replace(0, None)
    return measured(pl.DataFrame({"the change in log-probability for each error": change}))


def _in_english(tokens: Tokens) -> pl.DataFrame:
    """A row for each word, and then one for each turn's end."""
    turns = np.arange(len(tokens.offsets) - 1)
    ids = np.append(tokens.ids, np.full(len(turns), END))
    words = pl.DataFrame({"row": np.append(tokens.rows(), turns), "id": ids})
    before = pl.col("id").shift(fill_value=START)
    history = words.select(before=before.over("row"), first=before.shift(fill_value=0).over("row"))
    likely, alone = log_probabilities(
        history["before"].to_numpy(), ids, history["first"].to_numpy()
    )
    return words.with_columns(alone=alone, fluency=likely - alone, **{"log-probability": likely})
