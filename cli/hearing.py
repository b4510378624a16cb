"""Arguments of the commands that mishear: the text, and the settings of `mishear.load`."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from mishear.channels.registry import CHANNELS
from mishear.cli.options import add_seed_option, positive

if TYPE_CHECKING:
    from mishear import Simulator


def utf8(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise argparse.ArgumentTypeError("the text is not in UTF-8") from None
    return text


def add_channel_options(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--channel",
        choices=CHANNELS,
        metavar="NAME",
        help=f"one of {', '.join(CHANNELS)} (default: the first of these in the model)",
    )
    parser.add_argument(
        "--wer",
        type=float,
        metavar="RATE",
        help="the word error rate to simulate, in spoken form, such as 0.2 (default: as learned)",
    )


def add_simulation_options(parser: argparse.ArgumentParser) -> None:
    add_channel_options(parser)
    parser.add_argument(
        "--nbest", type=positive, metavar="N", help="add n-best lists of up to N hypotheses"
    )
    add_seed_option(parser)
    parser.add_argument(
        "--decoder",
        metavar="NAME",
        help="what turns words into acts: logged, true, none or your own module:function",
    )
    parser.add_argument(
        "--as-published",
        action="store_true",
        help="the fragment channel as Schatzmann printed it, which makes too few errors",
    )


def simulation_settings(args: argparse.Namespace) -> dict[str, Any]:
    names = "seed", "channel", "nbest", "wer", "decoder", "as_published"
    return {name: getattr(args, name) for name in names}


def warn_if_out_of_depth(sim: "Simulator", texts: Any) -> None:
    from mishear.simulation.depth import out_of_depth

    if advice := out_of_depth(sim.model, texts):
        print("mishear:", advice, file=sys.stderr)
