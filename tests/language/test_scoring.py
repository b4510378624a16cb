import gzip
from pathlib import Path

import kenlm
import pytest

from mishear.errors import MishearError
from mishear.language.learn import fit_language, parse_language
from mishear.language.ngrams import count_ngrams
from mishear.language.scoring import LanguageModel
from mishear.text.tokens import tokenise

# shouting.bin is this model, with tabs and without the first line, through kenlm's build_binary.
SHOUTING = b"""Made by some toolkit
\\data\\
ngram 1=5
ngram 2=2

\\1-grams:
-1 </s>
-99 <s> -0.5
-0.5 WHAT'S -0.25
-0.75 UP
-2 <unk>

\\2-grams:
-0.125 <s> WHAT'S
-0.25 WHAT'S UP

\\end\\
"""


def load(content, name="model.arpa"):
    return LanguageModel.of(parse_language(content, name).files)


def scores(model, sentences):
    tokens = tokenise(sentences)
    return model.score(tokens.ids, tokens.offsets).tolist()


def test_sentence_scores_are_kenlms(tmp_path):
    files = fit_language(count_ngrams(tokenise(["a cheap bar", "un café", "[door slam] a"]))).files
    (tmp_path / "model.arpa").write_bytes(files["language.arpa"])
    peer = kenlm.Model(str(tmp_path / "model.arpa"))
    ours = scores(LanguageModel.of(files), ["A cheap, CAFÉ!", "", "[door slam] a pub"])
    assert ours == [peer.score(text) for text in ("a cheap café", "", "[door_slam] a pub")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("model.lm", SHOUTING),
        ("model.lm.gz", gzip.compress(SHOUTING)),
        ("windows.arpa", b"\xef\xbb\xbf" + SHOUTING.split(b"\n", 1)[1].replace(b"\n", b"\r\n")),
        ("markers.arpa", SHOUTING.replace(b"s>", b"S>").replace(b"unk", b"UNK")),
        ("model.bin", Path(__file__).with_name("shouting.bin").read_bytes()),
    ],
    ids=["preamble", "gzip", "windows", "upper-case markers", "binary"],
)
def test_other_tools_files_load_quietly(name, content, capfd):
    model = load(content, name)
    assert scores(model, ["whats up", "up", "What’s new"]) == [
        -0.125 - 0.25 - 1,
        -0.5 - 0.75 - 1,
        -0.125 - 0.25 - 2 - 1,
    ]
    assert model.words == ["UP", "WHAT'S"]
    assert capfd.readouterr() == ("", "")


def test_word_and_pair_probabilities():
    model = load(SHOUTING)
    assert model.probabilities(["up", "whats up", "new"]) == pytest.approx(
        [10**-0.75, 10**-0.75, 10**-2]
    )
    assert model.probabilities(["up", "whats", "whats"], after=["whats", "whats", ""]) == (
        pytest.approx([10**-0.25, 10**-0.75, 10**-0.125])
    )


def test_a_bare_list_of_unigrams(capfd):
    model = load(b"\\data\\\nngram 1=2\n\\1-grams:\n-0.5 yes\n-1 no\n\\end\\\n")
    assert scores(model, ["yes", "no no", "maybe"]) == [-0.5, -2, -1]
    assert capfd.readouterr() == ("", "")


def test_the_likeliest_spelling_stands_for_a_word():
    model = load(b"\\data\\\nngram 1=3\n\\1-grams:\n-2 may\n-1 May\n-3 MAY\n\\end\\\n")
    assert scores(model, ["may"]) == [-1]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"just words\n", "no .data. line"),
        ("a.bin", b"\xff\xfe\x00", "neither an ARPA file in UTF-8"),
        ("a.lm", SHOUTING[:-20], "cut short"),
        ("a.lm", SHOUTING.replace(b"1=5", b"1=6"), "promises 6 1-grams, but holds 5"),
        ("a.lm", SHOUTING.replace(b"-0.75", b"high"), "line 10 is not an ARPA 1-gram"),
        ("a.lm", SHOUTING.replace(b"'S UP", b"'S ON"), "kenlm cannot load it: Word ON was not"),
        ("a.lm.gz", gzip.compress(SHOUTING)[:-30], "gzip file is damaged"),
        ("a.bin", b"mmap lm http://kheafield.com/code incomplete\n" * 9, "kenlm cannot load it"),
    ],
    ids=range(8),
)
def test_bad_files_name_their_cause(name, content, cause):
    with pytest.raises(MishearError, match=f"^{name}: .*{cause}"):
        parse_language(content, name)


def test_pocketsphinx_turtle_model(corpora):
    content = (corpora / "formats/arpa/turtle.lm").read_bytes()
    model = LanguageModel.of(parse_language(content, "turtle.lm").files)
    fluent, jumbled = scores(model, ["go forward ten meters", "meters ten forward go"])
    assert fluent > jumbled + 2
