"""What the stages work with: a model's blocks, and the choices made for one run."""

from dataclasses import dataclass
from functools import cached_property

from mishear.channels.base import Grammar
from mishear.channels.registry import channel_class
from mishear.errors import MishearError
from mishear.migration import upgrade
from mishear.model.folder import Model
from mishear.semantics.decoder import load_decoder
from mishear.semantics.utterances import UtteranceModel
from mishear.simulation.settings import Settings
from mishear.text.writing.writer import Writer


class Blocks:
    """The utterance model, the channel and the decoder of a model, as the settings choose them."""

    def __init__(self, model: Model, settings: Settings) -> None:
        model = upgrade(model)
        self.model, self.settings = model, settings
        held = model.manifest["channels"]
        self.channel_name = settings.channel or ("fragment" if settings.as_published else held[0])
        build = channel_class(self.channel_name)
        if self.channel_name not in held:
            raise MishearError(
                f"this model has no {self.channel_name} channel, only {', '.join(held)}"
            )
        self.channel = build(model, settings.as_published)
        decodes = settings.decoder != "none"
        self.decoder = load_decoder(model.tables, settings.decoder) if decodes else None

    @cached_property
    def utterances(self) -> UtteranceModel:
        return UtteranceModel(self.model.tables)

    @cached_property
    def writer(self) -> Writer:
        tables, language = self.model.tables, self.model.manifest["language"]
        return Writer(tables["writing"], tables["vocabulary"]["word"].to_list(), language)

    def check_grammar(self, grammar: Grammar) -> None:
        if grammar is not None and not self.channel.takes_grammar:
            raise MishearError(
                f"the {self.channel_name} channel has no use for a grammar: load the model with "
                'channel="phonetic"'
            )


@dataclass(frozen=True)
class Run:
    blocks: Blocks
    samples: int = 1
    source: str | None = None
    """What to speak: `text`, `act`, or by default a turn's reference and else its act."""
    grammar: Grammar = None
    odds: float = 1.0
    """What multiplies the odds of each error."""

    def __post_init__(self) -> None:
        if self.samples < 1:
            raise MishearError(f"samples must be at least 1, not {self.samples}")
        if self.source not in (None, "text", "act"):
            raise MishearError(f"the source must be text or act, not {self.source!r}")
        self.blocks.check_grammar(self.grammar)

    @property
    def seed(self) -> int:
        return self.blocks.settings.seed

    @property
    def nbest(self) -> int:
        return self.blocks.settings.nbest or 1
