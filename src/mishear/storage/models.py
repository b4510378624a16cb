"""Read and write model folders on any file system."""

import os
import posixpath

from mishear.formats.files import is_remote
from mishear.model.folder import MANIFEST, Model, check_owned, check_replaceable
from mishear.ready_made import is_ready_made
from mishear.storage.files import AnyFiles, absolute, entries, read_file, remove_folder
from mishear.storage.scratch import COMMITTING, is_scratch, scratch_in


def locate_model(model: str | os.PathLike[str]) -> str:
    """What names the same model on any worker: a ready-made one's name, or an absolute path."""
    return os.fspath(model) if is_ready_made(model) else absolute(model)


def read_model(folder: str | os.PathLike[str]) -> Model:
    folder = os.fspath(folder)
    if not is_remote(folder):
        return Model.read(folder)
    names = _stored(folder)
    wanted = names if MANIFEST in names else []
    return Model.decode({name: read_file(posixpath.join(folder, name)) for name in wanted}, folder)


def check_model_folder(folder: str) -> None:
    """Refuse a folder that holds anything but an earlier model."""
    if not is_remote(folder):
        return check_replaceable(folder)
    names = _stored(folder)
    manifest = read_file(posixpath.join(folder, MANIFEST)) if MANIFEST in names else None
    check_owned(names, manifest, folder)


def write_model(model: Model, folder: str) -> None:
    """Object stores cannot swap folders, so the manifest goes first.

    If the rest then fails, its checksums expose the mix, and its list lets a retry replace it.
    """
    if not is_remote(folder):
        with COMMITTING:
            return model.write(folder)
    files, scratch, encoded = AnyFiles(), scratch_in(folder), model.encode()
    try:
        for name, content in encoded.items():
            with files.create(posixpath.join(scratch, name)) as file:
                file.write(content)
        with COMMITTING:
            for name in set(_stored(folder)) - set(encoded):
                files.delete(posixpath.join(folder, name))
            for name in sorted(encoded, key=lambda name: name != MANIFEST):
                files.rename(posixpath.join(scratch, name), posixpath.join(folder, name))
    finally:
        remove_folder(scratch)


def _stored(folder: str) -> list[str]:
    return [name for name in entries(folder) if not is_scratch(name)]
