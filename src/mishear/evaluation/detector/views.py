"""What the detectors see of a turn: words, sound, fluency, written form, confidence and lists."""

from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from mishear.evaluation.alignment import AlignedTurns, align_turns, folded
from mishear.evaluation.detector.features import Features, measured, stated
from mishear.language.general import log_probabilities
from mishear.phonetics.phones import PHONES, STRESS
from mishear.phonetics.pronounce import Pronouncer
from mishear.text.align import word_errors
from mishear.text.tokens import END, START, Tokens

_WRONG, _SAID, _HEARD = pl.col("wrong"), pl.col("said"), pl.col("heard")
_SWAPPED = _WRONG & (_SAID != "") & (_HEARD != "")
_ENTRIES = ("the reference", "the top entry", "the second entry", "the third entry")


def words(aligned: AlignedTurns) -> Features:
    """Which words were kept or changed, and how many errors there are and where."""
    links = aligned.links.with_columns(folded(_SAID), folded(_HEARD))
    kept = pl.when(~_WRONG).then(pl.format("“{}” is heard right", _SAID))
    patterns = _by_turn(
        aligned,
        links.with_columns(spelling=_likeness(links["said"], links["heard"])),
        {
            "the number of separate errors": (_WRONG & ~_WRONG.shift(fill_value=False)).sum(),
            "the number of right words before the first error": _WRONG.arg_true().first(),
            "the number of right words after the last error": _WRONG.reverse().arg_true().first(),
            "the share of letters that swapped words keep": pl.col("spelling")
            .filter(_SWAPPED)
            .mean(),
            "the number of repeated words": (~_HEARD.is_first_distinct() & (_HEARD != "")).sum(),
        },
    )
    counts = aligned.turns.select(
        pl.col("words", "errors", "substitutions", "insertions", "deletions").name.prefix(
            "the number of "
        ),
        (pl.col("errors") / pl.col("words").clip(1)).alias("the turn's word error rate"),
        (pl.col("insertions") - pl.col("deletions")).alias("the gain in words"),
    )
    shape = measured(patterns.hstack(counts))
    return stated(links, len(aligned.turns), kept, *_edits()) + shape


def sound(aligned: AlignedTurns, pronouncer: Pronouncer) -> Features:
    """How alike each run of wrong words sounds to what was said."""
    links = aligned.links.with_columns(run=pl.struct("row", "wrong").rle_id()).filter(_WRONG)
    phrases = pl.concat([links["said"], links["heard"]]).unique()
    phones = {phrase: _phones(pronouncer, phrase) for phrase in phrases}
    spoken = pl.col("said", "heard").replace_strict(phones, return_dtype=pl.String)
    runs = links.with_columns(spoken).group_by("run", maintain_order=True)
    runs = runs.agg(pl.col("row", "wrong").first(), pl.col("said", "heard").str.join())
    said, heard = runs["said"].to_list(), runs["heard"].to_list()
    classes = ([text.translate(_phone_classes()) for text in side] for side in (said, heard))
    vowels = [[text.translate(_phone_classes()).count("V") for text in s] for s in (said, heard)]
    runs = runs.with_columns(
        phones=_likeness(said, heard),
        classes=_likeness(*classes),
        edits=cpdist(said, heard, scorer=Levenshtein.distance).astype(int),
        syllables=np.subtract(vowels[1], vowels[0], dtype=int, casting="unsafe"),
    )
    kept, similar, syllables = (pl.col(name) for name in ("phones", "classes", "syllables"))
    measures = {
        "the share of sounds that swapped words keep": kept.filter(_SWAPPED).mean(),
        "the share of sounds that the nearest swap keeps": kept.filter(_SWAPPED).max(),
        "the share of sounds that the furthest swap keeps": kept.filter(_SWAPPED).min(),
        "the share of swapped sounds that stay in their class": similar.filter(_SWAPPED).mean(),
        "the number of changed sounds in an error": pl.col("edits").mean(),
        "the gain in syllables": syllables.sum(),
        "the change in syllables within a swap": syllables.abs().filter(_SWAPPED).mean(),
        "the number of sounds dropped at once": _SAID.str.len_chars().filter(_HEARD == "").max(),
        "the number of sounds added at once": _HEARD.str.len_chars().filter(_SAID == "").max(),
    }
    return measured(_by_turn(aligned, runs, measures))


def english_fluency(aligned: AlignedTurns) -> Features:
    """How likely the hypothesis and its wrong words are in general English, in natural logs."""
    said, heard = _english(aligned.said), _english(aligned.heard)
    errors = aligned.turns["errors"].replace(0, None)
    wrong = aligned.links.filter(_WRONG, _HEARD != "")
    at = pl.int_ranges("heard_at", pl.col("heard_at") + pl.col("heard_size"))
    new_words = heard[wrong.select(at=at).explode("at")["at"]]
    totals = pl.col("likely", "fit").sum(), pl.col("likely").last().alias("ending")
    before, after = (s.group_by("row").agg(totals).sort("row") for s in (said, heard))
    gain = after - before
    places = aligned.heard.sizes() + 1
    whole = {
        "the hypothesis's log-probability for each word": after["likely"] / places,
        "the hypothesis's fit to the context for each word": after["fit"] / places,
        "the gain in log-probability": gain["likely"].set(errors.is_null(), None),
        "the gain in fit to the context": gain["fit"].set(errors.is_null(), None),
        "the gain in log-probability for each error": gain["likely"] / errors,
        "the gain in fit to the context for each error": gain["fit"] / errors,
        "the gain in log-probability of ending there": gain["ending"].set(errors.is_null(), None),
    }
    measures = {
        "the wrong words' fit to their context": pl.col("fit").mean(),
        "the wrong words' log-frequency": pl.col("alone").mean(),
        "the rarest wrong word's log-frequency": pl.col("alone").min(),
    }
    found = _by_turn(aligned, new_words, measures).with_columns(**whole)
    return measured(found)


def fluency(aligned: AlignedTurns, score: Callable[..., np.ndarray]) -> Features:
    """From any model that gives the log-probabilities of whole sentences."""
    said, heard = (score(side.ids, side.offsets) for side in (aligned.said, aligned.heard))
    gain = pl.Series(heard - said) / aligned.turns["errors"].replace(0, None)
    found = pl.DataFrame({"the gain in log-probability for each error": gain})
    return measured(found)


def written_form(aligned: AlignedTurns) -> Features:
    """Capitals, punctuation and digits."""
    reference, hypothesis, word = pl.col("reference"), pl.col("hypothesis"), pl.col("word")
    turns = aligned.turns.select("row", reference.fill_null(""), hypothesis.fill_null(""))
    written = (
        turns.with_columns(word=hypothesis.str.extract_all(r"\S+"))
        .explode("word", empty_as_null=True)
        .with_columns(form=_form(word))
        .with_columns(pl.col("word", "form").shift().over("row").name.prefix("last_"))
    )
    form, last_form = pl.col("form"), pl.col("last_form")
    copied = pl.format(" {} ", reference).str.contains(pl.format(" {} ", word), literal=True)
    mid_sentence = pl.col("last_word").str.contains(r"\pL$")
    endings = (_form(text.str.strip_chars().str.tail(1)) for text in (reference, hypothesis))
    return stated(
        written,
        len(turns),
        pl.format("the first word has the form “{}”", pl.when(last_form.is_null()).then(form)),
        pl.format("two words have the form “{} {}”", last_form, form),
        pl.format("the last word has the form “{}”", form.last().over("row")),
        pl.when(~copied, word.str.contains(r"\PL")).then(pl.format("it writes “{}”", word)),
        pl.when(mid_sentence, word.str.contains(r"^\p{Lu}")).then(
            pl.format("“{}” has a capital in mid-sentence", word)
        ),
        pl.format("a reference that ends like “{}” is written to end like “{}”", *endings),
        pl.when(reference == hypothesis).then(pl.lit("it copies the reference exactly")),
    )


def confidence(aligned: AlignedTurns) -> Features:
    return measured(aligned.turns.select(pl.col("confidence").alias("the confidence")))


def lists(aligned: AlignedTurns) -> Features:
    """How the second and third entries differ from the top one, and from the reference."""
    entries = (pl.col("alternatives").list.get(at, null_on_oob=True) for at in (0, 1))
    columns = pl.col("reference"), pl.col("hypothesis"), *entries
    texts = aligned.turns.select(**dict(zip(_ENTRIES, columns, strict=True))).fill_null("")
    distances = {
        f"the number of edits from {a.name} to {b.name}": word_errors(a, b)[0]
        for a, b in combinations(texts, 2)
    }
    distances["the number of words"] = aligned.turns["words"].to_numpy()
    others = aligned.turns.select(
        turn="row", reference="hypothesis", hypothesis=pl.col("alternatives").list.head(2)
    )
    others = others.filter(pl.col("hypothesis").list.len() > 0).explode("hypothesis")
    links = align_turns(others).links
    links = links.with_columns(folded(_SAID), folded(_HEARD), row=others["turn"][links["row"]])
    edits = (pl.format("in a lower entry, {}", edit) for edit in _edits())
    shape = measured(pl.DataFrame(distances))
    return stated(links, len(aligned.turns), *edits) + shape


def _edits() -> list[pl.Expr]:
    written = pl.when(_HEARD != "").then(_HEARD)
    before = written.shift(1).forward_fill().over("row").fill_null("[start]")
    after = written.shift(-1).backward_fill().over("row").fill_null("[end]")
    return [
        pl.when(_SWAPPED)
        .then(pl.format("“{}” becomes “{}”", _SAID, _HEARD))
        .when(_HEARD == "")
        .then(pl.format("“{}” is dropped", _SAID))
        .when(_SAID == "")
        .then(pl.format("“{}” is added", _HEARD)),
        pl.when(_WRONG, _SAID != "").then(pl.format("“{}” is misheard", _SAID)),
        pl.when(_WRONG).then(pl.format("“{}” is written wrongly", written)),
        pl.when(_WRONG).then(pl.format("an error gives “{} {}”", before, written.fill_null(after))),
        pl.when(_WRONG).then(pl.format("an error gives “{} {}”", written, after)),
    ]


def _by_turn(
    aligned: AlignedTurns, pieces: pl.DataFrame, measures: dict[str, pl.Expr]
) -> pl.DataFrame:
    found = pieces.group_by("row").agg(**measures)
    rows = aligned.turns.select("row")
    return rows.join(found, on="row", how="left", maintain_order="left").drop("row")


def _likeness(first: list[str] | pl.Series, second: list[str] | pl.Series) -> np.ndarray:
    return cpdist(list(first), list(second), scorer=Levenshtein.normalized_similarity)


def _form(text: pl.Expr) -> pl.Expr:
    """Such as `Aa,` or `0:0`."""
    letters = text.str.replace_all(r"[\pL\pM--\p{Lu}]+", "a").str.replace_all(r"\p{Lu}+", "A")
    return letters.str.replace_all(r"\d+", "0")


def _english(tokens: Tokens) -> pl.DataFrame:
    """A row for each word, and then one for each turn's end."""
    rows = np.arange(len(tokens.offsets) - 1)
    last = np.where(tokens.sizes() > 0, np.append(tokens.ids, 0)[tokens.offsets[1:] - 1], START)
    ids = np.append(tokens.ids, np.full(len(rows), END))
    likely, alone = log_probabilities(np.append(tokens.before(), last), ids)
    row = np.append(tokens.rows(), rows)
    return pl.DataFrame({"row": row, "likely": likely, "alone": alone, "fit": likely - alone})


_LETTERS = {symbol: chr(0x100 + at) for at, symbol in enumerate(PHONES)}


def _phones(pronouncer: Pronouncer, phrase: str) -> str:
    """One character for each phone."""
    usual = next(iter(pronouncer.pronounce_phrase(phrase)), "")
    return "".join(_LETTERS.get(phone, "") for phone in usual.replace(STRESS, "").split())


@cache
def _phone_classes() -> dict[int, str]:
    """V for a vowel, and for a consonant the initial of its manner."""
    return {
        ord(_LETTERS[symbol]): "V" if phone.kind == "vowel" else phone.manner[:1]
        for symbol, phone in PHONES.items()
    }
