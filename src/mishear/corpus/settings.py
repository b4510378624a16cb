"""What a user can choose when learning."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LearnSettings:
    """Files are given by content, as the worker that fits the model may not see the user's disk."""

    channel: str | None = None
    """The one channel to build; by default, all that the corpus supports."""
    language: str | None = None
    """For pronunciations; by default, guessed from the script."""
    lm: "UserFile | None" = None
    ontology: "UserFile | None" = None
    lexicon: "UserFile | None" = None
    tasks: "UserFile | None" = None


@dataclass(frozen=True)
class UserFile:
    name: str
    content: bytes
