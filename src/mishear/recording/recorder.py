"""Speak each row, send it down the line, and note what the recogniser hears."""

import hashlib
import threading

import numpy as np
import pyarrow as pa

from mishear.recording import line, voices
from mishear.recording.failures import failing_as
from mishear.recording.recognisers import files_of, load_recogniser, read_answer
from mishear.recording.saved import SavedTakes
from mishear.recording.settings import RecordSettings
from mishear.recording.takes import Take, digest, plan_take
from mishear.recording.wording import words_to_say
from mishear.simulation.heard import Entry
from mishear.text.labels import carry_labels

_ENTRY = pa.struct({"hypothesis": pa.large_string(), "confidence": pa.float64()})


class Recorder:
    """Safe to share between threads. It loads its models at once, so that a bad one fails early."""

    def __init__(self, settings: RecordSettings, saved: SavedTakes):
        self._settings, self._saved = settings, saved
        self._recognise = load_recogniser(settings.recogniser)
        self._recognising = threading.Lock()
        self._languages = {voice: voices.language_of(voice) for voice in settings.voices}
        self._fingerprint = _fingerprint(settings)

    def record(self, turns: pa.Table) -> pa.Table:
        """Turns with `id` and `reference` gain a speaker, a condition and what was heard."""
        fields = [n for n in ("id", "sample", "dialogue", "reference") if n in turns.column_names]
        takes, lists = [], []
        for row in turns.select(fields).to_pylist():
            take = plan_take(row, self._settings)
            spoken = words_to_say(take.text, self._languages[take.voice], take.seed)
            takes.append(take._replace(text=spoken))
            lists.append(self._hear_once(takes[-1], row["id"]))
        nbest = pa.array(lists, pa.large_list(_ENTRY))
        best = pa.array([entries[0] for entries in lists], _ENTRY)
        added = {
            "speaker": pa.array([voices.name_of(take.voice) for take in takes], pa.large_string()),
            "condition": pa.array([_condition(take) for take in takes], pa.large_string()),
            "hypothesis": best.field("hypothesis"),
            "confidence": best.field("confidence"),
            "nbest": nbest,
            "synthetic": pa.repeat(True, len(turns)),
        }
        kept = {name: turns[name] for name in turns.column_names if name not in added}
        return carry_labels(pa.table(kept | added))

    def _hear_once(self, take: Take, name: str) -> list[Entry]:
        key = digest(self._fingerprint, take)
        heard = self._saved.get(key)
        if heard is None:
            with failing_as(f"cannot record turn {name} with {self._settings.recogniser.name}"):
                heard = self._hear(take)
            self._saved.put(key, heard)
        return heard

    def _hear(self, take: Take) -> list[Entry]:
        speech, rate = voices.speak(take.voice, take.text)
        random = np.random.default_rng(take.seed)
        audio = line.transmit(speech, rate, take.snr, take.telephone, random)
        with self._recognising:
            return read_answer(self._recognise(audio))


def _fingerprint(settings: RecordSettings) -> int:
    """Changes with the recogniser, and with what is in its files or a voice's."""
    recogniser, contents = settings.recogniser, []
    spoken = (path for voice in sorted(set(settings.voices)) for path in voices.files_of(voice))
    for path in (*files_of(recogniser), *spoken):
        with failing_as(f"cannot read {path}"), path.open("rb") as file:
            contents.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(recogniser.name, recogniser.language, list(recogniser.files), contents)


def _condition(take: Take) -> str:
    return f"{take.snr:g}dB" if np.isfinite(take.snr) else "clean"
