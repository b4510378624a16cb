import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

from mishear.evaluation.tally import merge, tally


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr("mishear.evaluation.tally.SAMPLE_TURNS", 202)


def test_batches_in_any_order_give_the_tally_of_the_whole(channels, logs, small_sample):
    whole = tally(channels, logs)
    parts = [tally(channels, logs.slice(start, 250)) for start in (500, 0, 250)]
    merged = merge([merge(parts[:2]), parts[2]])
    assert_frame_equal(merged.sample, whole.sample)
    assert_frame_equal(merged.totals, whole.totals, check_row_order=False)


def test_totals_cover_every_turn_and_the_sample_holds_whole_dialogues(logs, small_sample):
    found = tally({}, logs)
    assert found.totals_of("real")["turns"].sum() == 600
    assert found.sampled_turns()["turn"].to_list() == [0, 1, 2, 3] * 50


def test_long_turns_do_not_swell_the_sample(logs, monkeypatch):
    monkeypatch.setattr("mishear.evaluation.tally.SAMPLE_BYTES", 1000)
    sample = tally({}, logs).sample
    assert 1000 <= sum(map(len, [*sample["reference"], *sample["hypothesis"]])) < 1100


@pytest.mark.parametrize(
    ("speakers", "dropped", "unit"),
    [(30, [], "speaker"), (3, [], "dialogue"), (3, ["dialogue"], "sentence")],
)
def test_it_resamples_the_widest_groups_that_are_plentiful(logs, speakers, dropped, unit):
    names = pa.array([f"voice {row // 4 % speakers}" for row in range(len(logs))])
    assert tally({}, logs.append_column("speaker", names).drop_columns(dropped)).unit() == unit


def test_readings_of_one_sentence_stay_in_one_group_but_short_answers_do_not():
    said = ["Please turn the lights off.", "please turn the lights off"] * 10 + ["yes"] * 20
    turns = pa.table({"id": list(map(str, range(40))), "reference": said, "hypothesis": said})
    groups = tally({}, turns).sampled_turns().partition_by("reference")
    counts = {group["reference"][0]: set(group["bucket"]) for group in groups}
    assert counts[said[0]] == counts[said[1]] and len(counts[said[0]]) == 1
    assert len(counts["yes"]) > 15
