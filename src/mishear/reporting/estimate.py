"""A measured value with its 95% interval."""

from dataclasses import dataclass

Z = 1.96


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def wilson(share: float, size: float) -> Estimate:
    """A share of `size` independent tries, with Wilson's interval."""
    centre = (share + Z**2 / (2 * size)) / (1 + Z**2 / size)
    reach = Z * (share * (1 - share) / size + Z**2 / (4 * size**2)) ** 0.5 / (1 + Z**2 / size)
    low, high = max(centre - reach, 0.0), min(centre + reach, 1.0)
    return Estimate(share, min(low, share), max(high, share))  # Rounding may not cross the share.
