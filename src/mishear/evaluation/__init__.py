"""Judge a model against held-out logs, as `mishear evaluate` does."""

from mishear.evaluation.assessment import evaluate
from mishear.evaluation.report import Report
from mishear.evaluation.trial import load_channels

__all__ = ["Report", "evaluate", "load_channels"]
