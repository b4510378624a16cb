"""A model, ready to mishear: one turn at a time, or a table at once."""

import copy
import os
import threading
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from mishear.channels.base import Grammar
from mishear.channels.dial_curve import odds_on_curve
from mishear.confidence.scale import scale_of
from mishear.errors import MishearError
from mishear.model.folder import Model
from mishear.simulation.blocks import Blocks, Run
from mishear.simulation.dial import find_odds
from mishear.simulation.heard import Heard
from mishear.simulation.inputs import to_turns
from mishear.simulation.numbering import Numbering
from mishear.simulation.settings import Settings
from mishear.simulation.single import SingleCalls
from mishear.simulation.threads import run_in_pieces
from mishear.storage.models import read_model

_SELF_TUNING_ROWS = 2000


def load(
    model: str | os.PathLike[str] | Model,
    seed: int = 0,
    channel: str | None = None,
    nbest: int | None = None,
    wer: float | None = None,
    decoder: str | None = None,
    as_published: bool = False,
) -> "Simulator":
    """A `Simulator` for a model's folder, or for the name of a ready-made model.

    - `seed`: with a turn's `id`, it fixes the noise.
    - `channel`: by default, the most realistic one that the model holds.
    - `nbest`: the length of n-best lists, up to 100. Without it, tables have no `nbest` column.
    - `wer`: a word error rate, in spoken form, to simulate in place of the recogniser's own.
    - `decoder`: `logged`, `true`, `none`, `module:function`, or the function itself.
    - `as_published`: the `fragment` channel as Schatzmann printed it, without calibration.
    """
    settings = Settings(seed, channel, nbest, wer, decoder, as_published)
    return Simulator(model if isinstance(model, Model) else read_model(model), settings)


class Simulator(Blocks):
    """A model that is ready to mishear, as `load` gives it. Threads may share one.

    Given an `id`, a result depends only on the call's arguments and the settings. Without one,
    each call is heard afresh, and each copy or forked process has noise of its own.
    """

    def __init__(self, model: Model, settings: Settings) -> None:
        super().__init__(model, settings)
        self.dial: float | None = 1.0 if settings.wer is None else None
        """What multiplies the odds of each error. `tune` sets it to give the chosen `wer`."""
        self._scale = scale_of(model)
        self._dials: dict[tuple[str, ...], float] = {}
        self._ids, self._thread = Numbering(), threading.local()

    def hear(
        self,
        text: str,
        *,
        id: object = None,
        sample: int = 0,
        dialogue: object = None,
        turn: int | None = None,
        speaker: object = None,
        condition: object = None,
        task: object = None,
        system_act: str | None = None,
        grammar: Grammar = None,
    ) -> Heard:
        """Mishear one utterance.

        - `id` and `sample` fix the noise: each `sample` of one `id` is another draw.
        - Turns of one `dialogue` share a difficulty. `turn` changes nothing.
        - A `speaker`, `condition` or `task` that the logs showed has its own error rate.
        - `system_act` is the question that the turn answers, such as `request(food)`.
        - `grammar` lists the only phrases that can be heard, for the `phonetic` channel.
        """
        context = dialogue, speaker, condition, task, system_act
        calls = self._begin(id, sample, context)
        return calls.hear(None, text, self.odds(grammar), grammar)

    def hear_act(
        self,
        act: str,
        *,
        id: object = None,
        sample: int = 0,
        dialogue: object = None,
        turn: int | None = None,
        speaker: object = None,
        condition: object = None,
        task: object = None,
        system_act: str | None = None,
        grammar: Grammar = None,
    ) -> Heard:
        """Put one act into words, mishear them, and decode the result. Keywords are `hear`'s."""
        context = dialogue, speaker, condition, task, system_act
        calls = self._begin(id, sample, context)
        text = self.utterances.say(act, calls.act_key, system_act)
        return calls.hear(act, text, self.odds(grammar), grammar)

    def hear_many(
        self,
        data: Any,
        *,
        samples: int = 1,
        source: str | None = None,
        grammar: Grammar = None,
        **columns: Any,
    ) -> pa.Table:
        """Mishear a list or column of texts, a list of dicts or a data frame, into an Arrow table.

        Each row is heard `samples` times. `source="act"` speaks acts in place of references.
        Other keywords add columns, such as `id`: each is one value, or one for each row.
        """
        turns = self._with_ids(to_turns(data, source, columns))
        run = Run(self, samples, source, grammar)
        tunes_itself = self.dial is None and turns.num_rows * samples >= _SELF_TUNING_ROWS
        odds = self._odds_for(run, turns) if tunes_itself else self.odds(grammar)
        return run_in_pieces(replace(run, odds=odds), turns)

    def tune(
        self, data: Any, *, samples: int = 1, source: str | None = None, grammar: Grammar = None
    ) -> float:
        """Set the dial so that text like `data` gets the chosen `wer`, and return the setting."""
        self.dial = self._odds_for(Run(self, samples, source, grammar), to_turns(data, source, {}))
        return self.dial

    def reseed(self, seed: int) -> None:
        """Choose the noise of later calls that have no `id`, so that a worker's can be repeated."""
        self._ids.restart(int(seed))

    def odds(self, grammar: Grammar = None) -> float:
        """The dial or, until `tune` sets it, one for the grammar or for speech like the logs'."""
        if grammar is not None:
            self.check_grammar(grammar)
        if self.dial is not None:
            return self.dial
        phrases = tuple(grammar or ())
        if phrases not in self._dials:
            self._dials[phrases] = self._odds_without_input(grammar)
        return self._dials[phrases]

    def probability(self, confidence: float | None) -> float | None:
        """A score on the recogniser's scale as a number from 0 to 1."""
        return None if confidence is None else self._scale.probability(confidence)

    def _odds_without_input(self, grammar: Grammar) -> float:
        # Format 1 kept sentences to tune on, where later formats keep a curve.
        texts = tuple(grammar) if grammar else self.model.tables.get("references")
        if texts is not None:
            return self._odds_for(Run(self, grammar=grammar), to_turns(texts, None, {}))
        published, wer = self.settings.as_published, self.settings.wer or 0.0
        return odds_on_curve(self.model, self.channel_name, published, wer)

    def _odds_for(self, run: Run, turns: pa.Table) -> float:
        if self.settings.wer is None:
            raise MishearError("there is no rate to tune to: load the model with wer=")
        return find_odds(run, turns, self.settings.wer)

    def _begin(self, turn_id: object, sample: int, fields: tuple[object, ...]) -> SingleCalls:
        try:
            calls = self._thread.calls
        except AttributeError:
            calls = self._thread.calls = SingleCalls(self)
        calls.begin(self._ids.take(1) if turn_id is None else turn_id, sample, fields)
        return calls

    def _with_ids(self, turns: pa.Table) -> pa.Table:
        count = turns.num_rows
        if "id" not in turns.column_names:
            return turns.add_column(0, "id", [self._ids.take(count) + np.arange(count)])
        if turns["id"].null_count:
            raise MishearError("some rows have an id and some do not: give all or none")
        return turns

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles as data, for libraries that send work to other processes."""
        state = {"dial": self.dial, "_ids": self._ids}
        return _restore, (self.model.encode(), self.settings), state

    def __copy__(self) -> "Simulator":
        twin = object.__new__(Simulator)
        vars(twin).update(vars(self), _ids=copy.copy(self._ids))
        return twin


def _restore(files: dict[str, bytes], settings: Settings) -> Simulator:
    return Simulator(Model.decode(files, "a pickled simulator"), settings)
