"""The user's own decoder, named as `module:function`."""

import inspect
import threading
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from mishear.compiled.strings import to_arrow, to_strings
from mishear.errors import MishearError
from mishear.plugins import import_function, one_line
from mishear.semantics.decoder.learned import NOTHING
from mishear.text.acts import explain_malformed, is_act

# Nobody writes a small decoder with threads in mind, so it gets one call at a time.
_calling = threading.RLock()


class CustomDecoder:
    """Calls `function(text)`, with `system_act=` too if it has that parameter, for an act."""

    def __init__(self, function: str | Callable[..., str]) -> None:
        if isinstance(function, str):
            self._name, self._function = function, import_function(function, "decoder")
        else:
            self._name, self._function = getattr(function, "__name__", "function"), function
        self._asks = _has_parameter(self._function, "system_act")

    def decode(self, texts: list[str], system_act: str | None = None, key: int = 0) -> list[str]:
        with _calling:
            return [self._call(text, system_act) for text in texts]

    def decode_many(self, texts: Any, system_acts: Any = None, keys: Any = 0) -> pa.Array:
        heard = to_arrow(to_strings(texts)).to_pylist()
        asked = self._asks and system_acts is not None
        prompts = to_arrow(to_strings(system_acts)).to_pylist() if asked else [""] * len(heard)
        turns = list(zip(heard, prompts, strict=True))
        with _calling:
            acts = {turn: self._call(*turn) for turn in dict.fromkeys(turns)}
        return to_arrow(to_strings([acts[turn] for turn in turns]))

    def _call(self, text: str, system_act: str | None) -> str:
        keywords = {"system_act": system_act or None} if self._asks else {}
        try:
            act = self._function(text, **keywords)
        except (Exception, SystemExit) as error:
            raise self._failure(text, f"raised {one_line(error)}") from error
        if not isinstance(act, str):
            raise self._failure(
                text, f"returned {type(act).__name__}, not an act as text, such as {NOTHING!r}"
            )
        if not is_act(act):
            raise self._failure(text, f"returned no act: {explain_malformed(act)}")
        return act

    def _failure(self, text: str, cause: str) -> MishearError:
        return MishearError(f"decoder {self._name}, given {text[:80]!r}, {cause}")


def _has_parameter(function: Callable[..., str], name: str) -> bool:
    try:
        return name in inspect.signature(function).parameters
    except ValueError:  # Some built-in functions have no signature.
        return False
