"""One row of the table."""

from collections.abc import Mapping
from dataclasses import dataclass, field

HEADER = "| Interface | mishear | Ratio to peer | Input |\n" + "| --- " * 4 + "|"


@dataclass
class Cost:
    cpu: float
    """In seconds, as is `wall`."""
    wall: float | None = None
    gigabytes: float | None = None


@dataclass
class Row:
    name: str
    cost: Cost
    items: int | None = None
    peers: Mapping[str, float] = field(default_factory=dict)
    """Their items for each second of CPU."""
    note: str = ""

    def markdown(self) -> str:
        cost, rate = self.cost, (self.items or 1) / self.cost.cpu
        ours = [_rate(rate)] if self.items else []
        if cost.wall:
            ours += [f"{cost.wall:.2f} s ({cost.cpu:.2f} of CPU)", f"{cost.gigabytes:.2f} GB"]
        ratios = [f"{rate / its:.3g}× {peer} ({_rate(its)})" for peer, its in self.peers.items()]
        return f"| {self.name} | {', '.join(ours)} | {'; '.join(ratios)} | {self.note} |"


def _rate(rate: float) -> str:
    return f"{float(f'{rate:.3g}'):,.0f}/s"
