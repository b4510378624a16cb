"""On its way out: see `mishear.storage.files`."""

from mishear.storage.files import AnyFiles as BeamFiles  # noqa: F401
from mishear.storage.files import absolute, read_file, refuse_overwrite, write_file  # noqa: F401
