"""A PTransform for each stage. `mishear.pipelines` puts them together.

A stage of simulation takes batches and gives batches, or takes rows and gives dicts. A block of
learning takes `(aligned, survey, *parts)`, where the parts come from the blocks that it needs, or
`aligned` alone, and then makes the rest itself. It gives its own part of the model.
"""

from mishear.transforms.counting import AlignPairs, CountTable, MergeCounts
from mishear.transforms.fitting import (
    BuildTemplates,
    CountFragments,
    CountWritingHabits,
    FitChannel,
    FitConfidence,
    FitDecoder,
    FitDial,
    FitLanguageModel,
    FitLists,
    FitModel,
    JoinParts,
    SurveyCorpus,
    TakeFingerprints,
    WriteModel,
)
from mishear.transforms.learn_settings import learn_settings
from mishear.transforms.reading import ReadTurns, Source
from mishear.transforms.rows import ToBatches, ToRows
from mishear.transforms.sampling import SampleTurns
from mishear.transforms.stages import (
    CarryLabels,
    ConfuseFragments,
    DecodeActs,
    DrawFragments,
    GenerateUtterances,
    MishearWords,
    NumberSamples,
    ResampleCandidates,
    ScoreConfidence,
    Simulation,
    SpeakExpressions,
    WriteHypotheses,
)
from mishear.transforms.writing import WriteTurns

__all__ = [
    "AlignPairs",
    "BuildTemplates",
    "CarryLabels",
    "ConfuseFragments",
    "CountFragments",
    "CountTable",
    "CountWritingHabits",
    "DecodeActs",
    "DrawFragments",
    "FitChannel",
    "FitConfidence",
    "FitDecoder",
    "FitDial",
    "FitLanguageModel",
    "FitLists",
    "FitModel",
    "GenerateUtterances",
    "JoinParts",
    "MergeCounts",
    "MishearWords",
    "NumberSamples",
    "ReadTurns",
    "ResampleCandidates",
    "SampleTurns",
    "ScoreConfidence",
    "Simulation",
    "Source",
    "SpeakExpressions",
    "SurveyCorpus",
    "TakeFingerprints",
    "ToBatches",
    "ToRows",
    "WriteHypotheses",
    "WriteModel",
    "WriteTurns",
    "learn_settings",
]
