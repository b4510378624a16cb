"""Installs the top-level folders as sub-packages of `mishear`, and compiles its kernels.

pyproject.toml has the metadata. With MISHEAR_PRECOMPILE=0, kernels are left to their first use.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

LAYERS = {f"mishear.{layer}": layer for layer in ("cli", "pipelines", "transforms", "schemas")}
FOLDERS = {"mishear": "src/mishear", **LAYERS}
KERNELS = "mishear/compiled/precompiled"
PRECOMPILE = os.environ.get("MISHEAR_PRECOMPILE") != "0"


class BuildWithKernels(build_py):
    def run(self) -> None:
        super().run()
        target = Path("src" if self.editable_mode else self.build_lib, KERNELS)
        if PRECOMPILE:
            try:
                precompile_into(target)
            except OSError as error:
                self.warn(f"kernels will compile on first use: {error}")


def precompile_into(target: Path) -> None:
    """In a copy laid out as installed. If that fails part way, what it did compile is kept."""
    with tempfile.TemporaryDirectory() as site:
        for package, folder in FOLDERS.items():
            shutil.copytree(folder, Path(site, *package.split(".")))
        path = os.pathsep.join(filter(None, (site, os.environ.get("PYTHONPATH"))))
        command = [sys.executable, "-m", "mishear.cli.precompile"]
        subprocess.run(command, cwd=site, env=os.environ | {"PYTHONPATH": path}, check=False)
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(Path(site, KERNELS), target)


def needed_to_precompile() -> list[str]:
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
    return [each for each in project["dependencies"] if not each.startswith("apache-beam")]


setup(
    packages=[*find_packages("src"), *LAYERS],
    package_dir=FOLDERS,
    setup_requires=needed_to_precompile() if PRECOMPILE else [],
    cmdclass={"build_py": BuildWithKernels},
)
