"""The command, with a hum for a voice and a user's recogniser that reports what reached it."""

import json
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from mishear.errors import MishearError
from mishear.recording import voices
from mishear.recording.recognisers import read_answer
from mishear.recording.settings import RecordSettings
from mishear.recording.takes import plan_take
from mishear.recording.voices import load_voice

OWN = ("--recogniser", "ears:hear")
LINES = [f"sentence number {number}" for number in range(30)]


@pytest.fixture(autouse=True)
def ears(monkeypatch):
    def hear(audio):
        if len(ears.heard) == ears.patience:
            raise ConnectionError("the server went away")
        ears.heard.append(f"{len(audio)} samples summing to {audio.sum()}")
        return [(ears.heard[-1], 0.75), ("something else", 0.25)]

    def hum(_, text):
        ears.said.append(text)
        return np.sin(np.arange(99 * len(text))), 8000

    ears = SimpleNamespace(hear=hear, said=[], heard=[], patience=None, plain=lambda _: "hello")
    monkeypatch.setitem(sys.modules, "ears", ears)
    monkeypatch.setattr(voices, "language_of", lambda voice: voice[:2])
    monkeypatch.setattr(voices, "speak", hum)
    return ears


def test_rows_keep_their_order_and_columns(record):
    rows = [{"reference": line, "mine": n, "hypothesis": "old"} for n, line in enumerate(LINES)]
    turns = record(map(json.dumps, rows), *OWN, "--snr", "7.5,inf", file="in.jsonl")
    assert [(turn["reference"], turn["mine"]) for turn in turns] == list(
        zip(LINES, range(30), strict=True)
    )
    assert {turn["condition"] for turn in turns} == {"7.5dB", "clean"}
    for turn in turns:
        assert "samples summing" in turn["hypothesis"]
        assert turn["nbest"][0] == {"hypothesis": turn["hypothesis"], "confidence": 0.75}


@pytest.mark.parametrize(
    ("voice", "text", "said"),
    [
        ("en", "Send $15 to Flat 2A.", "Send fifteen dollars to Flat two eigh."),
        ("en", "I am up at 7:15 am", "I am up at seven fifteen eigh em"),
        ("en", "A man called D I A Z", "A man called D I eigh Z"),
        ("es", "Son 15 a la vez", "Son quince a la vez"),
    ],
)
def test_a_voice_says_the_spoken_form_in_its_own_language(record, ears, voice, text, said):
    assert record([text], *OWN, "--voice", voice)[0]["reference"] == text
    assert ears.said == [said]


def test_entities_move_to_the_hypothesis_and_turns_are_marked_synthetic(record):
    rows = [{"reference": "well hello", "entities": [{"start": 5, "end": 10, "entity": "word"}]}]
    rows += [{"reference": "yes", "entities": []}] * 9
    turns = record(map(json.dumps, rows), "--recogniser", "ears:plain", file="in.jsonl")
    assert [(it["start"], it["end"], it["status"]) for it in turns[0]["entities"]] == [
        (0, 5, "kept")
    ]
    assert turns[0]["reference_entities"] == rows[0]["entities"]
    assert all(turn["synthetic"] is True for turn in turns)


def test_an_interrupted_run_neither_redoes_nor_loses_work(record, ears):
    whole = record(LINES, *OWN)
    ears.heard, ears.patience = [], 13
    assert "the server went away" in record(LINES, *OWN, expect=1)
    ears.patience = None
    assert record(LINES, *OWN, "--direct_num_workers", "1") == whole
    assert sorted(ears.heard) == sorted(turn["hypothesis"] for turn in whole)
    assert sorted(path.name for path in Path().iterdir()) == ["in.txt", "out.jsonl"]


def test_kept_takes_serve_only_the_same_audio_and_recogniser(record, ears):
    record(LINES[:3], *OWN, "--takes", "kept")
    next(Path("kept").iterdir()).write_text("")
    record(LINES[:4], *OWN, "--takes", "kept")
    assert len(ears.heard) == 3 + 2
    record(LINES[:4], *OWN, "--takes", "kept", "--wideband")
    assert len(ears.heard) == 3 + 2 + 4
    turns = record(LINES[:4], "--recogniser", "ears:plain", "--takes", "kept")
    assert {(turn["hypothesis"], turn.get("confidence")) for turn in turns} == {("hello", None)}


def test_takes_are_made_again_once_the_function_or_the_voice_changes(record, ears):
    for answer in ("old", "mended"):
        Path("mine.py").write_text(f"def hear(audio):\n    return {answer!r}\n")
        [turn] = record(["yes"], "--recogniser", "mine:hear", "--takes", "kept")
        del sys.modules["mine"]
        assert turn["hypothesis"] == answer
    Path("anna.onnx.json").touch()
    for weights in ("old", "old", "new"):
        Path("anna.onnx").write_text(weights)
        record(["yes"], *OWN, "--voice", "anna.onnx", "--takes", "kept")
    assert len(ears.heard) == 2


def test_tidying_up_spares_other_files(record):
    Path("out.jsonl.takes").mkdir()
    Path("out.jsonl.takes/notes.json").write_text("mine")
    record(LINES[:1], *OWN)
    assert [path.name for path in Path("out.jsonl.takes").iterdir()] == ["notes.json"]


def test_acts_are_put_into_words_and_samples_differ(record):
    turns = record(["inform(food=thai)", "just words"], *OWN, "--samples", "3")
    assert all("thai" in turn["reference"] and "(" not in turn["reference"] for turn in turns[:3])
    assert [turn["reference"] for turn in turns[3:]] == ["just words"] * 3
    assert len({turn["hypothesis"] for turn in turns}) == 6


def test_an_overlong_turn_stops_the_run_before_it_starts_or_is_set_aside(record, ears):
    lines = ["yes", "la " * 400]
    assert "1,000 characters" in record(lines, *OWN, expect=1)
    assert not ears.heard
    assert len(record(lines, *OWN, "--rejects", "bad.jsonl")) == 1
    assert "1,000 characters" in json.loads(Path("bad.jsonl").read_text())["cause"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--recogniser", "sphinx"], "pocketsphinx, whisper or module:function"),
        (["--recogniser", "nowhere:hear"], "nowhere"),
        (["--lm", "a", "--grammar", "b"], "only one of"),
        ([*OWN, "--lm", "a"], "pocketsphinx only"),
        (["--sentences", "missing.txt"], "missing.txt"),
        (["--snr", "nan"], "--snr"),
        (["--language", "de"], "only English"),
        ([*OWN, "--takes", "in.txt"], "in.txt"),
    ],
)
def test_bad_settings_are_explained(record, options, cause):
    assert cause in record(["yes"], *options, expect=1)


@pytest.mark.parametrize("answer", [None, [], ["yes"], ("yes", 0.5), [("yes", float("nan"))]])
def test_a_recognisers_odd_answer_is_refused(answer):
    with pytest.raises(MishearError, match="expected text or a list"):
        read_answer(answer)


def test_a_voice_in_a_folder_is_named_after_its_file(record):
    Path("medium").mkdir()
    Path("medium/anna.onnx").touch()
    Path("medium/anna.onnx.json").touch()
    assert record(["yes"], *OWN, "--voice", "medium")[0]["speaker"] == "anna"


def test_bad_voices_are_explained(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "bad.onnx").touch()
    for voice, cause in {"x": "neither", "empty": "0 .onnx", "bad.onnx": "not a Piper"}.items():
        with pytest.raises(MishearError, match=cause):
            load_voice(str(tmp_path / voice))


def test_dialogues_keep_one_voice_and_noise_level_drawn_evenly():
    settings, calls = RecordSettings(voices=("a", "a", "b"), snrs=(10, 20)), Counter()
    for number in range(3000):
        rows = ({"id": f"{number}/{n}", "dialogue": str(number), "reference": ""} for n in (0, 1))
        first, second = (plan_take(row, settings) for row in rows)
        assert (first.voice, first.snr) == (second.voice, second.snr) and first.seed != second.seed
        calls[first.voice, first.snr] += 1
    expected = {("a", 10): 1000, ("a", 20): 1000, ("b", 10): 500, ("b", 20): 500}
    assert calls == pytest.approx(expected, abs=80)
