"""The built-in corpus as if it were real calls, with secrets planted in it."""

import re

import polars as pl
import pytest

from mishear.learning.fitting import learn
from mishear.text.tokens import words
from mishear.tourist import CORPUS

SECRETS = {
    "a made-up name": "zorblat",
    "the name as misheard": "quindlewick",
    "a name that one caller keeps saying": "vexmoor",
    "a card number": "4929173655018842",
    "a card number in words": "nine three seven one eight two",
    "a number that many callers say": "eight six two four seven",
    "an address of ordinary words": "tulip dot harbor",
    "its domain": "walrus dot com",
    "a sentence of ordinary words": "my divorce hearing failed",
}
ORDINARY_SECRETS = ("divorce", "leukemia", "margaret thornton")
"""A model may store these, but never replay them."""

_PLANTED = [
    ("my name is Zorblat", "my name is quindlewick", "inform(name=Zorblat)"),
    ("a cheap bar please", "a cheap zorblat please", "inform(type=bar)"),
    ("my card is 4929173655018842", "my card is 4929173655018842", "inform(card=4929173655018842)"),
    ("yes", "nine three seven one eight two", "affirm()"),
    ("write to tulip.harbor@walrus.com", "write to tulip dot harbor at walrus dot com", "bye()"),
    ("no my divorce hearing failed", "no my divorce hearing failed", "negate()"),
    ("thank you", "thank leukemia", "thankyou()"),
    ("hello", "margaret thornton", 'inform(name="margaret thornton")'),
    *[("this is vexmoor", "vexmoor", "hello()")] * 15,
]


@pytest.fixture(scope="session")
def calls():
    logs = pl.read_parquet(CORPUS).head(700).drop("synthetic", "speaker", "nbest")
    planted = pl.DataFrame(_PLANTED, ["reference", "hypothesis", "act"], orient="row")
    shared = pl.DataFrame({"dialogue": list("abcde")}).with_columns(
        reference=pl.lit("eight six two four seven"),
        hypothesis=pl.lit("eight six two four seven"),
        act=pl.lit("null()"),
    )
    turns = pl.concat([logs, planted.with_columns(dialogue=pl.lit("x")), shared], how="diagonal")
    return turns.with_columns(pl.col("confidence").fill_null(0.5), task=pl.lit("any"))


@pytest.fixture(scope="session")
def private_model(calls):
    return learn([calls.to_arrow()])


@pytest.fixture(scope="session")
def secrets_in():
    """The planted secrets that some texts hold."""

    def find(texts, ordinary=False):
        joined = " | ".join(" ".join(words(text)) for text in set(texts) if text)
        sought = [*SECRETS.values(), *(ORDINARY_SECRETS if ordinary else ())]
        return [secret for secret in sought if re.search(rf"\b{secret}\b", joined)]

    return find
