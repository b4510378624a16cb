import pytest

from mishear.corpus import counts
from mishear.corpus.settings import LearnSettings
from mishear.formats import read_turns
from mishear.learning.fitting import learn
from mishear.model.folder import Model
from mishear.transforms import counting


def test_any_split_of_the_work_gives_the_model_learned_in_memory(
    mishear, here, logs, contents, small_pieces, monkeypatch
):
    monkeypatch.setattr(counts, "BYTES_BEFORE_MERGING", 2000)
    monkeypatch.setattr(counting, "ROWS_HELD", 300)
    printed = mishear("learn", logs, "-o", "m", "--channel=fragment", "--direct_num_workers=3")
    assert contents(here / "m") == learn([read_turns(logs)], LearnSettings("fragment")).encode()
    assert "400 turns" in printed.out


def test_paired_files_are_joined_by_id(mishear, here):
    (here / "ref").write_text("a one two\nb three four\n")
    (here / "hyp").write_text("b three for\na one two\n")
    mishear("learn", "--ref=ref", "--hyp=hyp", "--input-format=kaldi", "-o", "m", "--channel=fixed")
    assert Model.read("m").manifest["corpus"]["errors"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ('{"reference": "yes"}\n', "no hypothesis column"),
        ('{"reference": "yes", "hypothesis": "yes"}\n{"reference": \n', "bad.jsonl, line 2"),
        ('{"reference": "", "hypothesis": "uh"}\n', "no words to learn from"),
    ],
)
def test_a_bad_corpus_leaves_the_earlier_model(mishear, here, model, contents, text, cause):
    Model.read(model).write("m")
    (here / "bad.jsonl").write_text(text)
    before = contents(here)
    error = mishear("learn", "bad.jsonl", "-o", "m", expect=1)
    assert cause in error and "while running" not in error
    assert contents(here) == before


def test_a_folder_that_is_not_a_model_is_refused(mishear, here, logs, contents):
    (here / "work").mkdir()
    (here / "work/notes.txt").write_text("keep")
    assert "holds notes.txt" in mishear("learn", logs, "-o", "work", expect=1)
    assert contents(here / "work") == {"notes.txt": b"keep"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--lm", "absent.arpa"], "absent.arpa: no such file"),
        (["--ontology", "junk"], "junk"),
        (["--ref", "junk"], "--ref and --hyp go together"),
    ],
)
def test_a_bad_setting_is_one_line(mishear, here, logs, options, cause):
    (here / "junk").write_text("not what it should be")
    assert cause in mishear("learn", logs, "-o", "m", *options, expect=1)
