"""`mishear simulate`"""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from mishear.cli.hearing import add_simulation_options, simulation_settings, warn_if_out_of_depth
from mishear.cli.options import (
    add_input_argument,
    add_model_argument,
    add_output_options,
    add_pipeline_options,
    add_reading_options,
    positive,
)

if TYPE_CHECKING:
    from mishear.formats import Piece

_ROWS_CHECKED = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    add_input_argument(parser)
    add_output_options(parser)
    parser.add_argument(
        "--from",
        dest="source",
        choices=("text", "act"),
        help="what to speak (default: a row's reference, or else its act)",
    )
    parser.add_argument(
        "--samples", type=positive, default=1, metavar="N", help="hear each row N times"
    )
    add_simulation_options(parser)
    add_reading_options(parser)
    add_pipeline_options(parser)


def run(args: argparse.Namespace) -> None:
    from mishear.cli.running import output_of, run_pipeline, source_of
    from mishear.pipelines.simulate import simulate_files, tune_on_files
    from mishear.transforms.stages import Simulation

    simulation = Simulation(args.model, args.source, args.samples, **simulation_settings(args))
    source = source_of(args, args.files, "simulate", source=args.source)
    with output_of(args, [args.model], source) as output:
        if args.wer is not None:
            graph = partial(tune_on_files, source=source, simulation=simulation)
            simulation.dial = run_pipeline(args, "Tuning", graph, output.path)["dial"]
        graph = partial(simulate_files, source=source, output=output, simulation=simulation)
        result = run_pipeline(args, "Simulating", graph, output.path)
    if args.source != "act":
        warn_if_out_of_depth(simulation.simulator, _first_references(source.pieces))
    if args.output != "-":
        print(f"Wrote {result['written']:,} rows to {args.output}", file=sys.stderr)


def _first_references(pieces: Sequence["Piece"]) -> list[str]:
    from mishear.formats import read_piece

    for piece in pieces[:1]:
        for turns, _ in read_piece(piece):
            has_text = "reference" in turns.column_names
            return turns["reference"][:_ROWS_CHECKED].drop_null().to_pylist() if has_text else []
    return []
