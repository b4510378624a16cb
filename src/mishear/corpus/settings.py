"""What a user can choose when learning."""

from dataclasses import dataclass

from mishear.errors import MishearError
from mishear.model.folder import Model

MIN_CALLERS = 3


@dataclass(frozen=True)
class LearnSettings:
    channel: str | None = None
    """The one channel to build; by default, all that the corpus supports."""
    language: str | None = None
    """For pronunciations; by default, guessed from the words."""
    lm: "UserFile | None" = None
    ontology: "UserFile | None" = None
    lexicon: "UserFile | None" = None
    tasks: "UserFile | None" = None
    min_callers: int = MIN_CALLERS
    """Wording that fewer callers have is rare, and is never replayed. 1 declares logs public."""
    base: Model | str | None = None
    """A model to start from, or its folder, or the name of a ready-made one."""

    def __post_init__(self) -> None:
        if type(self.min_callers) is not int or self.min_callers < 1:
            raise MishearError(f"min_callers is a whole number from 1, not {self.min_callers!r}")


@dataclass(frozen=True)
class UserFile:
    name: str
    content: bytes = b""
    """Left out of a pipeline's graph if it may be large: a worker then reads the file `name`."""
