"""The blocks of learning as PTransforms. Each gives one `Model`, which holds the block's tables."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsSingleton

from mishear.corpus.evidence import Evidence
from mishear.corpus.settings import LearnSettings
from mishear.errors import MishearError
from mishear.learning.blocks import BLOCKS
from mishear.learning.fitting import fit_block, join_parts
from mishear.learning.summary import summary
from mishear.learning.survey import survey, survey_counters
from mishear.model.folder import Model
from mishear.storage.files import absolute
from mishear.storage.models import check_model_folder, write_model
from mishear.transforms.batches import BulkyCoder
from mishear.transforms.counting import count_tables, unpack_counts
from mishear.transforms.learn_settings import with_large_files

beam.coders.registry.register_coder(Model, BulkyCoder)
beam.coders.registry.register_coder(Evidence, BulkyCoder)

_BLOCKS = {block.name: block for block in BLOCKS}


class LearningStep(beam.PTransform):
    def __init__(self, settings: LearnSettings | None = None) -> None:
        super().__init__()
        self.settings = settings or LearnSettings()


class SurveyCorpus(LearningStep):
    """Aligned batches to the survey that all blocks share: words, privacy rule and sample."""

    def expand(self, aligned: beam.PCollection) -> beam.PCollection:
        counts = count_tables(aligned, survey_counters(self.settings), self.settings.min_callers)
        once = aligned.pipeline | "Once" >> beam.Impulse()
        return once | "Fit" >> beam.Map(_survey, counts, self.settings)


class FitBlock(LearningStep):
    """The block that has this class's name.

    It takes `(aligned, survey, *parts)`, where the parts come from the blocks that it needs.
    Given `aligned` alone, it makes the rest itself.
    """

    def expand(self, inputs: Any) -> beam.PCollection:
        block = _BLOCKS[type(self).__name__]
        if isinstance(inputs, beam.PCollection):
            inputs = inputs, *_fit_blocks(inputs, block.needs, self.settings, {})
        aligned, evidence, *parts = inputs
        counts = count_tables(aligned, block.counters(self.settings), self.settings.min_callers)
        fit = beam.Map(_fit, block.name, counts, *map(AsSingleton, parts))
        return evidence | "Fit" >> fit


class TakeFingerprints(FitBlock):
    """Hashes of the masked turns, by which `evaluate` knows what was learned from."""


class CountWritingHabits(FitBlock):
    """How the recogniser writes numbers, capitals, punctuation, variants and fillers."""


class FitLanguageModel(FitBlock):
    """N-gram counts and their Kneser-Ney model, or the user's own model."""


class CountFragments(FitBlock):
    """What each fragment was heard as, which also gives phi (Schatzmann, section 4)."""


class BuildTemplates(FitBlock):
    """The utterances and templates of each act (Schatzmann, section 3)."""


class FitDecoder(FitBlock):
    """The decoders from words to acts."""


class FitConfidence(FitBlock):
    """The distributions of confidence scores (Schatzmann, section 5)."""


class FitChannel(FitBlock):
    """The channel that the settings name, or all that the corpus supports."""


class FitLists(FitBlock):
    """How n-best lists differ from their top entry."""


class FitDial(FitBlock):
    """Each channel's error rate at a ladder of odds, for setting `wer` with no input."""


class JoinParts(beam.PTransform):
    """`(survey, *parts)` to one `Model`."""

    def expand(self, inputs: Any) -> beam.PCollection:
        evidence, *parts = inputs
        return evidence | "Join" >> beam.Map(_join, *map(AsSingleton, parts)).with_output_types(
            Model
        )


class FitModel(LearningStep):
    """Aligned batches to one `Model`, through every block.

    `blocks` replaces some by name. A replacement takes and gives what any block does.
    """

    def __init__(
        self,
        settings: LearnSettings | None = None,
        blocks: Mapping[str, beam.PTransform] | None = None,
    ) -> None:
        super().__init__(settings)
        self.blocks = dict(blocks or {})
        if unknown := sorted(self.blocks.keys() - _BLOCKS):
            raise MishearError(f"no block is called {unknown[0]}: choose from {', '.join(_BLOCKS)}")

    def expand(self, aligned: beam.PCollection) -> beam.PCollection:
        return _fit_blocks(aligned, _BLOCKS, self.settings, self.blocks) | JoinParts()


class WriteModel(beam.PTransform):
    """Writes the folder. Gives one dict: its path as `model`, and a `summary` in lines."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        super().__init__()
        self.folder = os.fspath(folder)

    def expand(self, model: beam.PCollection) -> beam.PCollection:
        check_model_folder(self.folder)
        return model | "Write" >> beam.Map(_write, absolute(self.folder))


BLOCK_TRANSFORMS = {transform.__name__: transform for transform in FitBlock.__subclasses__()}


def _fit_blocks(
    aligned: beam.PCollection,
    names: Iterable[str],
    settings: LearnSettings,
    own: Mapping[str, beam.PTransform],
) -> tuple[beam.PCollection, ...]:
    """The survey, and the parts of these blocks."""
    evidence, parts = aligned | SurveyCorpus(settings), {}

    def part(name: str) -> beam.PCollection:
        if name not in parts:
            inputs = aligned, evidence, *map(part, _BLOCKS[name].needs)
            parts[name] = inputs | name >> own.get(name, BLOCK_TRANSFORMS[name](settings))
        return parts[name]

    return evidence, *map(part, names)


def _survey(_: bytes, buckets: Any, settings: Any) -> Evidence:
    return survey(unpack_counts(buckets), with_large_files(settings))


def _fit(evidence: Evidence, name: str, buckets: Any, *parts: Any) -> Model:
    return fit_block(_BLOCKS[name], evidence, unpack_counts(buckets), parts)


def _join(evidence: Evidence, *parts: Any) -> Model:
    return join_parts(evidence, parts)


def _write(model: Model, folder: str) -> Any:
    write_model(model, folder)
    return {"model": folder, "summary": summary(model)}
