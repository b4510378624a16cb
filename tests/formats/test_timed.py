import pytest

from mishear.errors import MishearError
from mishear.formats import Paired, read_turns

SRT = """1
00:00:01,000 --> 00:00:02,000
<i>turn on</i> the
light

2
00:00:05,000 --> 00:00:06,000
{\\an8}42

3
00:01:00,000 --> 00:01:02,000
fish & chips
"""
VTT = """WEBVTT

NOTE made by a recogniser

00:01.100 --> 00:01.600 align:start
<v Caller>turn on

second
00:01.600 --> 00:02.200
the <00:01.900><c>lights</c>

01:00.000 --> 01:02.000
fish &amp; ships
"""
STM = """;; a comment
call A ann 0.0 2.0 <o,f0,female> { thai / tie } food
call B bob 0.5 1.5 <unk> yes
call A ann 2.0 4.0 IGNORE_TIME_SEGMENT_IN_SCORING
call A ann 4.0 6.0 <o,f0,female> bye
"""
CTM = """call A 0.1 0.4 tie 0.5
call B 0.6 0.3 yes 1.0
call A 1.7 0.5 food 1.0
call A 2.5 0.5 music 0.1
call A 5.0 0.5 buy 0.25
"""


@pytest.fixture
def pair(save):
    def pair(ref, hyp, *columns):
        table = read_turns(Paired(save("said", ref), save("heard", hyp)))
        return [
            tuple(it.values())
            for it in table.select(["reference", "hypothesis", *columns]).to_pylist()
        ]

    return pair


def test_subtitles_are_paired_by_time(pair):
    assert pair(SRT, VTT, "id") == [
        ("turn on the light", "turn on the lights", "said/0"),
        ("42", "", "said/1"),
        ("fish & chips", "fish & ships", "said/2"),
    ]


def test_a_cue_across_two_references_joins_them(pair):
    assert pair(VTT, SRT, "speaker")[0] == ("turn on the lights", "turn on the light 42", "Caller")


def test_words_go_to_the_segment_of_their_channel_that_holds_their_middle(pair):
    assert pair(STM, CTM, "speaker", "confidence") == [
        ("tie food", "tie food", "ann", 0.75),
        ("<unk> yes", "yes", "bob", 1.0),
        ("bye", "buy", "ann", 0.25),
    ]


def test_words_as_references_are_parted_by_pauses(pair):
    words = "a 1 0.0 0.3 thai\na 1 0.3 0.3 food\na 1 2.0 0.3 bye\n"
    assert pair(words, words.replace("thai", "tie")) == [("thai food", "tie food"), ("bye", "bye")]


def test_folders_are_joined_by_name(save, tmp_path):
    for name, word in (("a", "light"), ("b", "lamp")):
        save(f"said/{name}.srt", SRT.replace("light", word))
        save(f"heard/{name}.wav.vtt", VTT.replace("light", word))
    rows = read_turns(Paired(tmp_path / "said", tmp_path / "heard")).to_pylist()
    assert [row["dialogue"] for row in rows] == [*"aaabbb"]
    assert (rows[3]["reference"], rows[3]["hypothesis"]) == (
        "turn on the lamp",
        "turn on the lamps",
    )


def test_a_transcript_with_no_times_is_paired_whole(pair):
    assert pair("turn on the light\nfish\n", VTT) == [
        ("turn on the light fish", "turn on the lights fish & ships")
    ]


def test_subtitles_alone_are_utterances(read):
    rows = read("in.srt", SRT, purpose="simulate")
    assert [row["reference"] for row in rows] == ["turn on the light", "42", "fish & chips"]


@pytest.mark.parametrize(
    ("ref", "hyp", "message"),
    [
        (SRT, SRT.replace("00:00:05,000 -->", "5 ->"), "heard: line 6 does not start one subtitle"),
        (SRT, SRT.replace("00:0", "01:0"), "at times that have no reference"),
        (STM, CTM + "other A 1.0 0.1 hi\n", "'other a' has hypotheses but no reference"),
        (STM, CTM * 5 + "call A * * <ALT>\n", "heard: line 26 is not a line of ctm"),
    ],
)
def test_files_that_do_not_pair(pair, ref, hyp, message):
    with pytest.raises(MishearError, match=message):
        pair(ref, hyp)
