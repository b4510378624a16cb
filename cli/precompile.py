"""`python -m mishear.cli.precompile`: compile what a first run needs, into the package.

Building the package runs this. A kernel's argument types show only when it is called, so the
commands are really run.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from numba.core.registry import cpu_target

from mishear.compiled.cache import PRECOMPILED, SUFFIX, baseline_of

COMMANDS = (["try", "whisper-small", "send $15 to Zorblat", "--wer", "0.5"], ["demo"])


def precompile() -> None:
    """For a common processor where this machine is one, so that an image can move."""
    if not os.access(PRECOMPILED.parent, os.W_OK):
        sys.exit(f"mishear: {PRECOMPILED.parent} cannot be written to")
    print("Compiling, which takes about a minute...", file=sys.stderr)
    _, model, features = baseline_of(cpu_target.target_context.codegen().magic_tuple())
    shutil.rmtree(PRECOMPILED, ignore_errors=True)
    PRECOMPILED.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        env.update(NUMBA_CACHE_DIR=scratch, NUMBA_CPU_NAME=model, NUMBA_CPU_FEATURES=features)
        with ThreadPoolExecutor() as pool:
            runs = list(pool.map(partial(_run, folder=scratch, env=env), COMMANDS))
        for file in Path(scratch).rglob(f"*{SUFFIX}"):
            shutil.copyfile(file, PRECOMPILED / file.name)
    if errors := "".join(run.stderr for run in runs if run.returncode):
        sys.exit(f"{errors}mishear: precompiling failed, so some code will compile on first use")


def _run(command: list[str], folder: str, env: dict[str, str]) -> subprocess.CompletedProcess[str]:
    program = [sys.executable, "-m", "mishear.cli.main", *command]
    return subprocess.run(program, cwd=folder, env=env, capture_output=True, text=True)


if __name__ == "__main__":
    precompile()
