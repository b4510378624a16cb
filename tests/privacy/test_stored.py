"""What a model's folder holds."""

import polars as pl
import pytest

from mishear.corpus.aligned import align_pairs
from mishear.corpus.privacy import WITHHELD, WITHHELD_ID, hide_addresses
from mishear.corpus.settings import LearnSettings, UserFile
from mishear.learning.fitting import learn
from mishear.learning.overlap import learned_share
from mishear.learning.summary import summary
from mishear.text.tokens import tokenise, words


def values(model, dtype):
    for table in model.tables.values():
        for column in table:
            flat = column.explode() if isinstance(column.dtype, pl.List) else column
            if flat.dtype == dtype:
                yield from flat.drop_nulls()


def texts(model):
    files = [line for file in model.files.values() for line in file.decode().splitlines()]
    return [*values(model, pl.String), *files, str(model.manifest)]


def vocabulary(rows, columns=("reference", "hypothesis"), **settings):
    turns = pl.DataFrame(rows, columns, orient="row").to_arrow()
    table = learn([turns], LearnSettings("fixed", **settings)).tables["vocabulary"]
    return dict(table.filter(pl.col("word") != WITHHELD).select("word", "common").iter_rows())


def test_no_table_holds_a_secret_or_its_id(private_model, secrets_in):
    assert secrets_in(texts(private_model)) == []
    names = tokenise(["zorblat quindlewick vexmoor tulip walrus"]).ids
    for name in private_model.tables:
        assert not set(names) & set(values(private_model.part(name), pl.Int64)), name


def test_public_logs_keep_them(calls, secrets_in):
    model = learn([calls.to_arrow()], LearnSettings("fixed", min_callers=1))
    assert len(secrets_in(texts(model))) >= 6


def test_every_stored_run_of_over_three_words_has_three_callers(private_model, calls):
    spoken = pl.DataFrame(align_pairs(calls.to_arrow()).spoken())
    turns = pl.concat([spoken, calls], how="diagonal_relaxed").unpivot(
        ["reference", "hypothesis"], index="dialogue"
    )
    lines = [(caller, f" {' '.join(words(text))} ") for caller, _, text in turns.iter_rows()]
    tables = private_model.tables
    stored = [*tables["fragments"]["said"], *tables["fragments"]["heard"]]
    stored += [*tables["utterances"]["reference"], *tables["templates"]["template"]]
    pieces = pl.Series(stored).str.replace_all(rf"\{{.*?\}}|{WITHHELD}", "|").str.split("|")
    runs = {" ".join(words(piece)) for piece in pieces.explode()}
    long = [run for run in runs if run.count(" ") >= 3]
    assert len(long) > 20
    for run in long:
        assert len({caller for caller, line in lines if f" {run} " in line}) >= 3, run


def test_a_sentence_that_one_caller_repeats_gets_no_confidence_cell(calls):
    def cells(turns):
        return learn([turns.to_arrow()], LearnSettings("fixed")).tables["confidence"].height

    repeated = calls.filter(hypothesis="vexmoor").drop("act")
    assert cells(repeated.drop("dialogue")) == cells(repeated) + 1


def test_fingerprints_do_not_depend_on_a_withheld_word(calls, private_model):
    other = calls.with_columns(pl.col("reference").str.replace("Zorblat", "Yarvonk"))
    relearned = learn([other.to_arrow()], LearnSettings("fixed"))
    assert relearned.tables["fingerprints"].equals(private_model.tables["fingerprints"])
    assert learned_share(private_model, calls[:400].to_arrow()) == 1


@pytest.mark.parametrize(
    ("speakers", "dialogues", "common"),
    [
        ("aab", "xyz", False),
        ("abc", "xxx", True),
        ([None] * 3, "xxy", False),
        ([None] * 3, "xyz", True),
        ([None] * 3, [None] * 3, True),
        (["a", "a", None], [None] * 3, False),
    ],
)
def test_a_caller_is_a_speaker_else_a_dialogue_else_a_row(speakers, dialogues, common):
    pairs = [("the zorblat zorblat", "the zorblat"), ("the zorblat", "the"), ("the", "zorblat")]
    rows = [(*pair, *ids) for pair, *ids in zip(pairs, speakers, dialogues, strict=True)]
    found = vocabulary(rows, ("reference", "hypothesis", "speaker", "dialogue"))
    assert ("zorblat" in found) == common


@pytest.mark.parametrize(
    "given",
    [
        {"ontology": UserFile("o", b'{"name": ["the Zorblat"]}')},
        {"lexicon": UserFile("l", b"zorblat Z AO1 R")},
        {"lm": UserFile("m", b"\\data\\\nngram 1=1\n\\1-grams:\n-1 ZORBLAT\n\\end\\\n")},
    ],
)
def test_the_users_own_words_are_ordinary(given):
    found = vocabulary([("the zorblat is a vexmoor", "the zorblat")], **given)
    assert found == {"the": True, "zorblat": False, "is": True, "a": True}


def test_without_a_dictionary_callers_alone_count():
    rows = [("bugün hava çok güzel", "bugün hava")] * 3 + [("benim adım deniz martin", "benim")]
    assert vocabulary(rows) == dict.fromkeys(["bugün", "hava", "çok", "güzel"], True)


def test_a_recorded_sentence_is_one_caller_in_however_many_voices():
    columns = ("reference", "hypothesis", "speaker", "synthetic")
    one_sentence = [("the zorblat", "the zorblat", voice, True) for voice in "abc"]
    assert "zorblat" not in vocabulary(one_sentence, columns)
    one_voice = [(f"{word} zorblat", "zorblat", "a", True) for word in ("the", "a", "my")]
    assert vocabulary(one_voice, columns)["zorblat"]


@pytest.mark.parametrize(
    "address",
    [
        "ann.lee@example.org",
        "ANN DOT LEE AT EXAMPLE DOT ORG",
        "ann lee seven seven at big example dot co dot uk",
        "a n n underscore lee at example.com",
    ],
)
def test_an_address_is_hidden_with_what_it_was_misheard_as(address):
    turns = pl.DataFrame({"reference": [f"{address} thanks"], "hypothesis": ["anne leigh thanks"]})
    batch = align_pairs(turns.to_arrow())
    hidden = hide_addresses(batch)
    for side in (hidden.said, hidden.heard):
        assert set(side.spellings().to_pylist()) == {WITHHELD, "thanks"}
    assert hidden.errors() == batch.errors()


def test_the_placeholder_keeps_the_counts_and_learn_says_so(private_model):
    table = private_model.tables["vocabulary"]
    assert tokenise([WITHHELD]).ids == WITHHELD_ID
    assert table["said"].sum() == private_model.manifest["corpus"]["words"]
    assert f"{private_model.manifest['privacy']['withheld']} words withheld" in str(
        summary(private_model)
    )


@pytest.mark.parametrize(
    ("language", "polite", "number"),
    [
        ("it", "va bene grazie mille", "quattro nove due sette cinque"),
        ("nl", "dat is goed hoor", "vijf een negen twee zeven"),
        ("es", "muy bien muchas gracias", "cuarenta y siete treinta y dos quince"),
        ("de", "das ist sehr gut", "dreißig zwölf sechsunddreißig"),
    ],
)
def test_a_long_number_is_known_in_the_language_of_the_logs(language, polite, number):
    said = [polite, number] * 5
    turns = pl.DataFrame({"reference": said, "hypothesis": said, "dialogue": list("abcdefghij")})
    turns = turns.with_columns(act=pl.lit("null()"))
    model = learn([turns.to_arrow()], LearnSettings("fixed", language))
    assert list(model.tables["utterances"]["reference"]) == [polite]
