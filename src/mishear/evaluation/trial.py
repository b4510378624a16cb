"""Simulate what the sampled turns are compared with. Each part is made when first needed."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from mishear.dialogue import domain_from_acts, simulate_dialogues
from mishear.errors import MishearError
from mishear.evaluation.evidence import REAL
from mishear.evaluation.intervals import BUCKETS
from mishear.evaluation.meaning import understood
from mishear.evaluation.report import LeftOutError
from mishear.evaluation.sides import Side, compare
from mishear.model.folder import Model
from mishear.simulation import stages
from mishear.simulation.blocks import Run
from mishear.simulation.columns import repeat_turns
from mishear.simulation.simulator import Simulator, load
from mishear.text.tokens import tokenise

BASELINE = "fixed"

_FEWEST_DIALOGUES, _MOST_DIALOGUES = 100, 2000
_DIALOGUE_NBEST = 5
_RESULTS = pl.col("^(hypothesis|confidence|heard_act)$")


def load_channels(
    model: Model, seed: int = 0, channel: str | None = None, decoder: str | None = None
) -> dict[str, Simulator]:
    """A simulator for each of the model's channels, the chosen one first, with one decoder."""
    chosen = load(model, seed, channel, decoder=decoder)
    simulators = {chosen.channel_name: chosen}
    for name in model.manifest["channels"]:
        if name not in simulators:
            simulators[name] = load(model, seed, name, decoder="none")
            simulators[name].decoder = chosen.decoder
    return simulators


class Trial:
    def __init__(self, simulators: dict[str, Simulator], turns: pl.DataFrame) -> None:
        self.channels = simulators
        self.channel, self.simulator = next(iter(simulators.items()))
        self.turns = turns

    @cached_property
    def sides(self) -> dict[str, Side]:
        """The turns as the recogniser and each channel heard them, decoded by the one decoder."""
        table = self.turns.drop("confidence", "heard_act").to_arrow()
        heard = {REAL: stages.decode_acts(Run(self.simulator), table)} | {
            name: simulator.hear_many(table) for name, simulator in self.channels.items()
        }
        undecoded = self.turns.with_columns(heard_act=pl.lit(None, pl.String))
        return {
            name: compare(undecoded.with_columns(pl.DataFrame(found).select(_RESULTS)))
            for name, found in heard.items()
        }

    @property
    def heard(self) -> dict[str, pl.DataFrame]:
        return {REAL: self.sides[REAL].turns, "simulated": self.sides[self.channel].turns}

    @cached_property
    def decoded(self) -> dict[str, pl.DataFrame]:
        return {REAL: self.understood(REAL), "simulated": self.understood(self.channel)}

    def understood(self, side: str) -> pl.DataFrame:
        """The turns with a true act, and how well that side conveyed it."""
        self._require_acts()
        return understood(self.sides[side].turns)

    @cached_property
    def acts(self) -> pl.DataFrame:
        """The real turns that have an act."""
        self._require_acts()
        return self.sides[REAL].turns.drop_nulls("act")

    @cached_property
    def utterances(self) -> pl.DataFrame:
        """Those acts, with the length of the model's wording in place of the user's."""
        table = repeat_turns(self.acts.select("id", "act").to_arrow())
        try:
            said = stages.generate_utterances(Run(self.simulator, source="act"), table)
        except MishearError as error:
            raise LeftOutError(error) from error
        return self.acts.with_columns(words=tokenise(said["reference"]).sizes())

    @cached_property
    def dialogues(self) -> pl.DataFrame:
        """A simulated user's turns, in about as many dialogues as the real ones."""
        try:
            domain = domain_from_acts(self.acts["act"].to_list())
        except MishearError as error:
            raise LeftOutError("no act informs a slot, so there is no user to simulate") from error
        settings = replace(self.simulator.settings, nbest=_DIALOGUE_NBEST)
        count = np.clip(self.turns["dialogue"].n_unique(), _FEWEST_DIALOGUES, _MOST_DIALOGUES)
        simulator = Simulator(self.simulator.model, settings)
        turns = pl.DataFrame(simulate_dialogues(simulator, domain, range(count), settings.seed))
        return understood(turns.with_columns(bucket=pl.col("dialogue").rle_id() % BUCKETS))

    def _require_acts(self) -> None:
        if self.turns["act"].is_null().all():
            raise LeftOutError("the logs have no act field")
        if self.simulator.decoder is None:
            raise LeftOutError("the model has no decoder of acts")
