"""Models, and inputs of any size made of turns that those models never saw."""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from mishear.formats import write_turns
from speed_suite.processes import mishear
from speed_suite.sentences import add_numbers, splice, swap_words


class Kind(NamedTuple):
    corpora: tuple[str, ...]
    words: tuple[int, int]
    ready_made: str | None = None
    """Without one, the model is learned from the corpus."""


KINDS = {
    "short": Kind(("dstc2",), (2, 9)),
    "long": Kind(("earnings21",), (10, 40)),
    "ready-short": Kind(("slurp", "atis"), (2, 9), "whisper-small"),
    "ready-long": Kind(("whisper-small",), (10, 40), "whisper-small"),
}

_SWAPPED = {"short": 0.4, "long": 0.15}
_GENERATIONS = 3  # Of splicing, where one gives too few sentences.
_PARENTS = 20_000
_MOST_DRAWS = 1_000_000


@dataclass
class Inputs:
    corpora: Path
    folder: Path
    scale: float = 1.0
    models: Path | None = None

    def size(self, rows: int) -> int:
        return max(round(rows * self.scale), 100)

    def logs(self, kind: str, part: str = "learn") -> Path:
        return self.corpora / KINDS[kind].corpora[0] / f"{part}.jsonl"

    def model(self, kind: str) -> str:
        if name := KINDS[kind].ready_made:
            return name
        model = (self.models or self.folder).resolve() / KINDS[kind].corpora[0]
        if not model.exists():
            mishear("learn", self.logs(kind), "-o", model)
        return str(model)

    def held_out(self, kind: str, *columns: str) -> pl.DataFrame:
        return pl.concat(
            _read(self.corpora / corpus / "check.jsonl", *columns) for corpus in KINDS[kind].corpora
        )

    def sentences(self, kind: str, rows: int, numbers: float = 0.1) -> pl.Series:
        """Natural, and distinct for as long as the corpus allows. No sentence is ever cached."""
        rng, real = np.random.default_rng(0), self.held_out(kind, "reference")["reference"]
        texts = real = real.filter(~real.str.contains(r"\d"))
        for _ in range(_GENERATIONS):
            texts = splice(
                pl.concat([real, texts.head(_PARENTS)]), min(rows * 10, _MOST_DRAWS), rng
            )
            texts = texts.filter(texts.str.count_matches(r"\S+").is_between(*KINDS[kind].words))
            if len(texts) >= rows:
                break
        texts = texts[rng.permutation(rows) % len(texts)]
        return add_numbers(texts, numbers, rng).alias("reference")

    def swapped(self, kind: str, rows: int) -> pl.DataFrame:
        """Real pairs with words swapped at random, which makes their references unnatural."""
        real = self.held_out(kind, "reference", "hypothesis").unique(maintain_order=True)
        if kind == "short":  # Turns of one word could not be distinct.
            real = real.filter(pl.col("reference").str.count_matches(r"\S+").is_between(2, 7))
        known = _words(self.logs(kind)).unique().sort()
        novels = _words(self.corpora / "librispeech/check.jsonl")
        unknown = novels.filter(~novels.is_in(known.implode()))
        drawn = real[np.random.default_rng(0).integers(real.height, size=rows)]
        return pl.DataFrame(swap_words(it, known, unknown, _SWAPPED[kind], 0) for it in drawn)

    def file(self, kind: str, rows: int, suffix: str, paired: bool = False) -> Path:
        path = self.folder / f"{kind}-{rows}{'-pairs' * paired}.{suffix}"
        if not path.exists():
            turns = self.swapped(kind, rows) if paired else self.sentences(kind, rows).to_frame()
            write_turns(turns.select(pl.int_range(rows).alias("id"), pl.all()).to_arrow(), path)
        return path

    def acts(self, rows: int) -> list[str]:
        """Half are real acts, and half state up to three constraints at random."""
        rng, real = random.Random(0), self.held_out("short", "act")["act"].to_list()
        slots = json.loads((self.corpora / "dstc2/ontology.json").read_text())["informable"]

        def invent() -> str:
            chosen = rng.sample(["food", "area", "pricerange"], rng.randint(1, 3))
            items = ",".join(f'{slot}="{rng.choice(slots[slot])}"' for slot in chosen)
            return f"inform({items})"

        return [invent() if row % 2 else rng.choice(real) for row in range(rows)]


def describe(texts: pl.Series) -> str:
    words, numbers = texts.str.count_matches(r"\S+").mean(), texts.str.contains(r"\d").mean()
    distinct = texts.n_unique() / len(texts)
    return f"{words:.1f} words, {distinct:.0%} distinct, {numbers:.0%} with a number"


def _read(path: Path, *columns: str) -> pl.DataFrame:
    return pl.read_ndjson(path, schema=dict.fromkeys(columns, pl.String))


def _words(path: Path) -> pl.Series:
    return _read(path, "reference")["reference"].str.split(" ").explode()
