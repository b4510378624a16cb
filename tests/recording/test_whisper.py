"""Whisper's search, with a network that is made to write a given text."""

import numpy as np
import pytest

from mishear import MishearError

pytestmark = pytest.mark.speech

GEORGIAN = "გამარჯობა, მინდა ბილეთი თბილისიდან ბათუმამდე"


def dictate(text, seconds):
    pytest.importorskip("transformers")
    from mishear.recording.whisper import Whisper

    whisper = Whisper("openai/whisper-tiny", "ka", beams=2)
    tokenizer = whisper._processor.tokenizer
    tokens = iter(tokenizer.encode(text, add_special_tokens=False))

    def force(_layer, _inputs, logits):
        logits[..., next(tokens, tokenizer.eos_token_id)] = 1000

    whisper._model.proj_out.register_forward_hook(force)
    return whisper(np.zeros(16_000 * seconds, np.float32))[0][0]


def test_a_script_with_many_tokens_a_word_comes_out_whole():
    assert dictate(GEORGIAN, seconds=3) == GEORGIAN


def test_a_loop_is_stopped_at_what_anyone_could_say():
    assert 70 <= len(dictate("la " * 400, seconds=1)) < 80


def test_more_than_whisper_can_write_is_refused():
    letters = np.random.default_rng(0).choice(list(GEORGIAN), 400)
    with pytest.raises(MishearError, match="448 tokens"):
        dictate("".join(letters), seconds=29)
