import json
import shutil
from pathlib import Path

import fastavro
import polars as pl
import pytest

import mishear
from mishear.errors import MishearError
from mishear.model.folder import Model
from mishear.schemas import avro_schema
from mishear.text.align import word_errors
from mishear.tourist import CORPUS


@pytest.fixture
def folder(tmp_path, tourist_model):
    tourist_model.write(tmp_path / "model")
    return tmp_path / "model"


def test_a_stored_model_hears_as_the_learned_one_does(folder, tourist_model, tourist):
    for channel in tourist_model.manifest["channels"]:
        stored, fresh = (mishear.load(model, channel=channel) for model in (folder, tourist_model))
        assert stored.hear_many(tourist[1][:100]).equals(fresh.hear_many(tourist[1][:100]))


def test_any_avro_reader_opens_the_tables(folder, tourist_model):
    for name, table in tourist_model.tables.items():
        with open(folder / f"{name}.avro", "rb") as stream:
            assert sum(1 for _ in fastavro.reader(stream, avro_schema(name))) == table.height


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("confusions.avro", b"Obj", "confusions.avro has changed"),
        ("confusions.avro", None, "confusions.avro is missing"),
        ("manifest.json", b"{", "manifest.json cannot be read"),
        ("manifest.json", None, "is not a model"),
    ],
)
def test_damage_is_named(folder, name, content, message):
    (folder / name).write_bytes(content) if content else (folder / name).unlink()
    with pytest.raises(MishearError, match=message):
        mishear.load(folder)


@pytest.mark.parametrize(
    ("change", "message"), [({"version": 3}, "upgrade mishear"), ({"style": 1}, "has changed")]
)
def test_a_newer_or_edited_manifest_is_refused(folder, change, message):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(MishearError, match=message):
        mishear.load(folder)


def test_only_a_model_is_replaced(folder):
    Model({"note": "new"}, files={"a": b""}).write(folder)
    assert sorted(path.name for path in folder.iterdir()) == ["a", "manifest.json"]
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(MishearError, match=r"notes\.txt"):
        Model().write(folder)
    assert Model.read(folder).manifest["note"] == "new"


def test_a_failed_write_leaves_the_earlier_model(folder):
    with pytest.raises(TypeError):
        Model({"not JSON": object()}).write(folder)
    assert [path.name for path in folder.parent.iterdir()] == ["model"]
    assert mishear.load(folder).hear("yes").reference == "yes"


@pytest.mark.parametrize(
    ("channel", "wer"),
    [("contextual", 0.176), ("fragment", 0.213), ("phonetic", 0.114), ("fixed", 0.184)],
)
def test_a_model_of_format_1_still_works(tmp_path, channel, wer):
    """It was learned from the built-in corpus's first 150 turns, and then gave these rates."""
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    sim, turns = mishear.load(tmp_path, channel=channel), pl.read_parquet(CORPUS).head(150)
    heard = sim.hear_many(turns, samples=20)
    errors, words = word_errors(heard["reference"], heard["hypothesis"])
    assert errors.sum() / words.sum() == pytest.approx(wer, rel=0.15)
    assert mishear.load(tmp_path, wer=0).hear_act("affirm()").heard_act == "affirm()"


def test_a_desktops_litter_does_not_block_learning_again(folder):
    for name in (".DS_Store", "._manifest.json", "Thumbs.db"):
        (folder / name).write_bytes(b"\0")
    Model({"note": "new"}, files={"a": b""}).write(folder)
    assert Model.read(folder).manifest["note"] == "new"


def test_replacing_a_model_keeps_its_permissions(folder):
    for path in (folder, *folder.iterdir()):
        path.chmod(0o750 if path.is_dir() else 0o600)
    Model(files={"a": b""}).write(folder)
    assert [path.stat().st_mode & 0o777 for path in (folder, folder / "a")] == [0o750, 0o600]
