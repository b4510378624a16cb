"""What `simulate` and `learn` cost on each runner: to start, and for each million rows.

    tests/cluster/isolated .cache/cluster/venv/bin/python benchmarks/runners.py CORPORA

`make test-cluster` installs that Python and the job servers. Each command runs on a thousand rows
and on `--rows`, in Parquet, and a cluster's result must equal the local one.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from speed_suite.inputs import Inputs

JOB_SERVER = Path(__file__).resolve().parents[1] / "tests/cluster/job-server"
PORT = "15002"
FEW = 1000
RUNNERS = {
    "local": [],
    "flink": ["--runner=FlinkRunner", f"--job_endpoint=localhost:{PORT}", "--parallelism=2"],
    "spark": ["--runner=SparkRunner", f"--job_endpoint=localhost:{PORT}"],
}


def seconds(runner: str, *arguments: object) -> np.ndarray:
    """Wall and CPU time of one command, with its job server."""

    def clocks() -> np.ndarray:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), used.ru_utime + used.ru_stime])

    before, command = clocks(), [Path(sys.executable).with_name("mishear"), *map(str, arguments)]
    serve = ["true"] if runner == "local" else [JOB_SERVER, runner, PORT]
    with subprocess.Popen(serve, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        done = subprocess.run([*command, *RUNNERS[runner]], capture_output=True, text=True)
        server.terminate()
    if done.returncode:
        raise ChildProcessError(done.stderr)
    return clocks() - before


def run(command: str, inputs: Inputs, rows: int, runner: str) -> np.ndarray:
    out, local = (inputs.folder / f"{command}-{rows}-{name}" for name in (runner, "local"))
    turns = inputs.file("short", rows, "parquet", paired=command == "learn")
    if command == "learn":
        cost = seconds(runner, "learn", turns, "--channel=contextual", "-o", out)
        same = (out / "manifest.json").read_bytes() == (local / "manifest.json").read_bytes()
    else:
        shards = "-o", f"{out}/", "--format=parquet"
        cost = seconds(runner, "simulate", inputs.model("short"), turns, *shards)
        same = pq.read_table(out) == pq.read_table(local)
    if not same:
        raise AssertionError(f"{command} on {runner} differs from the local run")
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--only", choices=("simulate", "learn"))
    args = parser.parse_args()

    print("| Command | Runner | Start, s | Start, CPU s | Per million, s | Per million, CPU s |")
    print("|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory(prefix="mishear-runners-") as folder:
        inputs = Inputs(args.corpora.resolve(), Path(folder))
        for command in [args.only] if args.only else ["simulate", "learn"]:
            run(command, inputs, FEW, "local")  # So that the code is compiled.
            for runner in RUNNERS:
                start, whole = (run(command, inputs, rows, runner) for rows in (FEW, args.rows))
                figures = *start, *((whole - start) / (args.rows - FEW) * 1e6)
                cells = f"`{command}`", runner, *(f"{figure:.1f}" for figure in figures)
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
