"""The result of hearing one turn."""

from collections.abc import Callable
from typing import NotRequired, TypedDict


class Entry(TypedDict):
    hypothesis: str
    confidence: float | None
    heard_act: NotRequired[str]


class Heard:
    """One turn: the `act` and `reference` that were said, and what the recogniser made of them."""

    __slots__ = ("_acts", "_decoding", "_hypotheses", "_scores", "act", "reference")

    def __init__(
        self,
        act: str | None,
        reference: str,
        hypotheses: list[str],
        scores: list[float] | list[None],
        acts: list[str] | None,
        decoding: tuple[Callable[..., list[str]] | None, str | None, int] = (None, None, 0),
    ) -> None:
        self.act = act
        self.reference = reference
        self._hypotheses = hypotheses
        self._scores = scores
        self._acts = acts
        self._decoding = decoding  # A decoder, and the system act and key to give it.

    @property
    def hypothesis(self) -> str:
        """The best hypothesis, as the recogniser would write it."""
        return self._hypotheses[0]

    @property
    def confidence(self) -> float | None:
        """Its score, on the scale of the logs. None if they had no scores."""
        return self._scores[0]

    @property
    def heard_act(self) -> str | None:
        """Its act, which is decoded when first read. None if there is no decoder."""
        acts = self._heard_acts()
        return acts[0] if acts else None

    @property
    def nbest(self) -> list[Entry]:
        """Dicts of `hypothesis`, `confidence` and any `heard_act`, best first."""
        entries = zip(self._hypotheses, self._scores, strict=True)
        if acts := self._heard_acts():
            return [
                {"hypothesis": text, "confidence": score, "heard_act": act}
                for (text, score), act in zip(entries, acts, strict=True)
            ]
        return [{"hypothesis": text, "confidence": score} for text, score in entries]

    def _heard_acts(self) -> list[str] | None:
        decode, system_act, key = self._decoding
        if self._acts is None and decode:
            self._acts = decode(self._hypotheses, system_act, key)
        return self._acts

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        found = self._hypotheses, self._scores, self._heard_acts()
        return Heard, (self.act, self.reference, *found)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Heard) and self.__reduce__() == other.__reduce__()

    def __repr__(self) -> str:
        names = ("act", "reference", "hypothesis", "confidence", "heard_act")
        shown = [
            f"{name}={value!r}" for name in names if (value := getattr(self, name)) is not None
        ]
        return f"Heard({', '.join(shown)})"
