"""Whisper, with the beams of its search as an n-best list."""

from collections.abc import Iterable

import numpy as np

from mishear.errors import MishearError, needs_extra
from mishear.recording.failures import failing_as
from mishear.recording.line import RATE
from mishear.text.tokens import words

with needs_extra("whisper"):
    import torch
    import transformers

WINDOW = 30  # seconds
# Faster than anyone speaks. It stops Whisper when noise sets it repeating itself. Tokens would
# not do: one is a word of English, and a third of a Georgian letter.
CHARACTERS_A_SECOND = 35


class Whisper:
    def __init__(self, model: str, language: str, beams: int = 5):
        self._beams = beams
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        with failing_as(f"cannot load the Whisper model {model}"):
            self._processor = transformers.WhisperProcessor.from_pretrained(model)
            self._model = transformers.WhisperForConditionalGeneration.from_pretrained(model)
        config = self._model.generation_config
        task = []
        if config.is_multilingual and f"<|{language}|>" in config.lang_to_id:
            task = [config.lang_to_id[f"<|{language}|>"], config.task_to_id["transcribe"]]
        elif language != "en":
            raise MishearError(f"{model} does not know the language {language}")
        self._prompt = [config.decoder_start_token_id, *task, config.no_timestamps_token_id]

    def __call__(self, audio: np.ndarray) -> list[tuple[str, float]]:
        """A sentence's confidence is the geometric mean of its tokens' probabilities."""
        seconds = len(audio) / RATE
        if seconds > WINDOW:
            raise MishearError(f"it lasts {seconds:.0f} s, and Whisper hears {WINDOW} s at most")
        features = self._processor(audio, sampling_rate=RATE, return_tensors="pt").input_features
        room = self._model.config.max_target_positions

        def too_long(tokens: torch.Tensor, _scores: object) -> torch.Tensor:
            most = CHARACTERS_A_SECOND * (seconds + 1)
            return torch.tensor([len(text) > most for text in self._texts(tokens)])

        # Whisper's own `generate` returns the best beam every time.
        beams = transformers.GenerationMixin.generate(
            self._model,
            features.to(self._model.dtype),
            decoder_input_ids=torch.tensor([self._prompt]),
            num_beams=self._beams,
            num_return_sequences=self._beams,
            max_length=room,
            stopping_criteria=transformers.StoppingCriteriaList([too_long]),
            return_dict_in_generate=True,
            output_scores=True,
        )
        texts, best = self._texts(beams.sequences), beams.sequences[0].tolist()
        ended = self._processor.tokenizer.eos_token_id in best
        if len(best) == room and not ended and not _is_loop(texts[0]):
            raise MishearError(f"Whisper writes {room} tokens at most: split the turn up")
        return distinct(zip(texts, beams.sequences_scores.exp().tolist(), strict=True))

    def _texts(self, tokens: torch.Tensor) -> list[str]:
        return self._processor.batch_decode(tokens, skip_special_tokens=True)


def _is_loop(text: str) -> bool:
    """Whether the ending, bar a last character that may be cut in two, has come twice before."""
    return text.count(text[-12:-1]) > 2


def distinct(beams: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    """The best spelling of each run of words: many beams differ only in capitals or stops."""
    found: dict[tuple[str, ...], tuple[str, float]] = {}
    for text, confidence in beams:
        found.setdefault(tuple(words(text)), (text.strip(), confidence))
    return list(found.values())
