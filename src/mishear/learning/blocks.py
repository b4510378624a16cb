"""The order of learning. Beam, Beam YAML and `learn` all run this list, after `survey`."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from mishear.channels.base import Channel
from mishear.channels.fragment.counting import FRAGMENTS, fit_fragments
from mishear.channels.lists.learning import fit_lists
from mishear.channels.registry import CHANNELS, channel_class
from mishear.confidence.fitting import fit_confidence
from mishear.corpus.counts import Counter
from mishear.corpus.evidence import Evidence
from mishear.corpus.settings import LearnSettings
from mishear.errors import MishearError
from mishear.language.learn import fit_language_model
from mishear.language.ngrams import NGRAMS
from mishear.learning.dial import fit_dial
from mishear.learning.overlap import fit_fingerprints
from mishear.learning.writing import fit_writing
from mishear.model.folder import Model
from mishear.semantics.decoder import load_decoder
from mishear.semantics.keys import understanding
from mishear.semantics.learn import UTTERANCES, build_templates, fit_decoders
from mishear.semantics.questions import system_acts


@dataclass(frozen=True)
class Block:
    """What one part of a model is counted from, and how it is fitted."""

    name: str
    """That of its PTransform."""
    fit: Callable[[Evidence], Model]
    counters: Callable[[LearnSettings], Mapping[str, Counter]] = field(default=lambda _: {})
    needs: tuple[str, ...] = ()
    """The earlier blocks whose parts `fit` reads."""
    inherits: tuple[str, ...] = ()
    """What it stores, as patterns of names. A base's stays if the logs teach it too little."""


def _channels(settings: LearnSettings) -> dict[str, type[Channel]]:
    names = [settings.channel] if settings.channel else CHANNELS
    return {name: channel_class(name) for name in names}


def _ngram_counters(settings: LearnSettings) -> dict[str, Counter]:
    used = any(channel.uses_language_model for channel in _channels(settings).values())
    return {"ngrams": NGRAMS} if used and settings.lm is None else {}


def _fragment_counters(settings: LearnSettings) -> dict[str, Counter]:
    return {"fragments": FRAGMENTS} if "fragment" in _channels(settings) else {}


def _utterance_counters(settings: LearnSettings) -> dict[str, Counter]:
    return {"utterances": UTTERANCES}


def _channel_counters(settings: LearnSettings) -> dict[str, Counter]:
    return {
        name: counter
        for channel in _channels(settings).values()
        for name, counter in channel.counters.items()
    }


def _fit_confidence(evidence: Evidence) -> Model:
    turns = evidence.sample.turns
    understood = np.full(turns.num_rows, -1)
    decoder = load_decoder(evidence.model.tables, None)
    if decoder and {"act", "hypothesis", "confidence"} <= set(turns.column_names):
        keys = 1 + np.arange(turns.num_rows)
        heard_acts = decoder.decode_many(turns["hypothesis"], system_acts(turns), keys=keys)
        understood = understanding(turns["act"], heard_acts)
    return fit_confidence(evidence.sample, understood, evidence.privacy)


def _fit_channels(evidence: Evidence) -> Model:
    channels = _channels(evidence.settings)
    lacking = {name: channel.lacks(evidence) for name, channel in channels.items()}
    fitted = Model({"channels": [name for name in channels if not lacking[name]]})
    if not fitted.manifest["channels"]:
        name = next(iter(channels))
        raise MishearError(f"the {name} channel needs {lacking[name]}")
    with ThreadPoolExecutor(2) as pool:  # The default channel takes longer than all the others.
        for part in pool.map(
            lambda name: channels[name].fit(evidence), fitted.manifest["channels"]
        ):
            fitted |= part
    return fitted


_HEARING = ("FitLanguageModel", "CountFragments", "FitConfidence")

BLOCKS = (
    Block("TakeFingerprints", fit_fingerprints),
    Block("CountWritingHabits", fit_writing),
    Block("FitLanguageModel", fit_language_model, _ngram_counters),
    Block("CountFragments", fit_fragments, _fragment_counters),
    Block("BuildTemplates", build_templates, _utterance_counters),
    Block("FitDecoder", fit_decoders, _utterance_counters),
    Block("FitConfidence", _fit_confidence, needs=("FitDecoder",), inherits=("confidence",)),
    Block("FitChannel", _fit_channels, _channel_counters, needs=_HEARING),
    Block("FitLists", fit_lists, inherits=("list_*",)),
    Block("FitDial", fit_dial, needs=(*_HEARING, "FitChannel")),
)
