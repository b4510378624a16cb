"""Arguments of the commands that mishear: the text, and the settings of `mishear.load`."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from mishear.channels.registry import CHANNELS
from mishear.cli.options import positive

if TYPE_CHECKING:
    from mishear import Simulator


def utf8(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise argparse.ArgumentTypeError("the text is not in UTF-8") from None
    return text


def add_simulation_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--channel",
        choices=CHANNELS,
        metavar="NAME",
        help=f"one of {', '.join(CHANNELS)} (default: the first of these in the model)",
    )
    parser.add_argument("--nbest", type=positive, metavar="N", help="add lists of N hypotheses")
    parser.add_argument(
        "--wer",
        type=float,
        metavar="RATE",
        help="word error rate, such as 0.2 (default: as learned)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="(default: 0)")
    parser.add_argument(
        "--decoder", metavar="NAME", help="of acts: logged, true, none or your own module:function"
    )
    parser.add_argument(
        "--as-published",
        action="store_true",
        help="Schatzmann's procedure as printed, which makes too few errors",
    )


def simulation_settings(args: argparse.Namespace) -> dict[str, Any]:
    names = "seed", "channel", "nbest", "wer", "decoder", "as_published"
    return {name: getattr(args, name) for name in names}


def warn_if_out_of_depth(sim: "Simulator", texts: Any) -> None:
    from mishear.simulation.depth import out_of_depth

    if advice := out_of_depth(sim.model, texts):
        print("mishear:", advice, file=sys.stderr)
