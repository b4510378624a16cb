import json
import unicodedata

import pytest

from mishear.errors import MishearError

CLEAN = 'ref,hyp,confidence\ncafé,"a, b",0.5\nno,,-12.25\n'
EXPECTED = [
    {"id": "in:1", "reference": "café", "hypothesis": "a, b", "confidence": 0.5},
    {"id": "in:2", "reference": "no", "hypothesis": "", "confidence": -12.25},
]
SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "semicolons": "ref;hyp;confidence\ncafé;a, b;0,5\nno;;-12,250\n",
    "sep line": "sep=;\nref;hyp;confidence\ncafé;a, b;0,5\nno;;\u221212,25",
    "tabs": "REF\tHyp\tConfidence\ncafé\ta, b\t5e-1\nno\t\t-12.25\n",
    "blank rows": CLEAN.replace("\n", "\n\n , ,\n"),
    "title": "Transcript\nSpeaker,Ann\n,,\n" + CLEAN,
    "spaces": ' ref , hyp, confidence \n café , "a, b" , 0.5 \nno, ,-12.25 \n',
    "units": CLEAN.replace("confidence\n", "confidence\n,,(0-1)\n"),
    "colour codes": CLEAN.replace("café", "\x1b[32mcafé\x1b[0m").replace("hyp", "\x1b[1mhyp"),
    "empty column": CLEAN.replace("\n", ",\n"),
}


@pytest.mark.parametrize("way", SAVED)
def test_csv_gives_the_clean_result(read, way):
    assert read("in.csv", SAVED[way]) == EXPECTED


@pytest.mark.parametrize("name", ["in.csv", "in.jsonl", "in.json"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(read, name, encoding):
    lines = [json.dumps(row, ensure_ascii=False) for row in EXPECTED]
    text = {"in.csv": CLEAN, "in.jsonl": "\n".join(lines), "in.json": f"[{','.join(lines)}]"}[name]
    with pytest.raises(MishearError, match=r"not UTF-8.*--encoding"):
        read(name, text.encode(encoding))
    assert read(name, text.encode(encoding), encoding=encoding) == EXPECTED


WORDS = ["no", "null", "NA", "007", "2020-01-01", "1.50", "true"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.csv", "\n".join(["text", *WORDS])),
        ("in.txt", "\n".join(WORDS)),
        ("in.jsonl", "\n".join(json.dumps({"text": word}) for word in WORDS)),
        (
            "in.yml",
            "nlu:\n- intent: no\n  examples:\n" + "".join(f"  - text: {w}\n" for w in WORDS),
        ),
    ],
    ids=["csv", "text", "jsonl", "rasa"],
)
def test_text_stays_text(read, name, content):
    assert [row["reference"] for row in read(name, content, purpose="simulate")] == WORDS


def test_one_column_keeps_its_commas_and_known_words(read):
    rows = read("in.csv", "text\nyes, please\nreference\n", purpose="text")
    assert [row["reference"] for row in rows] == ["yes, please", "reference"]


def test_a_known_word_in_the_data_is_not_a_header(read):
    with pytest.raises(MishearError, match="among 'said', 'mode'"):
        read("in.csv", "said,mode\nhello,voice\nbye,text\nyes,voice\n", purpose="text")


def test_rows_that_are_not_turns_are_set_aside(sift):
    ids, rejects = sift("in.csv", "ref,hyp,score\nTotal,total,1\nref,hyp,score\nTotal,,1.5\n")
    assert ids == ["in:1"]
    assert ["header" in rejects[3], "totals" in rejects[4]] == [True, True]


def test_tabs_need_no_quoting(read):
    rows = read("in.txt", 'ref\thyp\n"hi" he said\t"hi he said\n')
    assert (rows[0]["reference"], rows[0]["hypothesis"]) == ('"hi" he said', '"hi he said')


def test_plain_text_holds_utterances_and_acts(read):
    content = "hello (laughs)\ninform(food=thai)\nPlayMusic\n"
    rows = read("in.txt", content, purpose="simulate")
    assert [row["reference"] for row in rows] == ["hello (laughs)", None, "PlayMusic"]
    assert [row["act"] for row in rows] == [None, "inform(food=thai)", None]
    assert read("in.txt", "PlayMusic", purpose="simulate", source="act")[0]["act"] == "PlayMusic"


def test_a_line_that_opens_like_an_act(sift):
    ids, rejects = sift("in.txt", "friend(s) only\ninform(food=thai\n", purpose="simulate")
    assert ids == ["in:1"]
    assert "malformed act" in rejects[2]


def test_python_nan_is_no_score(read):
    assert read("in.jsonl", '{"ref": "a", "hyp": "b", "conf": NaN}')[0]["confidence"] is None
