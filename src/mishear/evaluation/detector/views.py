"""What detectors see in a turn as logged: its words, written form, confidence and list."""

from itertools import combinations

import polars as pl

from mishear.evaluation.alignment import (
    HEARD,
    SAID,
    SWAPPED,
    WRONG,
    AlignedTurns,
    align_turns,
    folded,
    likeness,
)
from mishear.evaluation.detector.features import Features, measured, stated
from mishear.text.align import word_errors

_ENTRIES = ("the reference", "the top entry", "the second entry", "the third entry")


def words(aligned: AlignedTurns) -> Features:
    """Which words were kept or changed, and how many errors there are and where."""
    links = aligned.links.with_columns(folded(SAID), folded(HEARD))
    kept = pl.when(~WRONG).then(pl.format("“{}” is heard right", SAID))
    patterns = aligned.by_turn(
        links.with_columns(spelling=likeness(links["said"], links["heard"])),
        {
            "the number of separate errors": (WRONG & ~WRONG.shift(fill_value=False)).sum(),
            "the number of right words before the first error": WRONG.arg_true().first(),
            "the number of right words after the last error": WRONG.reverse().arg_true().first(),
            "the share of letters that swapped words keep": pl.col("spelling")
            .filter(SWAPPED)
            .mean(),
            "the number of repeated words": (~HEARD.is_first_distinct() & (HEARD != "")).sum(),
        },
    )
    counts = aligned.turns.select(
        pl.col("words", "errors", "substitutions", "insertions", "deletions").name.prefix(
            "the number of "
        ),
        (pl.col("errors") / pl.col("words").clip(1)).alias("the turn's word error rate"),
        (pl.col("insertions") - pl.col("deletions")).alias("the gain in words"),
    )
    letters = aligned.turns.select(
        folded(pl.col("reference", "hypothesis")).str.replace_all(" ", "")
    )
    whole = pl.Series("the share of letters that the turn keeps", likeness(*letters))
    shape = measured(patterns.hstack(counts).with_columns(whole))
    return stated(links, len(aligned.turns), kept, *_edits()) + shape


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
    links = links.with_columns(folded(SAID), folded(HEARD), row=others["turn"][links["row"]])
    edits = (pl.format("in a lower entry, {}", edit) for edit in _edits())
    shape = measured(pl.DataFrame(distances))
    return stated(links, len(aligned.turns), *edits) + shape


def _edits() -> list[pl.Expr]:
    written = pl.when(HEARD != "").then(HEARD)
    before = written.shift(1).forward_fill().over("row").fill_null("[start]")
    after = written.shift(-1).backward_fill().over("row").fill_null("[end]")
    return [
        pl.when(SWAPPED)
        .then(pl.format("“{}” becomes “{}”", SAID, HEARD))
        .when(HEARD == "")
        .then(pl.format("“{}” is dropped", SAID))
        .when(SAID == "")
        .then(pl.format("“{}” is added", HEARD)),
        pl.when(WRONG, SAID != "").then(pl.format("“{}” is misheard", SAID)),
        pl.when(WRONG).then(pl.format("“{}” is written wrongly", written)),
        pl.when(WRONG).then(pl.format("an error gives “{} {}”", before, written.fill_null(after))),
        pl.when(WRONG).then(pl.format("an error gives “{} {}”", written, after)),
    ]


def _form(text: pl.Expr) -> pl.Expr:
    """Such as `Aa,` or `0:0`."""
    letters = text.str.replace_all(r"[\pL\pM--\p{Lu}]+", "a").str.replace_all(r"\p{Lu}+", "A")
    return letters.str.replace_all(r"\d+", "0")
