import gc
import io
import os
import signal
from contextlib import redirect_stdout
from pathlib import Path

import polars as pl
import pytest
from hypothesis import settings

from mishear.cli.demo_steps import claim
from mishear.cli.main import main
from mishear.corpus.settings import LearnSettings
from mishear.learning.fitting import learn
from mishear.tourist import CORPUS

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")
# A shell makes its background jobs ignore Ctrl-C, which some tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)
gc.set_threshold(200_000)  # As the command does.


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
def tourist_folder(tourist_model, tmp_path_factory):
    """The path of that model. Tests must not change what is there."""
    folder = tmp_path_factory.mktemp("tourist") / "model"
    tourist_model.write(folder)
    return str(folder)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder that `mishear demo` filled, over an earlier demo's, and what it printed."""
    folder = tmp_path_factory.mktemp("demo")
    claim(folder)
    (folder / "mine.txt").write_text("kept")
    (folder / "acts.txt").write_text("from an earlier demo")
    with redirect_stdout(io.StringIO()) as printed:
        assert main(["demo", "-o", str(folder)]) == 0
    return folder, printed.getvalue()


@pytest.fixture(scope="session")
def learn_pairs():
    """Learn one channel from (reference, hypothesis) pairs and any further columns, as public."""

    def from_pairs(pairs, channel="contextual", min_callers=1, **columns):
        turns = pl.DataFrame(pairs, ["reference", "hypothesis"], orient="row")
        turns = turns.with_columns(pl.Series(name, values) for name, values in columns.items())
        settings = LearnSettings(channel=channel, min_callers=min_callers)
        return learn([turns.with_row_index("id").to_arrow()], settings)

    return from_pairs
