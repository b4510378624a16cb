"""Simulate what the sampled turns are compared with. Each part is made when first needed."""

import os
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.errors import MishearError
from mishear.evaluation.alignment import align_turns
from mishear.evaluation.intervals import BUCKETS
from mishear.evaluation.meaning import understood
from mishear.evaluation.report import LeftOutError
from mishear.evaluation.tally import REAL, alternatives_of
from mishear.model.folder import Model
from mishear.simulation import stages
from mishear.simulation.blocks import Run
from mishear.simulation.columns import repeat_turns
from mishear.simulation.simulator import Simulator, load
from mishear.text.tokens import tokenise

BASELINE = "fixed"

Converse = Callable[[Simulator, list[str], int], pa.Table]
"""Gives the turns of so many simulated dialogues, about what these acts mention."""

_FEWEST_DIALOGUES, _MOST_DIALOGUES = 100, 2000
_RESULTS = pl.col("^(hypothesis|confidence|heard_act)$")


def load_channels(
    model: str | os.PathLike[str] | Model,
    seed: int = 0,
    channel: str | None = None,
    decoder: str | None = None,
    as_published: bool = False,
) -> dict[str, Simulator]:
    """A simulator for each of the model's channels, the chosen one first, with one decoder."""
    chosen = load(model, seed, channel, decoder=decoder, as_published=as_published)
    simulators = {chosen.channel_name: chosen}
    for name in chosen.model.manifest["channels"]:
        if name not in simulators:
            simulators[name] = load(chosen.model, seed, name, decoder="none")
            simulators[name].decoder = chosen.decoder
    return simulators


@dataclass
class Trial:
    channels: dict[str, Simulator]
    turns: pl.DataFrame
    converse: Converse | None = None

    def __post_init__(self) -> None:
        self.channel, self.simulator = next(iter(self.channels.items()))
        longest = self.turns.select(pl.col("alternatives").list.len().max()).item()
        self.list_length = 1 + (longest or 0)

    @cached_property
    def sides(self) -> dict[str, pl.DataFrame]:
        """The turns as the recogniser and each channel heard them, decoded by the one decoder."""
        table = self.turns.drop("confidence", "heard_act", "entities", "alternatives").to_arrow()
        undecoded = self.turns.with_columns(heard_act=pl.lit(None, pl.String))
        decoded = pl.DataFrame(stages.decode_acts(Run(self.simulator), table))
        sides = {REAL: undecoded.with_columns(decoded.select(_RESULTS))}
        for name, simulator in self.channels.items():
            lister = copy(simulator)
            lister.settings = replace(simulator.settings, nbest=self.list_length)
            heard = lister.hear_many(table)
            results = pl.DataFrame(heard).select(_RESULTS, alternatives=alternatives_of(heard))
            sides[name] = undecoded.with_columns(results)
        return {name: align_turns(turns).turns for name, turns in sides.items()}

    @property
    def heard(self) -> dict[str, pl.DataFrame]:
        return {REAL: self.sides[REAL], "simulated": self.sides[self.channel]}

    @property
    def listed(self) -> dict[str, pl.DataFrame]:
        """The turns whose logs have an n-best list."""
        if self.list_length < 2:
            raise LeftOutError("the logs have no n-best lists")
        logged = self.turns["alternatives"].is_not_null()
        return {name: turns.filter(logged) for name, turns in self.heard.items()}

    @cached_property
    def decoded(self) -> dict[str, pl.DataFrame]:
        return {REAL: self.understood(REAL), "simulated": self.understood(self.channel)}

    def understood(self, side: str) -> pl.DataFrame:
        """The turns with a true act, and how well that side conveyed it."""
        self._require_acts()
        return understood(self.sides[side])

    @cached_property
    def acts(self) -> pl.DataFrame:
        """The real turns that have an act."""
        self._require_acts()
        return self.sides[REAL].drop_nulls("act")

    @cached_property
    def utterances(self) -> pl.DataFrame:
        """Those acts, with the length of the model's wording in place of the user's."""
        table = repeat_turns(self.acts.select("id", "act", "system_act").to_arrow())
        try:
            said = stages.generate_utterances(Run(self.simulator, source="act"), table)
        except MishearError as error:
            raise LeftOutError(error) from error
        return self.acts.with_columns(words=tokenise(said["reference"]).sizes())

    @cached_property
    def dialogues(self) -> pl.DataFrame:
        """A simulated user's turns, in about as many dialogues as the real ones."""
        acts = self.acts["act"].to_list()
        if self.converse is None:
            raise LeftOutError("no simulated user was given")
        count = np.clip(self.turns["dialogue"].n_unique(), _FEWEST_DIALOGUES, _MOST_DIALOGUES)
        try:
            turns = pl.DataFrame(self.converse(self.simulator, acts, int(count)))
        except MishearError as error:
            raise LeftOutError(f"no user can be simulated ({error})") from error
        return understood(turns.with_columns(bucket=pl.col("dialogue").rle_id() % BUCKETS))

    def _require_acts(self) -> None:
        if self.turns["act"].is_null().all():
            raise LeftOutError("the logs have no act field")
        if self.simulator.decoder is None:
            raise LeftOutError("the model has no decoder of acts")
