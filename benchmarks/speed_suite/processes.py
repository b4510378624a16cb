"""Measure a call's CPU time, or a command's time and peak memory on two cores."""

import logging
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

from speed_suite.rows import Cost

Result = TypeVar("Result")

# A child's peak memory starts at its parent's, so a small go-between starts each command.
_GO_BETWEEN = """
import os, resource, subprocess, sys, time
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
start = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss * 1024 / 1e9)
sys.exit(code)
"""


def cpu_seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    call(*arguments)
    return time.process_time() - start


def mishear(
    *arguments: object, folder: Path | None = None, environment: Mapping[str, str] | None = None
) -> Cost:
    command = [os.path.join(os.path.dirname(sys.executable), "mishear"), *map(str, arguments)]
    done = subprocess.run(
        [sys.executable, "-S", "-c", _GO_BETWEEN, *command],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise ChildProcessError(f"{' '.join(command)} failed:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def in_new_process(task: Callable[..., Result], *arguments: object) -> Result:
    """On one core. Libraries size their thread pools when they are imported."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [random.choice(sorted(cores))])
    try:
        with ProcessPoolExecutor(1, get_context("spawn"), logging.disable) as process:
            return process.submit(task, *arguments).result()
    finally:
        os.sched_setaffinity(0, cores)
