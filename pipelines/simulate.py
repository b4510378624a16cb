"""The stage graph of simulation (Schatzmann 2007, section 2)."""

from typing import Any

import apache_beam as beam

from mishear.formats import Output
from mishear.simulation.columns import repeat_turns
from mishear.simulation.stages import STAGES
from mishear.transforms.batches import DealBatches, MapBatches, SplitBatches
from mishear.transforms.reading import ReadTurns, Source
from mishear.transforms.sampling import SampleTurns
from mishear.transforms.stages import ApplyStage, Simulation
from mishear.transforms.writing import WriteTurns

SMALL_INPUT_BYTES = 16 << 20


def simulate(turns: beam.PCollection, simulation: Simulation) -> beam.PCollection:
    for stage in STAGES:
        turns = turns | ApplyStage(stage, simulation)
    return turns


def simulate_files(
    pipeline: beam.Pipeline, source: Source, output: Output, simulation: Simulation
) -> beam.PCollection:
    turns, counts = pipeline | "Read" >> ReadTurns(source)
    if simulation.samples > 1 and sum(piece.size for piece in source.pieces) < SMALL_INPUT_BYTES:
        # A small file heard many times is too few pieces to keep the workers busy.
        turns = turns | "Cut" >> SplitBatches(simulation.rows_in_batch) | "Deal" >> DealBatches()
    return simulate(turns, simulation) | "Write" >> WriteTurns(output, counts)


def tune_on_files(
    pipeline: beam.Pipeline, source: Source, simulation: Simulation
) -> beam.PCollection:
    """Gives one dict, with the `dial` that makes the chosen word error rate on this input."""
    turns, _ = pipeline | "Read" >> ReadTurns(source)
    turns = turns | "Number" >> MapBatches(repeat_turns)
    sample = turns | "Sample" >> SampleTurns()
    return sample | "Tune" >> beam.Map(_tune, simulation)


def _tune(sample: Any, simulation: Simulation) -> Any:
    simulator = simulation.simulator
    return {"dial": simulator.tune(sample, samples=simulation.samples, source=simulation.source)}
