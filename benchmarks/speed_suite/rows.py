"""One row of the table."""

from dataclasses import dataclass

HEADER = "| Interface | mishear | Peer | Ratio | Memory |\n" + "| --- " * 5 + "|"


@dataclass
class Row:
    name: str
    seconds: float
    items: int | None = None
    """Without a number of items, the row shows a time and not a rate."""
    peer: tuple[str, float] | None = None
    """Its name, and its items a second."""
    gigabytes: float | None = None

    @property
    def rate(self) -> float:
        return (self.items or 1) / self.seconds

    def markdown(self) -> str:
        ours = f"{self.seconds:.2f} s"
        if self.items:
            ours = _rate(self.rate) + (f" in {self.seconds:.1f} s" if self.gigabytes else "")
        peer, ratio = "", None
        if self.peer:
            peer, ratio = f"{self.peer[0]}, {_rate(self.peer[1])}", self.rate / self.peer[1]
        cells = [
            *(self.name, ours, peer),
            f"{ratio:.3g}×" if ratio else "",
            f"{self.gigabytes:.2f} GB" if self.gigabytes else "",
        ]
        return f"| {' | '.join(cells)} |"


def _rate(rate: float) -> str:
    return f"{float(f'{rate:.3g}'):,.0f}/s"
