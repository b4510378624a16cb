"""Any recogniser is a function from audio to what it heard."""

import math
import sys
from collections.abc import Callable, Sequence
from numbers import Real
from pathlib import Path

import numpy as np

from mishear.errors import MishearError
from mishear.plugins import import_function
from mishear.recording.settings import RecogniserSettings
from mishear.simulation.heard import Entry

WHISPER = "openai/whisper-small"

Answer = str | Sequence[tuple[str, float]]
Recogniser = Callable[[np.ndarray], Answer]
"""Takes 16 kHz mono float32 audio. Gives the words, or (words, confidence) pairs, best first."""


def load_recogniser(settings: RecogniserSettings) -> Recogniser:
    kind, _, detail = settings.name.partition(":")
    if settings.name == "pocketsphinx":
        from mishear.recording.sphinx import Sphinx

        return Sphinx(settings)
    if kind == "whisper":
        from mishear.recording.whisper import Whisper

        return Whisper(detail or WHISPER, settings.language)
    if not detail:
        raise MishearError(f"--recogniser {kind} is not pocketsphinx, whisper or module:function")
    return import_function(settings.name, "recogniser")


def files_of(settings: RecogniserSettings) -> list[Path]:
    """The user's own files behind a recogniser that has been loaded."""
    kind, _, detail = settings.name.partition(":")
    if kind == "whisper":
        folder = Path(detail or WHISPER)
        return sorted(path for path in folder.glob("*") if path.is_file())
    if not detail:
        return [Path(path) for path in settings.files.values()]
    source = getattr(sys.modules[kind.removesuffix(".py")], "__file__", None)
    return [Path(source)] if source else []


def read_answer(answer: Answer) -> list[Entry]:
    match answer:
        case str():
            return [{"hypothesis": answer, "confidence": None}]
        case [_, *_] if all(map(_is_scored, answer)):
            return [{"hypothesis": words, "confidence": float(score)} for words, score in answer]
    raise MishearError(f"expected text or a list of (text, confidence), but got {answer!r:.60}")


def _is_scored(pair: object) -> bool:
    match pair:
        case (str(), Real() as score):
            return math.isfinite(score)
    return False
