"""On its way out: see `mishear.storage.models`."""

from mishear.storage.models import check_model_folder, read_model, write_model  # noqa: F401
from mishear.transforms.shared import shared_simulator  # noqa: F401
