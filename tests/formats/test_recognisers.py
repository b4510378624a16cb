"""Each result is cut down from the layout that its recogniser documents."""

import json

import pytest

from mishear.errors import MishearError
from mishear.formats import Paired, read_turns


def listed(text, score):
    return [{text: "tie food", score: 0.5}, {text: "thai food", score: 0.25}]


SEGMENTS = [
    {"id": 0, "seek": 0, "text": " tie", "avg_logprob": -0.25},
    {"id": 1, "seek": 0, "text": " food", "avg_logprob": -0.75},
]
GOOGLE = {
    "results": [
        {"alternatives": [{"transcript": "tie", "confidence": 0.25}, {"transcript": "thai"}]},
        {"alternatives": [{"transcript": " food", "confidence": 0.75}]},
    ]
}
AWS = {
    "transcripts": [{"transcript": "tie food"}],
    "items": [
        {"type": "pronunciation", "alternatives": [{"confidence": "0.25", "content": "tie"}]},
        {"type": "pronunciation", "alternatives": [{"confidence": "0.75", "content": "food"}]},
        {"type": "punctuation", "alternatives": [{"confidence": "0.0", "content": "."}]},
    ],
}
AWS_LIST = [
    {"transcript": it, "items": [{"confidence": "0.5"}]} for it in ("tie food", "thai food")
]
# The result, its score, and whether it has an alternative.
RESULTS = {
    "whisper": ({"text": " tie food", "segments": SEGMENTS, "language": "en"}, -0.5, False),
    "text alone": ({"text": "tie food"}, None, False),
    "faster-whisper": (SEGMENTS, -0.5, False),
    "whisper.cpp": (
        {"transcription": [{"offsets": {"from": 0}, "text": " tie food", "tokens": [{"p": 0.5}]}]},
        0.5,
        False,
    ),
    "deepgram": (
        {"results": {"channels": [{"alternatives": listed("transcript", "confidence")}]}},
        0.5,
        True,
    ),
    "assemblyai": (
        {"id": "x", "acoustic_model": "default", "text": "tie food", "confidence": 0.5},
        0.5,
        False,
    ),
    "google": (GOOGLE, 0.5, True),
    "google operation": ({"done": True, "response": GOOGLE}, 0.5, True),
    "aws": ({"results": AWS}, 0.5, False),
    "aws list": ({"results": AWS | {"segments": [{"alternatives": AWS_LIST}]}}, 0.5, True),
    "azure batch": ({"recognizedPhrases": [{"nBest": listed("display", "confidence")}]}, 0.5, True),
    "azure fast": (
        {"combinedPhrases": [], "phrases": listed("text", "confidence")[:1]},
        0.5,
        False,
    ),
    "azure detailed": (
        {"RecognitionStatus": "Success", "NBest": listed("Display", "Confidence")},
        0.5,
        True,
    ),
    "azure simple": ({"RecognitionStatus": "Success", "DisplayText": "tie food"}, None, False),
    "vosk": (
        [{"text": ""}, {"result": [{"conf": 0.5, "word": "tie"}], "text": "tie food"}],
        0.5,
        False,
    ),
    "vosk list": ({"alternatives": listed("text", "confidence")}, 0.5, True),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_gives_its_text_score_and_list(save, name):
    result, score, has_list = RESULTS[name]
    paths = save("said.txt", "thai\nfood\n"), save("heard.json", json.dumps(result, indent=1))
    (row,) = read_turns(Paired(*paths)).to_pylist()
    assert (row["reference"], row["hypothesis"]) == ("thai food", "tie food")
    assert row.get("confidence") == score
    listed = [entry["hypothesis"] for entry in row.get("nbest", ())]
    assert listed == ["tie food", "thai food"] * has_list


REFERENCES = {
    "kaldi": {"said/text.txt": "call_2 thai food\ncall_10 yes\n"},
    "table": {"said/all.csv": "id,text\ncall_2.wav,thai food\ncall_10.wav,yes\n"},
    "manifest": {"said/all.csv": "audio_filepath,text\nx/call_2.wav,thai food\nx/call_10.wav,yes"},
    "a file each": {"said/call_2.txt": "thai food", "said/call_10.txt": "yes"},
}


@pytest.mark.parametrize("way", REFERENCES)
def test_recordings_are_joined_by_name(save, tmp_path, way):
    for name, content in REFERENCES[way].items():
        save(name, content)
    save("heard/call_2.wav.json", json.dumps(GOOGLE))
    save("heard/call_10.json", '{"totalBilledTime": "1s"}')
    rows = read_turns(Paired(tmp_path / "said", tmp_path / "heard")).to_pylist()
    pairs = [(row["reference"], row["hypothesis"]) for row in rows]
    assert pairs == [("thai food", "tie food"), ("yes", "")]


def test_a_failed_job_is_not_silence(save):
    result = json.dumps({"acoustic_model": "default", "status": "error", "text": None})
    with pytest.raises(MishearError, match=r"heard.json: holds no finished transcript"):
        read_turns(Paired(save("said.txt", "yes"), save("heard.json", result)))


def stereo(name, texts):
    """A result with a part for each text, each on an audio channel of its own."""

    def parts(key, content):
        return [{key: number, **content(text)} for number, text in enumerate(texts, 1)]

    def alternatives(text):
        return {"alternatives": [{"transcript": text}]}

    google = {"results": parts("channelTag", alternatives)}
    plain, joined = parts("channel", lambda it: {"text": it}), " ".join(texts)
    aws = parts("channel_label", lambda it: {"items": [{"alternatives": [{"content": it}]}]})
    return {
        "deepgram": {"results": {"channels": list(map(alternatives, texts))}},
        "assemblyai": {"acoustic_model": "default", "text": joined, "words": plain},
        "google": google,
        "google operation": {"response": google},
        "aws": {
            "results": {
                "transcripts": [{"transcript": joined}],
                "channel_labels": {"channels": aws},
            }
        },
        "azure batch": {
            "recognizedPhrases": parts("channel", lambda it: {"nBest": [{"display": it}]})
        },
        "azure fast": {"combinedPhrases": [], "phrases": plain},
    }[name]


@pytest.mark.parametrize(
    "name",
    ["deepgram", "assemblyai", "google", "google operation", "aws", "azure batch", "azure fast"],
)
def test_the_words_of_two_audio_channels_are_not_mixed(save, name):
    def heard(*texts):
        result = save("heard.json", json.dumps(stereo(name, texts)))
        return read_turns(Paired(save("said.txt", "yes"), result))["hypothesis"].to_pylist()

    assert heard("", "yes") == ["yes"]
    with pytest.raises(MishearError, match=r"heard.json: has speech on 2 audio channels"):
        heard("welcome", "yes")
