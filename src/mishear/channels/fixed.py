"""The `fixed` channel: one error rate (Pietquin, section 3.1), and Schatzmann's random baseline."""

from functools import cached_property
from typing import Any

from mishear.channels.task import TaskChannel
from mishear.confidence.cells import BY_ACT
from mishear.corpus.evidence import Evidence


class FixedChannel(TaskChannel):
    """The `task` channel with only its default class."""

    confidence_levels = (BY_ACT,)

    @classmethod
    def lacks(cls, evidence: Evidence) -> str | None:
        return None

    @cached_property
    def classes(self) -> list[dict[str, Any]]:
        return super().classes[:1]
