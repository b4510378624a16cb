"""PTransforms over the core, one for each stage. `mishear.pipelines` puts them together."""

from mishear.transforms.counting import AlignPairs, CountTable, MergeCounts
from mishear.transforms.fitting import FitModel, WriteModel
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
)
from mishear.transforms.writing import WriteTurns

__all__ = [
    "AlignPairs",
    "CarryLabels",
    "ConfuseFragments",
    "CountTable",
    "DecodeActs",
    "DrawFragments",
    "FitModel",
    "GenerateUtterances",
    "MergeCounts",
    "MishearWords",
    "NumberSamples",
    "ReadTurns",
    "ResampleCandidates",
    "SampleTurns",
    "ScoreConfidence",
    "Simulation",
    "Source",
    "ToBatches",
    "ToRows",
    "WriteModel",
    "WriteTurns",
]
