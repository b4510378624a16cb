"""The public transforms, in pipelines that are not ours."""

import datetime
from decimal import Decimal
from typing import NamedTuple

import apache_beam as beam
import pytest
from apache_beam.metrics import MetricsFilter
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.test_stream import TestStream as Stream
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.window import FixedWindows, TimestampedValue

from mishear import MishearError, load
from mishear.corpus.settings import LearnSettings
from mishear.learning.fitting import learn
from mishear.pipelines import Learn, Simulate
from mishear.transforms import (
    ConfuseFragments,
    DecodeActs,
    DrawFragments,
    GenerateUtterances,
    MishearWords,
    ResampleCandidates,
    ScoreConfidence,
    Simulation,
    rows,
)


def pipeline():
    return beam.Pipeline("FnApiRunner", PipelineOptions([]))


def holds(collection, condition, label="Check"):
    def check(elements):
        assert condition(elements), elements

    assert_that(collection, check, label=label)


@pytest.fixture(scope="module")
def acts(turns):
    return turns.select(["id", "act"]).slice(0, 60).to_pylist()


def test_dicts_give_the_rows_of_hear_many_and_keep_their_own_values(model, acts, monkeypatch):
    monkeypatch.setattr(rows, "ROWS_IN_BATCH", 25)
    own = [Decimal("1.10"), datetime.date(2020, 1, 1), "007", {1, 2}]
    given = [row | {"own": own[n % 4]} if n % 5 else row for n, row in enumerate(acts)]
    heard = load(model, seed=3, nbest=2).hear_many(acts, samples=2).to_pylist()
    expected = [given[n // 2] | row for n, row in enumerate(heard)]
    with pipeline() as p:
        simulated = p | beam.Create(given) | Simulate(model, seed=3, nbest=2, samples=2)
        assert_that(simulated, equal_to(expected))


@pytest.mark.parametrize(
    "channel", [[MishearWords], [DrawFragments, ConfuseFragments, ResampleCandidates]]
)
def test_the_stages_one_by_one_give_the_same(model, acts, channel):
    settings = {"seed": 3, "nbest": 2, "channel": "fragment"}
    simulation = Simulation(model, **settings)
    with pipeline() as p:
        turns = p | beam.Create(acts)
        for stage in (GenerateUtterances, *channel, DecodeActs, ScoreConfidence):
            turns |= stage(simulation)
        assert_that(turns, equal_to(load(model, **settings).hear_many(acts).to_pylist()))


def test_a_candidate_of_the_users_own_may_join_those_that_were_drawn(model):
    simulation = Simulation(model, channel="fragment")
    own = {"hypothesis": "a cheap bar", "draws": 10**15, "edits": 1}
    with pipeline() as p:
        heard = (
            p
            | beam.Create([{"id": 1, "reference": "a cheap hotel"}])
            | DrawFragments(simulation)
            | ConfuseFragments(simulation)
            | beam.Map(lambda row: row | {"candidates": [*row["candidates"], own]})
            | ResampleCandidates(simulation)
        )
        assert_that(
            heard | "Text" >> beam.Map(lambda row: row["hypothesis"]), equal_to(["a cheap bar"])
        )


def test_rows_without_ids_are_heard_afresh(model, monkeypatch):
    monkeypatch.setattr(rows, "ROWS_IN_BATCH", 20)
    with pipeline() as p:
        heard = p | beam.Create(["a cheap bar in the centre"] * 60) | Simulate(model, wer=0.5)
        holds(heard, lambda rows: len({row["id"] for row in rows}) == 60, "Ids")
        holds(heard, lambda rows: len({row["hypothesis"] for row in rows}) > 20, "Variety")


class Utterance(NamedTuple):
    id: int
    text: str
    weight: float | None


def test_schema_rows_stay_so(model):
    given = [Utterance(n, "i want a cheap hotel", None) for n in range(20)]
    sim = load(model, nbest=2)
    expected = [(n, None, sim.hear(given[n].text, id=n).hypothesis) for n in range(20)]
    with pipeline() as p:
        heard = (
            p
            | beam.Create(given).with_output_types(Utterance)
            | Simulate(model, nbest=2)
            | beam.Reshuffle()
            | beam.Select("id", "weight", best=lambda row: row.nbest[0].hypothesis)
        )
        assert_that(heard | beam.Map(tuple), equal_to(expected))


class Span(NamedTuple):
    start: int
    end: int
    entity: str


class Labelled(NamedTuple):
    text: str
    entities: list[Span]


def test_spans_in_schema_rows_move_with_their_words(model):
    def spans(row):
        return [(row.hypothesis[it.start : it.end], it.heard, it.value) for it in row.entities]

    given = [Labelled("i want a cheap hotel", [Span(9, 14, "pricerange")])]
    with pipeline() as p:
        rows = p | beam.Create(given).with_output_types(Labelled)
        found = rows | Simulate(model, wer=0.5, samples=40) | beam.Reshuffle() | beam.FlatMap(spans)
        holds(found, lambda spans: all(at == heard and v == "cheap" for at, heard, v in spans))
        holds(found, lambda spans: len(spans) == 40 and len(set(spans)) > 1, "Some changed")


def test_bad_rows_become_dead_letters_and_are_counted(model):
    bad = [{"act": "inform(food="}, {"other": 1}, {"reference": "no " * 20_001}, 7]
    p = pipeline()
    good = [{"reference": ""}, {"act": "bye()"}]
    heard, dead = p | beam.Create(bad + good) | Simulate(model, dead_letters=True)
    holds(heard, lambda rows: len(rows) == 2)
    assert_that(dead | beam.Map(lambda letter: letter.element), equal_to(bad))
    holds(dead, lambda letters: any("20,001 words" in letter.msg for letter in letters), "Why")
    counters = p.run().metrics().query(MetricsFilter().with_namespace("mishear"))["counters"]
    counted = {counter.key.metric.name: counter.committed for counter in counters}
    assert counted == {"rows_read": 6, "rows_rejected": 4, "rows_written": 2}


def test_without_dead_letters_a_bad_row_fails_the_pipeline(model):
    with pytest.raises(MishearError, match="no reference or act"), pipeline() as p:
        _ = p | beam.Create([{"other": 1}]) | Simulate(model)


def placed(row, time=beam.DoFn.TimestampParam, window=beam.DoFn.WindowParam):
    return row["id"], int(time), int(window.start), row["hypothesis"]


def test_a_stream_keeps_its_windows_and_timestamps(model):
    def turn(second):
        return TimestampedValue({"id": second, "reference": "where is the castle"}, second)

    stream = (
        Stream()
        .add_elements([turn(12), turn(3)])
        .advance_watermark_to(20)
        .add_elements([turn(25), turn(41)])
        .advance_watermark_to_infinity()
    )
    sim = load(model)
    expected = [
        (n, n, n // 10 * 10, sim.hear("where is the castle", id=n).hypothesis)
        for n in (3, 12, 25, 41)
    ]
    with beam.Pipeline("BundleBasedDirectRunner", PipelineOptions(["--streaming"])) as p:
        heard = p | stream | beam.WindowInto(FixedWindows(10)) | Simulate(model)
        assert_that(heard | beam.Map(placed), equal_to(expected))


def test_learning_from_dicts_gives_the_model_learned_in_memory(turns, tmp_path, contents):
    with pipeline() as p:
        logs = p | beam.Create([*turns.to_pylist(), {"reference": "no hypothesis"}])
        _, dead = logs | Learn(tmp_path / "m", channel="fragment", dead_letters=True)
        holds(dead, lambda letters: len(letters) == 1)
    learned = learn([turns], LearnSettings("fragment"))
    assert contents(tmp_path / "m")["fragments.avro"] == learned.encode()["fragments.avro"]


def test_a_model_learned_in_the_same_pipeline_is_simulated(turns, tmp_path):
    texts = turns.select(["id", "reference"]).slice(0, 40).to_pylist()

    def check(rows):
        expected = load(tmp_path / "m", seed=2).hear_many(texts).to_pylist()
        assert sorted(rows, key=str) == sorted(expected, key=str)

    with pipeline() as p:
        logs = p | "Logs" >> beam.Create(turns.to_pylist())
        learned = logs | Learn(tmp_path / "m", channel="fixed")
        assert_that(p | beam.Create(texts) | Simulate(learned, seed=2), check)


def test_confidence_follows_a_users_change_to_the_hypothesis(model):
    """Whatever the channel heard, a corrected turn is scored as one that it heard right."""
    said = [{"id": n, "reference": "i want a cheap hotel"} for n in range(60)]
    right = load(model, wer=0, nbest=2, channel="fixed").hear_many(said).to_pylist()
    noisy = Simulation(model, wer=0.6, nbest=2, channel="fixed")
    with pipeline() as p:
        heard = (
            p
            | beam.Create(said)
            | MishearWords(noisy)
            | beam.Map(lambda row: row | {"hypothesis": right[0]["hypothesis"]})
            | DecodeActs(noisy)
            | ScoreConfidence(noisy)
        )
        best = heard | beam.Map(lambda row: (row["id"], row["nbest"][0]))
        assert_that(best, equal_to([(row["id"], row["nbest"][0]) for row in right]))


def test_workers_that_see_the_same_rows_give_them_different_ids(model):
    with pipeline() as p:
        said = p | beam.Create(["a cheap bar in the centre"] * 20)
        simulate = Simulate(model)
        both = (said | "One" >> simulate, said | "Two" >> simulate) | beam.Flatten()
        holds(both, lambda rows: len({row["id"] for row in rows}) == 40)
