"""Learn how a speech recogniser gets things wrong, then simulate its errors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mishear import forking  # noqa: F401  It must see every fork.
from mishear.errors import MishearError

if TYPE_CHECKING:
    from mishear.simulation.heard import Heard
    from mishear.simulation.simulator import Simulator, load

__all__ = ["Heard", "MishearError", "Simulator", "load"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `mishear --help` does not wait for NumPy and numba.
    if name not in __all__:
        raise AttributeError(f"module 'mishear' has no attribute {name!r}")
    return getattr(import_module("mishear.simulation.simulator"), name)
