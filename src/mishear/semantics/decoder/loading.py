"""Choose a decoder by name."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import polars as pl
import pyarrow as pa

from mishear.errors import MishearError
from mishear.semantics.decoder.custom import CustomDecoder
from mishear.semantics.decoder.learned import LearnedDecoder

LEARNED_FROM = {"logged": "heard_act", "true": "act"}
"""The decoders that a model can hold, the default first, and the field that each learns."""


class Decoder(Protocol):
    """Turns texts into acts. Threads can share one.

    A key is the source of a turn's random numbers. With the key 0, a text gets its likeliest act.
    """

    def decode(self, texts: list[str], system_act: str | None = None, key: int = 0) -> list[str]:
        """For the hypotheses of one turn."""

    def decode_many(self, texts: Any, system_acts: Any = None, keys: Any = 0) -> pa.Array:
        """For Arrow or polars columns. A null text counts as empty."""


def decoder_names(tables: Mapping[str, pl.DataFrame]) -> list[str]:
    """The decoders in a model's tables, the default first."""
    held = set(tables["decoder_types"]["decoder"]) if "decoder_types" in tables else set()
    return [name for name in LEARNED_FROM if name in held]


def load_decoder(
    tables: Mapping[str, pl.DataFrame], name: str | Callable[..., str] | None = None
) -> Decoder | None:
    """`logged`, `true`, `module:function` or a function; by default the model's own, if any."""
    if callable(name) or (name and ":" in name):
        return CustomDecoder(name)
    held = decoder_names(tables)
    if name is None and not held:
        return None
    name = held[0] if name is None else name
    if name not in LEARNED_FROM:
        raise MishearError(f"unknown decoder {name!r}: choose logged, true or module:function")
    if name not in held:
        raise MishearError(f"the model has no {name} decoder: its logs had no {LEARNED_FROM[name]}")
    return LearnedDecoder(tables, name)
