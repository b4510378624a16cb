"""An object store that fails, played by a dict. tests/cluster has a real one that does not."""

import io
import os
import stat

import pytest
from apache_beam.io.filesystem import FileMetadata, MatchResult

from mishear.model.folder import Model
from mishear.storage import drafts, models, remote
from mishear.storage.files import local_copies


class StoreError(Exception):
    """As each store's client has its own."""


class Store:
    """The part of Beam's FileSystems that is used."""

    _pipeline_options = True

    def __init__(self):
        self.files, self.moves_left, self.reads_fail = {}, float("inf"), False

    def open(self, path, **_):
        def fail(*_):
            raise StoreError("connection reset")

        stream = type("Stream", (io.BytesIO,), {"readinto": fail} if self.reads_fail else {})
        return io.BufferedReader(stream(self.files[path]))

    def create(self, path, **_):
        def close(stream):
            self.files[path] = stream.getvalue()
            io.BytesIO.close(stream)

        return type("Stream", (io.BytesIO,), {"close": close})()

    def match(self, patterns):
        (pattern,) = patterns
        under = pattern.removesuffix("**") if pattern.endswith("**") else None
        found = [p for p in self.files if p == pattern or (under and p.startswith(under))]
        return [MatchResult(pattern, [FileMetadata(p, len(self.files[p])) for p in found])]

    def rename(self, sources, targets):
        self.moves_left -= 1
        if self.moves_left < 0:
            raise StoreError("service unavailable")
        self.files[targets[0]] = self.files.pop(sources[0])

    def delete(self, paths):
        self.files = {p: v for p, v in self.files.items() if not p.startswith(paths[0])}


@pytest.fixture
def store(monkeypatch):
    monkeypatch.setattr(remote, "_STORES", {"s3": ("aws", "json")})
    monkeypatch.setattr(remote, "FileSystems", Store())
    return remote.FileSystems


@pytest.mark.parametrize("name", ["in.jsonl", "in.csv", "in.parquet"])
def test_a_store_that_fails_during_a_read_is_worth_a_retry(mishear, model, store, name):
    store.files[f"s3://bucket/{name}"], store.reads_fail = b"never read" * 9, True
    said = mishear("simulate", model, f"s3://bucket/{name}", "-o", "out.csv", expect=3)
    assert "connection reset" in said


@pytest.mark.parametrize("moves", [0, 1, 2])
def test_a_model_that_was_half_moved_can_be_written_again(store, moves):
    model, folder = Model(files={"a.txt": b"a", "b.txt": b"b"}), "s3://bucket/model"
    store.moves_left = moves
    with pytest.raises(ConnectionError, match="unavailable"):
        models.write_model(model, folder)
    store.moves_left = float("inf")
    models.check_model_folder(folder)
    models.write_model(model, folder)
    assert {path.removeprefix(f"{folder}/"): v for path, v in store.files.items()} == model.encode()


@pytest.mark.parametrize("moves", range(6))
def test_a_replacement_that_fails_leaves_the_earlier_model_whole(store, moves):
    old, new = {"a.txt": b"old", "b.txt": b"old"}, {"a.txt": b"new", "c.txt": b"new"}
    folder = "s3://bucket/model"
    models.write_model(Model(files=old), folder)
    for store.moves_left in (moves, 1):
        with pytest.raises(ConnectionError, match="unavailable"):
            models.write_model(Model(files=new), folder)
        assert models.read_model(folder).files == old
        with local_copies(folder) as (copy,):
            assert Model.read(copy).files == old
    store.moves_left = float("inf")
    models.check_model_folder(folder)
    models.write_model(Model(files=new), folder)
    assert models.read_model(folder).files == new
    assert len(store.files) == 3


def test_hdfs_is_refused(mishear, model):
    assert "s3:// or gs://" in mishear("simulate", model, "hdfs://a/b", "-o", "out.csv", expect=1)


def test_a_private_output_stays_so_even_while_it_is_replaced(
    mishear, here, model, logs, monkeypatch
):
    def mode(path):
        return stat.S_IMODE(os.stat(path).st_mode)

    def join_parts(*arguments, join=drafts.join_parts):
        modes.extend(map(mode, here.glob(".mishear-*")))
        return join(*arguments)

    modes = []
    monkeypatch.setattr(drafts, "join_parts", join_parts)
    (here / "out.csv").touch(0o600)
    mishear("simulate", model, logs, "-o", "out.csv")
    assert (modes, mode("out.csv")) == ([0o700], 0o600)
