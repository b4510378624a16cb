"""A model and its folder: a JSON manifest, Avro tables and plain files. Loading runs no code."""

import io
import json
import os
import re
import shutil
import stat
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import reduce
from operator import and_
from pathlib import Path
from typing import Any

import polars as pl

from mishear import ready_made
from mishear.errors import MishearError
from mishear.forking import fork_safe
from mishear.schemas import avro_schema, to_arrow_schema

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
PUBLIC = "PUBLIC"
"""A file of this name, put in a folder of format 1, declares that its logs were public."""
EARLIER = ".mishear-earlier"
"""A copy of a model that is being replaced in an object store. While whole, it is the model."""
_LITTER = re.compile(r"\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|\.directory")
_FORMAT = "mishear model"
_MARKER = b"mishear-avro-v1."  # Fixed, so that equal tables give equal files.


@dataclass
class Model:
    """Also a part of one: each learner returns its own, and `|` joins them."""

    manifest: dict[str, Any] = field(default_factory=dict)
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    """Each is stored as `name.avro`, under the schema of the same name."""
    files: Mapping[str, bytes] = field(default_factory=dict)

    def __or__(self, other: "Model") -> "Model":
        return Model(
            self.manifest | other.manifest,
            {**self.tables, **other.tables},
            {**self.files, **other.files},
        )

    def part(self, *patterns: str) -> "Model":
        """The manifest's entries, the tables and the files whose names match a pattern."""

        def chosen(named: Mapping[str, Any]) -> dict[str, Any]:
            return {n: named[n] for n in named if any(fnmatchcase(n, p) for p in patterns)}

        return Model(chosen(self.manifest), chosen(self.tables), chosen(self.files))

    def is_empty(self) -> bool:
        return not (self.manifest or self.tables or self.files)

    def encode(self) -> dict[str, bytes]:
        """The folder's files by name, the manifest last. Equal models give equal bytes."""
        files = {f"{name}.avro": _avro(name, table) for name, table in self.tables.items()}
        files.update(self.files)
        checksums = {name: zlib.crc32(files[name]) for name in sorted(files)}
        manifest = {
            "format": _FORMAT,
            "version": FORMAT_VERSION,
            **dict(sorted(self.manifest.items())),
            "files": checksums,
        }
        text = json.dumps(manifest | {"checksum": _checksum(manifest)}, indent=2)
        return files | {MANIFEST: f"{text}\n".encode()}

    @classmethod
    def decode(cls, files: Mapping[str, bytes], where: str) -> "Model":
        """From the files of the folder `where`, which errors name."""
        manifest = _manifest(files.get(MANIFEST), where)
        checksums = manifest.pop("files")
        if manifest["version"] == 1 and PUBLIC in files:
            manifest["public"] = True
        for name, checksum in checksums.items():
            if name not in files:
                raise MishearError(f"{where}: the model is damaged: {name} is missing")
            if zlib.crc32(files[name]) != checksum:
                raise MishearError(f"{where}: the model is damaged: {name} has changed")
        tables = {name[:-5]: files[name] for name in checksums if name.endswith(".avro")}
        others = {name: files[name] for name in checksums if not name.endswith(".avro")}
        return cls(manifest, _Tables(tables), others)

    @classmethod
    def read(cls, folder: str | os.PathLike[str]) -> "Model":
        """From a local folder, or the name of a ready-made model."""
        path = ready_made.FOLDER / folder if ready_made.is_ready_made(folder) else Path(folder)
        if not path.is_dir():
            names = ", ".join(ready_made.names())
            hint = f"mishear learn makes one{names and f'; ready-made: {names}'}"
            raise MishearError(f"{folder}: no such model folder ({hint})")
        path = path / EARLIER if (path / EARLIER / MANIFEST).is_file() else path
        found = path.iterdir() if (path / MANIFEST).is_file() else []
        return cls.decode({f.name: f.read_bytes() for f in found if f.is_file()}, str(folder))

    def write(self, folder: str | os.PathLike[str]) -> None:
        """The folder appears whole or not at all, and replaces only an earlier model."""
        check_replaceable(folder)
        target = Path(folder).resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=f".{target.name}.", dir=target.parent))
        new, old = staging / "new", staging / "old"
        try:
            new.mkdir()
            for name, content in self.encode().items():
                (new / name).write_bytes(content)
            if target.exists():
                _keep_permissions(target, new)
                target.rename(old)
            new.rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
            shutil.rmtree(staging)


def check_replaceable(folder: str | os.PathLike[str]) -> None:
    """Refuse a place that holds anything but an earlier model's own files."""
    path = Path(folder)
    if path.is_file():
        raise MishearError(f"{folder} is a file, and a model is a folder: choose another name")
    if path.exists():
        manifest = path / MANIFEST
        names = [entry.name for entry in path.iterdir()]
        check_owned(names, manifest.read_bytes() if manifest.is_file() else None, str(folder))


def check_owned(names: list[str], manifest: bytes | None, where: str) -> None:
    """Refuse a folder with these files unless its manifest lists all but a desktop's litter."""
    listed = _parse(manifest).get("files")
    owned = {MANIFEST, PUBLIC, *listed} if listed else set()
    strangers = sorted(name for name in set(names) - owned if not _LITTER.fullmatch(name))
    if strangers:
        raise MishearError(
            f"{where} holds {strangers[0]}, which is not part of a model: choose another folder"
        )


def _keep_permissions(old: Path, new: Path) -> None:
    """The new folder is open to nobody that the old one, or any of its files, was closed to."""
    modes = [file.stat().st_mode for file in old.iterdir() if not _LITTER.fullmatch(file.name)]
    for file in new.iterdir() if modes else ():
        file.chmod(stat.S_IMODE(reduce(and_, modes)))
    for path in (new, *new.iterdir()):
        with suppress(PermissionError):
            os.chown(path, -1, old.stat().st_gid)
    shutil.copymode(old, new)


class _Tables(Mapping[str, pl.DataFrame]):
    """Decodes a table when first asked for it, as a channel needs only its own."""

    def __init__(self, encoded: dict[str, bytes]) -> None:
        self._encoded = encoded
        self._decoded: dict[str, pl.DataFrame] = {}

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._decoded:
            self._decoded[name] = _table(self._encoded[name])
        return self._decoded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._encoded

    def __iter__(self) -> Iterator[str]:
        return iter(self._encoded)

    def __len__(self) -> int:
        return len(self._encoded)


@fork_safe
def _table(content: bytes) -> pl.DataFrame:
    # polars refuses a file with no rows, whose one marker is the one that ends its header.
    if content.index(_MARKER) + len(_MARKER) == len(content):
        import fastavro

        header = fastavro.reader(io.BytesIO(content)).writer_schema
        return pl.DataFrame(schema=pl.Schema(to_arrow_schema(header)))
    return pl.read_avro(io.BytesIO(content))


def _avro(name: str, table: pl.DataFrame) -> bytes:
    """polars writes rows twenty times as fast as fastavro, but its header documents no field."""
    import fastavro

    schema, header, written = avro_schema(name), io.BytesIO(), io.BytesIO()
    documented = schema | {
        "fields": [it | {"type": _optional(it["type"])} for it in schema["fields"]]
    }
    fastavro.writer(header, documented, [], codec="deflate", sync_marker=_MARKER)
    if table.is_empty():
        return header.getvalue()
    types = pl.Schema(to_arrow_schema(schema))
    table.select(types.names()).cast(types).rechunk().write_avro(written, "deflate")
    content = written.getvalue()
    _, *blocks = content.split(content[-len(_MARKER) :])
    return header.getvalue() + _MARKER.join(blocks)


def _optional(kind: Any) -> Any:
    """As polars writes every type."""
    match kind:
        case ["null", inner]:
            return _optional(inner)
        case {"type": "array", "items": items}:
            return ["null", kind | {"items": _optional(items)}]
    return ["null", kind]


def _checksum(manifest: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(manifest).encode())


def _parse(content: bytes | None) -> dict[str, Any]:
    """A manifest, or nothing if this is not one."""
    try:
        manifest = json.loads(content or b"")
    except ValueError:
        return {}
    match manifest:
        case {"format": str(name), "version": int(), "files": dict()} if name == _FORMAT:
            return manifest
    return {}


def _manifest(content: bytes | None, where: str) -> dict[str, Any]:
    if content is None:
        raise MishearError(f"{where} is not a model: it has no {MANIFEST}")
    manifest = _parse(content)
    if not manifest:
        raise MishearError(f"{where}: the model is damaged: {MANIFEST} cannot be read")
    if manifest["version"] > FORMAT_VERSION:
        raise MishearError(
            f"{where} has model format {manifest['version']}, and this release reads up to "
            f"{FORMAT_VERSION}: upgrade mishear"
        )
    if manifest.pop("checksum", None) != _checksum(manifest):
        raise MishearError(f"{where}: the model is damaged: {MANIFEST} has changed")
    return manifest
