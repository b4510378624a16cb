"""Object stores, through Beam's FileSystems. A store that fails raises `ConnectionError`."""

import io
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, BinaryIO, cast

from apache_beam.io.filesystem import BeamIOError, CompressionTypes
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.options.value_provider import RuntimeValueProvider

from mishear.errors import MishearError, needs_extra

_STORES = {"s3": ("aws", "boto3"), "gs": ("gcp", "google.cloud.storage")}
"""For each scheme, the extra that it needs and a module of that extra."""

_AS_STORED = CompressionTypes.UNCOMPRESSED


class RemoteFiles:
    def open(self, path: str) -> BinaryIO:
        with _reaching(path):
            stream = FileSystems.open(path, compression_type=_AS_STORED)
        return cast(BinaryIO, io.BufferedReader(_Stream(stream, path)))

    def create(self, path: str) -> BinaryIO:
        with _reaching(path):
            stream = FileSystems.create(path, compression_type=_AS_STORED)
        return cast(BinaryIO, io.BufferedWriter(_Stream(stream, path)))

    def find(self, path: str) -> list[tuple[str, int]]:
        path = path.rstrip("/")  # Beam reads a last slash as "/*", which leaves out subfolders.
        named = _match(path) if path.count("/") > 2 else []  # A bucket is never a file.
        return named or _match(posixpath.join(path, "**"))

    def rename(self, source: str, target: str) -> None:
        with _reaching(target):
            FileSystems.rename([source], [target])

    def delete(self, path: str) -> None:
        with _reaching(path):
            FileSystems.delete([path])


class _Stream(io.RawIOBase):
    """Beam's streams fail with each store's own errors, which would be taken for bad input."""

    def __init__(self, stream: Any, path: str) -> None:
        self._stream, self._path, self._written = stream, path, 0

    def readable(self) -> bool:
        return self._stream.readable()

    seekable = readable

    def writable(self) -> bool:
        return self._stream.writable()

    def readinto(self, buffer: Any) -> int:
        with _reaching(self._path):
            return self._stream.readinto(buffer)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with _reaching(self._path):
            return self._stream.seek(offset, whence)

    def tell(self) -> int:
        return self._stream.tell() if self.readable() else self._written

    def write(self, data: Any) -> int:
        with _reaching(self._path):
            self._stream.write(bytes(data))
        self._written += len(data)
        return len(data)

    def close(self) -> None:
        if self.closed:
            return
        super().close()
        with _reaching(self._path):
            if self._path.startswith("s3:") and self.writable() and not self._written:
                self._stream.raw._uploader._write_to_s3(b"")  # S3 refuses an upload of no parts.
            self._stream.close()


def _match(pattern: str) -> list[tuple[str, int]]:
    with _reaching(pattern):
        (found,) = FileSystems.match([pattern])
    files = [(file.path, file.size_in_bytes) for file in found.metadata_list]
    return sorted(file for file in files if not file[0].endswith("/"))


@contextmanager
def _reaching(path: str) -> Iterator[None]:
    scheme = path.partition("://")[0]
    if scheme not in _STORES:
        raise MishearError(f"{path}: a path must be local, or begin with s3:// or gs://")
    extra, module = _STORES[scheme]
    with needs_extra(extra):
        import_module(module)
    if not (FileSystems._pipeline_options or RuntimeValueProvider.runtime_options):
        FileSystems.set_options(PipelineOptions([]))  # Outside a pipeline, the environment decides.
    try:
        yield
    except FileNotFoundError:
        raise
    except Exception as error:
        cause: Any = error
        while isinstance(cause, BeamIOError) and cause.exception_details:
            cause = next(iter(cause.exception_details.values()))
        failure = MishearError if isinstance(cause, ValueError) else ConnectionError
        raise failure(f"{path}: {cause}") from error
