"""A network of one hidden layer, small enough to run at every word.

Some hidden units are linear, so a feature that is already a log-odds can pass straight through.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mishear.compiled.jit import inline
from mishear.compiled.vectors import WIDTH, floored_dot

LINEAR_UNITS = 8
FLOORS = np.where(np.arange(WIDTH) < LINEAR_UNITS, -np.inf, 0).astype(np.float32)

Slopes = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From some examples' numbers and their outputs, the slope of their summed loss at each output."""

_STEP_SIZE = 0.01
_BATCHES, _PASSES, _FEWEST_STEPS = 100, 12, 300


class Network(NamedTuple):
    hidden: np.ndarray
    """A row of weights for each feature."""
    output: np.ndarray
    """A row of weights for each output."""


def untrained(features: int, outputs: int) -> Network:
    """With no effect, and ready for prior beliefs to be written into its linear units."""
    return Network(np.zeros((features, WIDTH), np.float32), np.zeros((outputs, WIDTH), np.float32))


@inline
def output_of(network: Network, sums: np.ndarray, output: int) -> np.float32:
    """From the hidden units' input, which `add_rows` sums."""
    return floored_dot(network.output, output, sums, FLOORS)


@inline
def log2(value: float) -> np.float32:
    """To within 0.01, from the bits of a positive number: quick, and the same on every machine."""
    bits = np.int64(np.float32(value).view(np.int32))
    fraction = np.float32(bits & 0x7FFFFF) * np.float32(2.0**-23)
    curve = np.float32(0.346) * fraction * (np.float32(1) - fraction)
    return np.float32((bits >> 23) - 127) + fraction + curve


def outputs(network: Network, features: np.ndarray) -> np.ndarray:
    return np.maximum(features @ network.hidden, FLOORS) @ network.output.T


def train(
    prior: Network, firmness: float, features: np.ndarray, bounds: np.ndarray, slopes: Slopes
) -> Network:
    """The likeliest weights under a Gaussian prior, whose precision is `firmness`, by Adam.

    Example `i` is the rows `bounds[i]` to `bounds[i + 1]`, and they come shuffled. Libraries' small
    networks have neither linear units nor a loss over a list of rows.
    """
    examples, rng = len(bounds) - 1, np.random.default_rng(0)
    if not examples:
        return prior
    batches = np.unique(np.linspace(0, examples, min(_BATCHES, examples // 32 + 1) + 1).astype(int))
    weights = [layer + rng.normal(0, 0.05, layer.shape).astype(np.float32) for layer in prior]
    means, squares = ([np.zeros_like(layer) for layer in prior] for _ in range(2))
    steps = max(_PASSES * (len(batches) - 1), _FEWEST_STEPS)
    for step in range(1, steps + 1):
        first, last = batches[step % (len(batches) - 1) :][:2]
        inputs = features[bounds[first] : bounds[last]]
        units = np.maximum(inputs @ weights[0], FLOORS)
        slope = slopes(np.arange(first, last), units @ weights[1].T) / np.float32(last - first)
        gradients = inputs.T @ ((slope @ weights[1]) * (units > FLOORS)), slope.T @ units
        size = _STEP_SIZE * min(1, 2 - 2 * step / steps) * (1 - 0.99**step) ** 0.5
        for layer, centre, gradient, mean, square in zip(
            weights, prior, gradients, means, squares, strict=True
        ):
            gradient += firmness / examples * (layer - centre)
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer -= size * mean / (np.sqrt(square) + 1e-8)
    return Network(*weights)
