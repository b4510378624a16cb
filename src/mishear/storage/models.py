"""Read and write model folders on any file system."""

import os
import posixpath

from mishear.formats.files import is_remote
from mishear.model.folder import EARLIER, MANIFEST, Model, check_owned, check_replaceable
from mishear.ready_made import is_ready_made
from mishear.storage.files import AnyFiles, absolute, entries, read_file, remove_folder, write_file
from mishear.storage.scratch import COMMITTING, is_scratch, scratch_in


def locate_model(model: str | os.PathLike[str]) -> str:
    """What names the same model on any worker: a ready-made one's name, or an absolute path."""
    return os.fspath(model) if is_ready_made(model) else absolute(model)


def read_model(folder: str | os.PathLike[str]) -> Model:
    folder = os.fspath(folder)
    if not is_remote(folder):
        return Model.read(folder)
    return Model.decode(_read_files(posixpath.join(folder, EARLIER)) or _read_files(folder), folder)


def check_model_folder(folder: str) -> None:
    """Refuse a folder that holds anything but an earlier model."""
    if not is_remote(folder):
        return check_replaceable(folder)
    names = _stored(folder)
    manifest = read_file(posixpath.join(folder, MANIFEST)) if MANIFEST in names else None
    check_owned(names, manifest, folder)


def write_model(model: Model, folder: str) -> None:
    """Object stores cannot swap folders, so a copy of the earlier model stands in until the end.

    The new manifest goes first: if the rest then fails, its list lets a retry replace the mix.
    """
    if not is_remote(folder):
        with COMMITTING:
            return model.write(folder)
    files, scratch, encoded = AnyFiles(), scratch_in(folder), model.encode()
    earlier = posixpath.join(folder, EARLIER)
    try:
        for name, content in encoded.items():
            with files.create(posixpath.join(scratch, name)) as file:
                file.write(content)
        with COMMITTING:
            if MANIFEST not in entries(earlier):
                _copy_model(folder, earlier)
            for name in set(_stored(folder)) - set(encoded):
                files.delete(posixpath.join(folder, name))
            for name in sorted(encoded, key=lambda name: name != MANIFEST):
                files.rename(posixpath.join(scratch, name), posixpath.join(folder, name))
            if MANIFEST in entries(earlier):
                files.delete(posixpath.join(earlier, MANIFEST))
            remove_folder(earlier)
    finally:
        remove_folder(scratch)


def _copy_model(folder: str, copy: str) -> None:
    """The manifest goes last, so a copy that has one is whole."""
    remove_folder(copy)
    for name, content in sorted(_read_files(folder).items(), key=lambda it: it[0] == MANIFEST):
        write_file(posixpath.join(copy, name), content)


def _read_files(folder: str) -> dict[str, bytes]:
    """Nothing, unless there is a manifest."""
    names = _stored(folder)
    return {name: read_file(posixpath.join(folder, name)) for name in names if MANIFEST in names}


def _stored(folder: str) -> list[str]:
    return [name for name in entries(folder) if not is_scratch(name)]
