import pytest

from mishear.errors import MishearError
from mishear.formats import Paired, ReadSettings, read_turns


@pytest.fixture
def pair(save):
    def pair(ref, hyp, **settings):
        table = read_turns(Paired(save("ref", ref), save("hyp", hyp)), ReadSettings(**settings))
        return [tuple(row.values()) for row in table.to_pylist()]

    return pair


def test_kaldi_files_are_joined_by_id(pair):
    rows = pair("\ufeffu1 a b\r\n\r\nu2 c (laughs)\r\n", "u2\nu1\ta\n")
    assert rows == [("u1", "a b", "a"), ("u2", "c (laughs)", "")]


def test_sclite_takes_the_nearest_alternative_and_ignores_the_case_of_ids(pair):
    ref = ";; comment\nI { AM / 'M } { @ / UH } HERE (S1-A)\n{ A B / { C / D } } E (S1-B)\n(S2)"
    rows = pair(ref, "d e (s1-b -1203)\nx (s2)\ni 'm here (s1-a)\n")
    assert rows == [("S1-A", "I 'M HERE", "i 'm here"), ("S1-B", "D E", "d e"), ("S2", "", "x")]


def test_many_alternatives_are_settled_quickly(pair):
    ((_, reference, hypothesis),) = pair("{ a / b } " * 60 + "(u1)", "b " * 60 + "(u1)")
    assert reference == hypothesis


def test_lines_of_digits_do_not_lose_their_first_to_a_guess(pair):
    ref, hyp = "1 2 3\n4 5 6\n", "1 2 3\n4 5 5\n"
    with pytest.raises(MishearError, match="--input-format kaldi or text"):
        pair(ref, hyp)
    assert pair(ref, hyp, format="text")[1] == ("ref:2", "4 5 6", "4 5 5")
    assert pair(ref, hyp, format="kaldi")[1] == ("4", "5 6", "5 5")


@pytest.mark.parametrize("firsts", [("b2", "c4"), ("b2", "b7"), ("3rd", "14:30"), ("12", "40")])
def test_a_first_word_with_a_digit_is_not_lost_to_a_guess(pair, firsts):
    ref, hyp = ("".join(f"{it} {word}\n" for it in firsts) for word in ("please", "peas"))
    with pytest.raises(MishearError, match=f"'{firsts[0]}', which may be an id or a word"):
        pair(ref, hyp)
    assert pair(ref, hyp, format="text")[0][1] == f"{firsts[0]} please"


@pytest.mark.parametrize(
    "ids",
    [
        ("1", "2"),
        ("utt-17", "utt-40"),
        ("a017", "b040"),
        ("s1_4", "s2_9"),
        ("4k0c0301", "4k1c0207"),
    ],
)
def test_what_nobody_says_is_an_id(pair, ids):
    lines = "".join(f"{it} yes\n" for it in ids)
    assert pair(lines, lines) == [(it, "yes", "yes") for it in ids]


def test_first_words_that_all_differ_are_not_lost_to_a_guess(pair):
    lines = "".join(f"{letter} please\n" for letter in "abcdefghijklmnopqrst")
    with pytest.raises(MishearError, match="no two lines begin alike"):
        pair(lines, lines)


def test_parallel_lines_keep_empty_hypotheses(pair):
    rows = pair("yes\nno (laughs)\nbye\n\n\n", "\nknow\n\n")
    assert rows == [("ref:1", "yes", ""), ("ref:2", "no (laughs)", "know"), ("ref:3", "bye", "")]


def test_the_layout_can_be_named(pair):
    assert pair("1 2", "1 too", format="text") == [("ref:1", "1 2", "1 too")]
    assert pair("a b\nc d", "c x\na y", format="kaldi") == [("a", "b", "y"), ("c", "d", "x")]


@pytest.mark.parametrize(
    ("ref", "hyp", "message"),
    [
        ("u1 a\nu2 b\nu3 c", "u1 a\nu4 d", r"2 ids are only in .*ref .* and 1 id is only in .*hyp"),
        ("u1 a\nu1 b", "u1 a", r"ref, line 2: the id 'u1' is used again"),
        ("a (u1)\nb (u2)", "a (u1)\nb", r"hyp, line 2: no \(id\)"),
        ("a\nb\nc\n", "a\nb\n", r"ref has 3 lines and .*hyp has 2"),
        ("a", "é".encode("cp1252"), r"hyp: line 1 is not UTF-8"),
        ("a", "a".encode("utf-16"), r"hyp: not UTF-8"),
        ("", "", "has no rows"),
    ],
)
def test_files_that_do_not_pair(pair, ref, hyp, message):
    with pytest.raises(MishearError, match=message):
        pair(ref, hyp)


def test_one_of_a_pair_can_be_read_alone(read):
    rows = read("text", "u1 a b\n", purpose="simulate", format="kaldi")
    assert rows == [{"id": "u1", "reference": "a b"}]


def test_other_braces_and_slashes_are_letters(pair):
    ref = "i { and/or / and } you {laugh} (u1)\n{ n^{o} / numero } {ltAlb nEm} (u2)"
    rows = pair(ref, "i and/or you (u1)\nn^{o} (u2)")
    assert [row[1] for row in rows] == ["i and/or you {laugh}", "n^{o} {ltAlb nEm}"]


@pytest.mark.parametrize(
    "hyp",
    [
        '{"id": "u2", "text": "d", "conf": 0.5}\n{"id": "u1", "text": "a b", "conf": 1}',
        "utt_id,text,pred_text,score\nu2,c,d,0.5\nu1,a,a b,1",
    ],
)
def test_tables_are_joined_by_id(pair, hyp):
    ref = '{"id": "u1", "speaker": "s", "text": "a"}\n{"id": "u2", "speaker": "t", "text": "c"}'
    assert pair(ref, hyp) == [("u1", "s", "a", "a b", 1), ("u2", "t", "c", "d", 0.5)]


def test_tables_without_ids_are_joined_by_their_audio(pair):
    rows = [f'{{"audio_filepath": "{word}.wav", "text": "{word}"}}\n' for word in "ab"]
    assert pair("".join(rows), "".join(rows[::-1])) == [("ref:1", "a", "a"), ("ref:2", "b", "b")]


def test_each_side_may_have_its_column_named(pair):
    ref, hyp = '{"id": "u1", "said": "a", "text": "x"}', '{"id": "u1", "got": "b", "text": "y"}'
    assert pair(ref, hyp, columns={"reference": "said", "hypothesis": "got"}) == [("u1", "a", "b")]
    with pytest.raises(MishearError, match="hyp: no column 'gto'"):
        pair(ref, hyp, columns={"hypothesis": "gto"})
