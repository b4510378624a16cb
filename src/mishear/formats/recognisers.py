"""The JSON that recognisers write for one recording."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any, NamedTuple

from mishear.errors import MishearError


class Paths(NamedTuple):
    """Each path is keys with dots between. It goes through every item of a list on its way."""

    mark: str
    """What only this recogniser's files have. Spaces part several paths, of which one will do."""
    segments: str
    alternatives: str
    """In a segment, best first. With no path, the segment is its own one alternative."""
    text: str
    score: str
    """In an alternative. The scores of several words are averaged."""


RECOGNISERS = {
    "Whisper": Paths("segments", "segments", "", "text", "avg_logprob"),
    "faster-whisper": Paths("seek", "", "", "text", "avg_logprob"),
    "whisper.cpp": Paths(
        "systeminfo transcription.offsets", "transcription", "", "text", "tokens.p"
    ),
    "Deepgram": Paths(
        "results.channels", "results.channels", "alternatives", "transcript", "confidence"
    ),
    "AssemblyAI": Paths("acoustic_model webhook_auth", "", "", "text", "confidence"),
    "Google": Paths(
        "results.alternatives totalBilledTime",
        "results",
        "alternatives",
        "transcript",
        "confidence",
    ),
    "Google, an operation": Paths(
        "response.results", "response.results", "alternatives", "transcript", "confidence"
    ),
    "AWS, with alternatives": Paths(
        "results.segments", "results.segments", "alternatives", "transcript", "items.confidence"
    ),
    "AWS": Paths(
        "results.transcripts",
        "results",
        "",
        "transcripts.transcript",
        "items.alternatives.confidence",
    ),
    "Azure, batch": Paths(
        "recognizedPhrases", "recognizedPhrases", "nBest", "display", "confidence"
    ),
    "Azure, fast": Paths("combinedPhrases", "phrases", "", "text", "confidence"),
    "Azure, detailed": Paths("NBest.Display", "", "NBest", "Display", "Confidence"),
    "Azure, simple": Paths("RecognitionStatus", "", "", "DisplayText", "Confidence"),
    "Vosk, with alternatives": Paths("alternatives.text", "", "alternatives", "text", "confidence"),
    "Vosk": Paths("result.word", "", "", "text", "result.conf"),
}
TEXT_ALONE = Paths("text", "", "", "text", "confidence")
"""What several recognisers write when no details are asked for."""

# The path of some parts, each one's key for its audio channel, and the path of its words.
# Deepgram's parts have no such key, as each is a channel.
_AUDIO_CHANNELS = (
    ("results.channels", "", "alternatives.transcript"),  # Deepgram
    ("words", "channel", "text"),  # AssemblyAI
    ("results", "channelTag", "alternatives.transcript"),  # Google
    ("response.results", "channelTag", "alternatives.transcript"),
    ("results.channel_labels.channels", "channel_label", "items.alternatives.content"),  # AWS
    ("recognizedPhrases", "channel", "nBest.display"),  # Azure
    ("phrases", "channel", "text"),
)


def find_paths(values: list[Any]) -> Paths | None:
    """None for the rows of a table. Several values are one result only if each is a segment."""
    marked = (it for it in RECOGNISERS.values() if any(_has(values, at) for at in it.mark.split()))
    return next((paths for paths in marked if len(values) == 1 or not paths.segments), None)


def read_result(values: list[Any], paths: Paths) -> dict[str, Any]:
    """The whole recording's `words`, `confidence` and `nbest`.

    Its n-th alternative joins the n-th of each segment, or the segment's last.
    """
    _check_one_audio_channel(values)
    segments = [list(_walk(it, paths.alternatives)) for it in _walk(values, paths.segments)]
    segments = [alternatives for alternatives in segments if alternatives]
    nbest = []
    for rank in range(max(map(len, segments), default=1)):
        chosen = [alternatives[min(rank, len(alternatives) - 1)] for alternatives in segments]
        try:
            words = " ".join(_walk(chosen, paths.text)).split()
            scores = [float(score) for score in _walk(chosen, paths.score) if score is not None]
        except (TypeError, ValueError):
            raise MishearError("holds no finished transcript, with text and scores") from None
        nbest.append(
            {"hypothesis": " ".join(words), "confidence": fmean(scores) if scores else None}
        )
    best = {"words": nbest[0]["hypothesis"], "confidence": nbest[0]["confidence"]}
    return best | {"nbest": nbest if len(nbest) > 1 else None}


def _check_one_audio_channel(values: list[Any]) -> None:
    """Nothing in a result tells which channel the reference is of. A silent one does no harm."""
    for parts, key, text in _AUDIO_CHANNELS:
        spoken = [part for part in _walk(values, parts) if any(_walk(part, text))]
        channels = set(map(str, _walk(spoken, key))) if key else spoken
        if len(channels) > 1:
            raise MishearError(
                f"has speech on {len(channels)} audio channels, whose speakers' words would be "
                "mixed: transcribe each channel as a recording of its own"
            )


def _has(values: list[Any], path: str) -> bool:
    parents, _, key = path.rpartition(".")
    return any(isinstance(it, dict) and key in it for it in _walk(values, parents))


def _walk(value: Any, path: str) -> Iterator[Any]:
    key, _, rest = path.partition(".")
    if isinstance(value, list):
        for item in value:
            yield from _walk(item, path)
    elif not path:
        yield value
    # AWS lists punctuation among the words, with a score of 0.
    elif isinstance(value, dict) and key in value and value.get("type") != "punctuation":
        yield from _walk(value[key], rest)
