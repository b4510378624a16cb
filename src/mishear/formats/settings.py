"""How to read, and what for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from mishear.errors import MishearError
from mishear.formats.files import LOCAL, Files
from mishear.formats.names import INPUT_FORMATS
from mishear.schemas import arrow_schema

TURN = arrow_schema("turn")


@dataclass(frozen=True)
class ReadSettings:
    """How to read files of turns."""

    purpose: str = "learn"
    """`learn` needs a reference and a hypothesis, `text` a reference, `simulate` one or an act."""
    source: str | None = None
    """What to simulate from: "text", "act", or whichever a row has."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column that holds a field. An empty name says that none does."""
    encoding: str = "utf-8"
    format: str | None = None
    """By default, known from each file's name or first bytes."""
    keep_rejects: bool = False
    """Whether bad rows are returned. Otherwise the first is an error."""
    files: Files = LOCAL
    piece_bytes: int = 4 << 20

    def __post_init__(self) -> None:
        check_choice("purpose", self.purpose, ("learn", "text", "simulate"))
        check_choice("source", self.source or "text", ("text", "act"))
        check_choice("input format", self.format or "text", INPUT_FORMATS)
        for name in self.columns:
            check_choice("field", name, TURN.names)
        try:
            "".encode(self.encoding)
        except LookupError:
            raise MishearError(f"unknown encoding {self.encoding!r}") from None

    @property
    def needs(self) -> list[tuple[str, ...]]:
        """Every row must have one field of each group."""
        if self.purpose == "learn":
            return [("reference",), ("hypothesis",)]
        if self.purpose == "text" or self.source == "text":
            return [("reference",)]
        return [("act",) if self.source == "act" else ("reference", "act")]


def parse_columns(options: Iterable[str] | None) -> dict[str, str]:
    """`["reference=Said"]` as `{"reference": "Said"}`."""
    columns = {}
    for option in options or ():
        name, equals, column = option.partition("=")
        if not equals:
            raise MishearError(f"--column {option}: write FIELD=NAME, as in reference=transcript")
        columns[name.strip().lower()] = column
    return columns


def check_choice(what: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise MishearError(f"unknown {what} {value!r}: choose from {', '.join(choices)}")
