import os
import signal
from pathlib import Path

import polars as pl
import pytest
from hypothesis import settings

from mishear.corpus.settings import LearnSettings
from mishear.learning.fitting import learn
from mishear.tourist import CORPUS

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")
# A shell makes its background jobs ignore Ctrl-C, which some tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora, for the tests that need real logs."""
    if "MISHEAR_CORPORA" not in os.environ:
        pytest.skip("set MISHEAR_CORPORA to a folder of real corpora")
    return Path(os.environ["MISHEAR_CORPORA"])


@pytest.fixture(scope="session")
def tourist():
    """The built-in corpus as (learn, check), split by dialogue."""
    turns = pl.read_parquet(CORPUS)
    held_out = pl.col("dialogue").rank("dense") % 3 == 0
    return turns.filter(~held_out), turns.filter(held_out)


@pytest.fixture(scope="session")
def tourist_model(tourist):
    return learn([tourist[0].to_arrow()], LearnSettings(min_callers=1))


@pytest.fixture(scope="session")
def learn_pairs():
    """Learn one channel from (reference, hypothesis) pairs and any further columns, as public."""

    def from_pairs(pairs, channel="contextual", min_callers=1, **columns):
        turns = pl.DataFrame(pairs, ["reference", "hypothesis"], orient="row")
        turns = turns.with_columns(pl.Series(name, values) for name, values in columns.items())
        settings = LearnSettings(channel=channel, min_callers=min_callers)
        return learn([turns.with_row_index("id").to_arrow()], settings)

    return from_pairs
