"""`mishear dialogues`"""

import argparse
import pickle
import sys
from functools import partial
from typing import TYPE_CHECKING

from mishear.cli.hearing import add_channel_options
from mishear.cli.options import add_output_options, add_pipeline_options, add_seed_option, positive
from mishear.errors import MishearError

if TYPE_CHECKING:
    from mishear.dialogue import World
    from mishear.dialogue.conversation import Policy

DIALOGUES_A_PROCESS = 4000
"""Fewer than this would not repay the seconds that it takes to start one."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder learned from logs with acts")
    parser.add_argument(
        "-n",
        "--count",
        type=positive,
        default=1000,
        metavar="N",
        help="how many dialogues (default: 1000)",
    )
    add_output_options(parser)
    add_seed_option(parser)

    group = parser.add_argument_group("the user and the system")
    group.add_argument(
        "--ontology",
        metavar="FILE",
        help="slots and their values, as JSON (default: the tourist domain)",
    )
    group.add_argument(
        "--venues",
        metavar="FILE",
        help="a table with a name column and one for each slot (default: invented)",
    )
    group.add_argument(
        "--policy",
        default="rules",
        metavar="NAME",
        help="rules (the default), learned (trains first), a saved FILE.json, or module:function",
    )
    group.add_argument(
        "--habit",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="one of the users' Habits, such as silence=0 or patience=2,4; may be repeated",
    )

    group = parser.add_argument_group("hearing")
    add_channel_options(group)
    group.add_argument(
        "--nbest", type=positive, default=5, metavar="N", help="hypotheses a turn (default: 5)"
    )
    group.add_argument(
        "--decoder",
        metavar="NAME",
        help="what turns words into acts: logged, true or your own module:function",
    )
    add_pipeline_options(parser)


def run(args: argparse.Namespace) -> None:
    from mishear.cli.running import output_of, run_pipeline
    from mishear.dialogue import World, read_domain, tourist_domain
    from mishear.dialogue.habits import parse_habits
    from mishear.pipelines.dialogues import dialogues
    from mishear.transforms.dialogues import SimulateDialogues
    from mishear.transforms.shared import shared_simulator

    if args.venues and not args.ontology:
        raise MishearError("--venues needs --ontology, to say which columns a user can ask for")
    domain = read_domain(args.ontology, args.venues) if args.ontology else tourist_domain()
    habits = parse_habits(args.habit)
    names = "seed", "channel", "nbest", "wer", "decoder"
    simulator = shared_simulator(args.model, **{name: getattr(args, name) for name in names})
    reads = [path for path in (args.model, args.ontology, args.venues, args.policy) if path]
    with output_of(args, reads) as output:
        policy = _policy(args.policy, World(domain, simulator.get(), habits), args.seed)
        settings = args.count, args.seed, policy, habits, _processes(args, policy)
        simulate = SimulateDialogues(simulator, domain, *settings)
        graph = partial(dialogues, simulate=simulate, output=output)
        result = run_pipeline(args, "Talking", graph, output.path)
    if args.output != "-":
        print(
            f"Wrote {result['written']:,} turns of {result['dialogues']:,} dialogues to "
            f"{args.output}; {result['successes'] / result['dialogues']:.1%} succeeded",
            file=sys.stderr,
        )


def _processes(args: argparse.Namespace, policy: "Policy") -> int:
    """One for each thread of a local run. A cluster has processes of its own."""
    from apache_beam.options.pipeline_options import DirectOptions

    from mishear.pipelines.options import is_local

    try:
        pickle.dumps(policy)
    except (pickle.PicklingError, AttributeError, TypeError):
        return 1
    local = args.beam_options.view_as(DirectOptions)
    if not is_local(args.beam_flags) or local.direct_running_mode == "multi_processing":
        return 1
    return max(1, min(local.direct_num_workers, args.count // DIALOGUES_A_PROCESS))


def _policy(name: str, world: "World", seed: int) -> "Policy":
    from mishear.dialogue import LearnedPolicy, rule_policy, train_policy
    from mishear.plugins import import_function

    if name == "rules":
        return rule_policy
    if name == "learned":
        print("Training a policy", file=sys.stderr)
        return train_policy(world, seed=seed)
    if name.lower().endswith(".json"):
        return LearnedPolicy.read(name, world.start("").manager)
    if ":" in name:
        return import_function(name, "policy")
    raise MishearError(f"--policy is rules, learned, FILE.json or module:function, not {name!r}")
