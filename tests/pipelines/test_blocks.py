"""The blocks of learning as PTransforms."""

import re
from importlib.resources import files

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to

from mishear import MishearError, transforms
from mishear.formats import ReadSettings
from mishear.learning.blocks import BLOCKS
from mishear.model.folder import Model
from mishear.pipelines import Learn

ROWS = [{"reference": "a bar", "hypothesis": "a car", "confidence": 0.5}] * 3


def test_every_block_has_its_transform_and_is_shown_in_order():
    names = [block.name for block in BLOCKS]
    assert set(names) <= set(transforms.__all__)
    shown = re.findall(r"type: (\w+)", (files("mishear.pipelines") / "learn.yaml").read_text())
    assert shown == ["ReadTurns", "AlignPairs", "SurveyCorpus", *names, "JoinParts", "WriteModel"]


def test_a_block_alone_gives_its_own_tables():
    with beam.Pipeline("FnApiRunner") as pipeline:
        batches, _ = pipeline | beam.Create(ROWS) | transforms.ToBatches(ReadSettings("learn"))
        part = batches | transforms.AlignPairs() | transforms.CountFragments()
        rows = part | beam.FlatMap(lambda model: model.tables["fragments"].rows())
        expected = [("a", "a", 0, 3), ("a bar", "a car", 1, 3), ("bar", "car", 1, 3)]
        assert_that(rows, equal_to(expected))


def test_a_users_own_block_replaces_one(here):
    @beam.ptransform_fn
    def no_scores(inputs):
        return inputs[1] | beam.Map(lambda survey: Model({"seen": survey.sample.turns.num_rows}))

    with beam.Pipeline("FnApiRunner") as pipeline:
        rows = pipeline | beam.Create(ROWS)
        rows | Learn("m", channel="fixed", blocks={"FitConfidence": no_scores()})
    model = Model.read("m")
    assert model.manifest["seen"] == 3 and "confidence" not in model.tables
    with pytest.raises(MishearError, match="no block is called FitScores"):
        transforms.FitModel(blocks={"FitScores": no_scores()})


def test_a_language_model_stays_out_of_the_graph(here):
    def graph_bytes(words):
        entries = "".join(f"-3 w{hash((n, 1)):x}\n" for n in range(words))
        (here / "lm").write_text(f"\\data\\\nngram 1={words}\n\\1-grams:\n{entries}\\end\\\n")
        pipeline = beam.Pipeline("FnApiRunner")
        pipeline | beam.Create(ROWS) | Learn("m", channel="fragment", lm="lm")
        return pipeline, pipeline.to_runner_api().ByteSize()

    (_, large), (pipeline, small) = graph_bytes(20_000), graph_bytes(2)
    assert large < small + 20_000
    pipeline.run().wait_until_finish()
    assert (
        "ngrams" not in Model.read("m").tables
        and b"ngram 1=5" in Model.read("m").files["language.arpa"]
    )
