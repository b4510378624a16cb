"""What a user can choose when simulating."""

from dataclasses import dataclass

from mishear.errors import MishearError

MAX_NBEST = 100


@dataclass(frozen=True)
class Settings:
    """`mishear.load` describes each."""

    seed: int = 0
    channel: str | None = None
    nbest: int | None = None
    wer: float | None = None
    decoder: str | None = None
    as_published: bool = False

    def __post_init__(self) -> None:
        if not -(2**63) <= self.seed < 2**63:
            raise MishearError(f"the seed must fit in 64 bits, and {self.seed} does not")
        if self.nbest is not None and not 1 <= self.nbest <= MAX_NBEST:
            raise MishearError(f"nbest must be from 1 to {MAX_NBEST}, not {self.nbest}")
        if self.wer is not None and not 0 <= self.wer <= 1:
            raise MishearError(f"wer must be from 0 to 1 (0.2 is 20%), not {self.wer}")
        if self.as_published and self.channel not in (None, "fragment"):
            raise MishearError(
                f"only the fragment channel has a published form, not {self.channel}"
            )
