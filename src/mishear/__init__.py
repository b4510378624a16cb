"""Learn how a speech recogniser gets things wrong, then simulate its errors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mishear import forking  # noqa: F401  It must see every fork.
from mishear.errors import MishearError

if TYPE_CHECKING:
    from mishear.bots.check import check_bot
    from mishear.bots.report import BotReport
    from mishear.simulation.heard import Heard
    from mishear.simulation.simulator import Simulator, load

__all__ = ["BotReport", "Heard", "MishearError", "Simulator", "check_bot", "load"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `mishear --help` does not wait for NumPy and numba.
    if name not in __all__:
        raise AttributeError(f"module 'mishear' has no attribute {name!r}")
    module = "bots.check" if name in ("BotReport", "check_bot") else "simulation.simulator"
    return getattr(import_module(f"mishear.{module}"), name)
