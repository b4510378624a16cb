"""The steps of `mishear demo`, in one process, each leaving its files in a folder."""

import os
import zlib
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from mishear.corpus.settings import LearnSettings, UserFile
from mishear.dialogue import dialogues_about
from mishear.errors import MishearError
from mishear.evaluation.assessment import evaluate
from mishear.evaluation.page import render_page
from mishear.evaluation.report import Report
from mishear.formats import LOCAL, ReadSettings, read_turns, write_turns
from mishear.formats.files import create_whole
from mishear.learning.fitting import learn
from mishear.model.folder import Model
from mishear.simulation.simulator import Simulator
from mishear.tourist import CORPUS, ONTOLOGY, VENUES

MARKER = ".made-by-mishear-demo"


class Demo:
    def __init__(self, folder: Path):
        claim(folder)
        self.folder = folder
        self.learning, self.checking = split(pq.read_table(CORPUS))

    def learn(self) -> Model:
        write_turns(self.learning, self._path("learn.jsonl"))
        write_turns(self.checking, self._path("check.jsonl"))
        for file in (ONTOLOGY, VENUES):
            self._write(file.name, file.read_text("utf-8"))
        ontology = UserFile(ONTOLOGY.name, ONTOLOGY.read_bytes())
        model = learn([self.learning], LearnSettings(ontology=ontology, min_callers=1))
        model.write(self._path("model"))
        return model

    def simulate(self, simulator: Simulator) -> pa.Table:
        self._write("acts.txt", "\n".join(self.checking["act"].to_pylist()) + "\n")
        turns = simulator.hear_many(read_turns(self._path("acts.txt"), ReadSettings("simulate")))
        write_turns(turns, self._path("simulated.jsonl"))
        return turns

    def evaluate(self, simulator: Simulator) -> Report:
        """Of this channel alone: each further one would first have to be compiled."""
        channels = {simulator.channel_name: simulator}
        report = evaluate(channels, [self.checking], dialogues_about)
        page = render_page(report, self._path("model"), [self._path("check.jsonl")])
        self._write("report.html", page)
        return report

    def _path(self, name: str) -> str:
        return str(self.folder / name)

    def _write(self, name: str, text: str) -> None:
        with create_whole(self._path(name), LOCAL) as file:
            file.write(text.encode(errors="replace"))


def claim(folder: Path) -> None:
    """Take a new or empty folder, or an earlier demo's. What else is in that one is left alone."""
    if (folder / MARKER).is_file():
        return
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise MishearError(f"{folder} exists, and mishear demo did not make it: give another -o")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()


def split(corpus: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Two thirds of the dialogues to learn from, and the rest to check against."""
    held_out = [zlib.crc32(name.encode()) % 3 == 0 for name in corpus["dialogue"].to_pylist()]
    return corpus.filter([not held for held in held_out]), corpus.filter(held_out)
