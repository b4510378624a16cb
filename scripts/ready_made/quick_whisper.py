"""A recogniser for `mishear record`: whisper-base with two beams, which one core can afford."""

from mishear.recording.whisper import Whisper

hear = Whisper("openai/whisper-base", "en", beams=2)
