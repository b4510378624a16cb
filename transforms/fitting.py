"""The last steps of learning, on one worker: fit the model, and write its folder."""

import os
from typing import Any, Literal

import apache_beam as beam

from mishear.corpus.settings import LearnSettings, UserFile
from mishear.language.learn import parse_language
from mishear.learning.fitting import fit
from mishear.model.folder import Model
from mishear.model.summary import summary
from mishear.semantics.ontology import parse_ontology
from mishear.transforms.batches import BulkyCoder
from mishear.transforms.counting import unpack_counts
from mishear.transforms.files import absolute, read_file
from mishear.transforms.models import check_model_folder, write_model
from mishear.transforms.watch import Watch, watch_of

beam.coders.registry.register_coder(Model, BulkyCoder)


def learn_settings(channel: str | None, language: str | None, **paths: str | None) -> LearnSettings:
    """With the user's files read, and checked now rather than after all the counting."""
    files = {option: UserFile(path, read_file(path)) for option, path in paths.items() if path}
    for option, parse in (("lm", parse_language), ("ontology", parse_ontology)):
        if option in files:
            parse(files[option].content, files[option].name)
    return LearnSettings(channel, language, **files)


def learning_purpose(settings: LearnSettings) -> Literal["learn", "text"]:
    """What to read a corpus for: Pietquin's channels can do without a recogniser's logs."""
    return "text" if settings.channel in ("phonetic", "task", "fixed") else "learn"


class FitModel(beam.PTransform):
    """`(MergeCounts, SampleTurns)` to one `Model`. Both inputs are bounded, whatever the corpus."""

    def __init__(self, settings: LearnSettings) -> None:
        super().__init__()
        self.settings = settings

    def expand(self, inputs: Any) -> beam.PCollection:
        counts, sample = inputs
        arguments = beam.pvalue.AsIter(counts), self.settings, watch_of(sample.pipeline)
        return sample | "Fit" >> beam.Map(_fit, *arguments).with_output_types(Model)


class WriteModel(beam.PTransform):
    """Gives one dict, whose `summary` is lines that say what was learned."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        super().__init__()
        self.folder = os.fspath(folder)

    def expand(self, model: beam.PCollection) -> beam.PCollection:
        check_model_folder(self.folder)
        return model | "Write" >> beam.Map(_write, absolute(self.folder), watch_of(model.pipeline))


def _fit(sample: Any, buckets: Any, settings: Any, watch: Watch) -> Model:
    with watch.working():
        return fit(unpack_counts(buckets), sample, settings)


def _write(model: Model, folder: str, watch: Watch) -> Any:
    with watch.working():
        write_model(model, folder)
    return {"summary": summary(model)}
