"""From what a user says to the weighted acts that a manager gets."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

from mishear.dialogue.belief import HeardActs
from mishear.dialogue.domain import Domain
from mishear.errors import MishearError
from mishear.semantics.decoder.learned import LearnedDecoder
from mishear.simulation.columns import list_offsets, whole
from mishear.simulation.heard import Heard
from mishear.simulation.simulator import Simulator
from mishear.text.acts import Act, Item, format_act, format_item, parse_act

MOST_AT_ONCE = 1000
"""Turns for `hear_all`. Many more, and a simulator would tune its error rate to them."""

_FEWEST_FOR_A_TABLE = 200

act_text = lru_cache(maxsize=1 << 14)(format_act)


class ErrorSimulator(Protocol):
    """The part of a `Simulator` that dialogues use."""

    def hear_act(self, act: str, *, id: str, dialogue: str, turn: int, system_act: str) -> Any:
        """Something with an `nbest` of entries that hold `heard_act` and `confidence`."""

    def probability(self, confidence: float) -> float | None: ...


class Exchange(NamedTuple):
    """A turn that has been spoken, and not yet heard."""

    dialogue: str
    turn: int
    system_act: Act
    act: Act


class Turn(NamedTuple):
    system_act: Act
    act: Act
    heard: Any  # The listener's answer, or None if there is no noise.
    hypotheses: HeardActs


def hear(listener: ErrorSimulator | None, exchange: Exchange | None) -> Turn | None:
    if exchange is None:
        return None
    name, turn, system, act = exchange
    if listener is None:
        return Turn(system, act, None, [(act, 1.0)])
    heard = listener.hear_act(
        act_text(act), id=f"{name}/{turn}", dialogue=name, turn=turn, system_act=act_text(system)
    )
    nbest = heard.nbest
    if "heard_act" not in nbest[0]:
        raise MishearError("dialogues need a decoder: learn from logs with acts, or name your own")
    acts, scores = [entry["heard_act"] for entry in nbest], [entry["confidence"] for entry in nbest]
    return Turn(system, act, heard, weigh(acts, scores, listener.probability))


def hear_all(
    listener: ErrorSimulator | None, exchanges: list[Exchange | None]
) -> list[Turn | None]:
    """`hear` for each, through one call of `hear_many` where that is quicker."""
    spoken = [exchange for exchange in exchanges if exchange]
    if type(listener) is Simulator and listener.decoder and len(spoken) >= _FEWEST_FOR_A_TABLE:
        turns = iter(_hear_table(listener, spoken))
        return [exchange and next(turns) for exchange in exchanges]
    return [hear(listener, exchange) for exchange in exchanges]


def _hear_table(simulator: Simulator, exchanges: list[Exchange]) -> list[Turn]:
    names, numbers, systems, acts = zip(*exchanges, strict=True)
    texts = list(map(act_text, acts))
    ids = [f"{name}/{turn}" for name, turn in zip(names, numbers, strict=True)]
    asked = list(map(act_text, systems))
    table = simulator.hear_many({"id": ids, "dialogue": names, "system_act": asked, "act": texts})
    entries = table
    if "nbest" in table.column_names:
        entries = pa.Table.from_struct_array(whole(table["nbest"]).flatten())
    words, scores, heard = (
        entries[n].to_pylist() for n in ("hypothesis", "confidence", "heard_act")
    )
    said, turns = table["reference"].to_pylist(), []
    for row, (start, stop) in enumerate(pairwise(list_offsets(table).tolist())):
        listed = scores[start:stop], heard[start:stop]
        chances = weigh(listed[1], listed[0], simulator.probability)
        answer = Heard(texts[row], said[row], words[start:stop], *listed)
        turns.append(Turn(systems[row], acts[row], answer, chances))
    return turns


def weigh(
    acts: Sequence[str],
    scores: Sequence[float | None],
    probability: Callable[[float], float | None],
) -> HeardActs:
    """Each distinct act with its chance. A list with no scores is weighted by 1 / rank squared."""
    chances: dict[str, float] = {}
    for rank, act in enumerate(acts):
        score = scores[rank]
        chance = (rank + 1) ** -2.0 if score is None else probability(score) or 0.0
        chances[act] = chances.get(act, 0.0) + chance
    total = max(1.0, sum(chances.values()))
    return [(parse_act(act), chance / total) for act, chance in chances.items()]


def check_understood(listener: ErrorSimulator | None, domain: Domain) -> None:
    """A decoder of another domain would fail every dialogue, whatever the policy."""
    decoder = getattr(listener, "decoder", None)
    if not isinstance(decoder, LearnedDecoder):
        return
    for slot in (*domain.slots, *domain.booking):
        values = domain.values_in_use(slot)
        unknown = [
            value for value in values if format_item(Item(slot, value)) not in decoder.values
        ]
        if 2 * len(unknown) > len(values):
            raise MishearError(
                f"the model is from another domain: it does not know most values of {slot}, such "
                f"as {unknown[0]!r}. Give the model's own ontology, or learn with this --ontology"
            )
