"""Time every interface beside its peer, and print a Markdown table.

    python benchmarks/speed.py CORPORA [--only GROUP ...] [--scale 0.1] [--keep FOLDER]

Rates and ratios are for each second of CPU. Run it on a quiet Linux machine: Python calls are
pinned to one core and commands to two. The inputs take about 1 GB of temporary space.
"""

import argparse
import os
import platform
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from speed_suite import calls, commands, formats
from speed_suite.inputs import KINDS, Inputs
from speed_suite.rows import HEADER, Row

GROUPS: dict[str, Callable[[Inputs], Iterable[Row]]] = {
    **{f"calls-{kind}": partial(calls.on_one_core, calls.texts, [kind]) for kind in KINDS},
    "swapped": partial(calls.on_one_core, calls.swapped, ["short", "long"]),
    "numbers": partial(calls.on_one_core, calls.numbers, ["ready-short"]),
    "acts": partial(calls.on_one_core, calls.acts, ["short"]),
    "channels": partial(calls.on_one_core, calls.channels, ["short", "long"]),
    "transforms": commands.transforms,
    "simulate": commands.simulate,
    "formats": formats.formats,
    "learn": commands.learn,
    "base": commands.learn_on_a_base,
    "small": commands.small_jobs,
    "first": commands.first_runs,
    "confusable": commands.confusable,
    "test": commands.test,
    "evaluate": commands.evaluate,
    "dialogues": commands.dialogues,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path, help="holds dstc2, earnings21, slurp and the others")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every number of rows")
    parser.add_argument("--keep", type=Path, help="a folder of models, learned if they are missing")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="mishear-speed-") as folder:
        inputs = Inputs(args.corpora.resolve(), Path(folder), args.scale, args.keep)
        cores = len(os.sched_getaffinity(0))
        print(f"Python {platform.python_version()}, {platform.machine()}, {cores} cores.")
        print("", HEADER, sep="\n", flush=True)
        failures = []
        for group in args.only:
            try:
                for row in GROUPS[group](inputs):
                    print(row.markdown(), flush=True)
            except ChildProcessError as error:  # The other groups are still worth having.
                failures.append(f"{group}: {error}")
    if failures:
        raise SystemExit("\n".join(failures))


if __name__ == "__main__":
    main()
