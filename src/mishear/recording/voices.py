"""Speech from Piper's voices."""

import json
import re
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from mishear.errors import MishearError, needs_extra
from mishear.recording.failures import failing_as

with needs_extra("record"):
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from piper import PiperConfig, PiperVoice, SynthesisConfig

REPOSITORY = "rhasspy/piper-voices"
# Piper's own randomness cannot be seeded. The line varies pace and pitch instead.
STEADY = SynthesisConfig(noise_scale=0, noise_w_scale=0)


@lru_cache(maxsize=512)
def speak(voice: str, text: str) -> tuple[np.ndarray, int]:
    """The samples and their rate. Text with nothing to say gives no samples."""
    piper = load_voice(voice)
    sentences = [chunk.audio_float_array for chunk in piper.synthesize(text, STEADY)]
    return np.concatenate([np.zeros(0, np.float32), *sentences]), piper.config.sample_rate


@cache
def load_voice(voice: str) -> PiperVoice:
    """A voice by its name on Hugging Face, or from its .onnx file or the folder that holds it."""
    network, config = _on_disk(Path(voice)) if Path(voice).exists() else _download(voice)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Workers share out the cores.
    with failing_as(f"{voice} is not a Piper voice"):
        settings = PiperConfig.from_dict(json.loads(config.read_bytes()))
        return PiperVoice(onnxruntime.InferenceSession(network, options), settings)


def language_of(voice: str) -> str:
    return load_voice(voice).config.espeak_voice


def name_of(voice: str) -> str:
    return _on_disk(Path(voice))[0].stem if Path(voice).exists() else voice


def files_of(voice: str) -> list[Path]:
    """None for a voice that goes by its name."""
    return list(_on_disk(Path(voice))) if Path(voice).exists() else []


def _on_disk(path: Path) -> tuple[Path, Path]:
    networks = list(path.glob("*.onnx")) if path.is_dir() else [path]
    if len(networks) != 1:
        raise MishearError(f"{path} holds {len(networks)} .onnx files: a voice's folder holds one")
    return networks[0], Path(f"{networks[0]}.json")


def _download(voice: str) -> tuple[Path, Path]:
    parts = re.fullmatch(r"([a-z]+)(_[A-Z]+)-(\w+)-(\w+)", voice)
    if not parts:
        raise MishearError(f"{voice} is neither a file nor a voice's name, like en_US-john-medium")
    file = parts.expand(r"\1/\1\2/\3/\4/\g<0>.onnx")
    with failing_as(f"cannot download the voice {voice} from {REPOSITORY}"):
        network, config = (hf_hub_download(REPOSITORY, name) for name in (file, f"{file}.json"))
    return Path(network), Path(config)
