"""A network of one hidden layer, small enough to run at every word.

Some hidden units are linear, so a feature that is already a log-odds can pass straight through.
Its first feature is always 1, and it has an even number of them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mishear.compiled.jit import inline
from mishear.compiled.lanes import Lanes, item, lanes, multiply_add, total
from mishear.compiled.lookup import cache_lines

WIDTH = 16
NO_SUMS = np.zeros(WIDTH, np.float32)

Slopes = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From some examples' numbers and their outputs, the slope of their summed loss at each output."""

_STEP_SIZE = 0.01
_BATCHES, _MOST_PASSES, _FEWEST_STEPS, _AMPLE_ROWS = 100, 24, 300, 2_500_000
_SPREAD, _ROWS_FOR_SCALES = 1.5, 20_000
_LEAST_SCALE, _LEAST_SCALE_OF_LOGS = 0.6, 16
"""A feature that hardly varies in the logs must not get a weight that is wild on other text."""


class Network(NamedTuple):
    hidden: np.ndarray
    """A row of weights for each feature."""
    output: np.ndarray
    """A row of weights for each output."""
    floors: np.ndarray
    """The least value of each hidden unit."""
    scales: np.ndarray
    """The least by which each feature is divided for training, to make it about 1 in size."""


def untrained(features: int, logs: Any, outputs: int, linear: int) -> Network:
    """With no effect, and ready for prior beliefs to be written into its first, linear units.

    `logs` picks out the features that are logarithms, in steps.
    """
    hidden, output = (cache_lines(rows, np.float32, WIDTH) for rows in (features, outputs))
    floors, scales = np.zeros(WIDTH, np.float32), np.full(features, _LEAST_SCALE, np.float32)
    floors[:linear], scales[logs] = -np.inf, _LEAST_SCALE_OF_LOGS
    return Network(hidden, output, floors, scales)


@inline
def add_inputs(
    network: Network, first: int, stop: int, features: np.ndarray, at: int, sums: Lanes
) -> Lanes:
    """To the hidden units' sums, the features `first` to `stop`, whose values begin `at`."""
    others = lanes(NO_SUMS, 0, WIDTH)  # Two sums need not wait for each other.
    for pair in range((stop - first) // 2):
        row, value = WIDTH * (first + 2 * pair), at + 2 * pair
        sums = multiply_add(lanes(network.hidden, row, WIDTH), item(features, value), sums)
        weights = lanes(network.hidden, row + WIDTH, WIDTH)
        others = multiply_add(weights, item(features, value + 1), others)
    return sums + others


@inline
def sums_of(network: Network, features: np.ndarray, count: int) -> Lanes:
    return add_inputs(network, 0, count, features, 0, lanes(NO_SUMS, 0, WIDTH))


@inline
def output_of(network: Network, sums: Lanes, output: int) -> np.float32:
    units = max(sums, lanes(network.floors, 0, WIDTH))
    return total(units * lanes(network.output, WIDTH * output, WIDTH))


@inline
def rough_log(count: int) -> Any:
    """Of one more than a count, in eight steps to each doubling, read off a float's bits."""
    return (np.float32(count + 1).view(np.int32) >> 20) - 8 * 127


@inline
def exp(value: float) -> float:
    """To within 0.4%, by writing a float's bits: quick, and the same on every machine."""
    bits = max(-500.0, min(value * 1.442695, 500.0)) + 1023
    fraction = bits - np.int64(bits)
    return np.int64((bits - 0.34 * fraction * (1 - fraction)) * 2.0**52).view(np.float64)


def outputs(network: Network, features: np.ndarray) -> np.ndarray:
    return np.maximum(features @ network.hidden, network.floors) @ network.output.T


def train(
    prior: Network, firmness: float, features: np.ndarray, bounds: np.ndarray, slopes: Slopes
) -> Network:
    """The likeliest weights under a Gaussian prior, whose precision is `firmness`.

    Example `i` is the rows `bounds[i]` to `bounds[i + 1]`, and they come shuffled. Libraries' small
    networks have neither linear units nor a loss over a list of rows.
    """
    if len(bounds) < 2:
        return prior
    some = features[:_ROWS_FOR_SCALES]
    scales = np.maximum(_SPREAD * some.std(axis=0), prior.scales)
    standardise = np.diag(1 / scales)
    standardise[0] = -some.mean(axis=0) / scales
    standardise[0, 0] = 1  # The first feature, always 1, carries the means.
    centre = prior._replace(hidden=np.linalg.solve(standardise, prior.hidden))
    found = _descend(centre, firmness, features @ standardise, bounds, slopes)
    return found._replace(hidden=standardise @ found.hidden)


def _descend(
    prior: Network, firmness: float, features: np.ndarray, bounds: np.ndarray, slopes: Slopes
) -> Network:
    """By Adam."""
    examples, rng, centres = len(bounds) - 1, np.random.default_rng(0), prior[:2]
    batches = np.unique(np.linspace(0, examples, min(_BATCHES, examples // 32 + 1) + 1).astype(int))
    weights = [layer + rng.normal(0, 0.05, layer.shape).astype(np.float32) for layer in centres]
    means, squares = ([np.zeros_like(layer) for layer in centres] for _ in range(2))
    passes = min(_MOST_PASSES, _AMPLE_ROWS // len(features))
    steps = max(passes * (len(batches) - 1), _FEWEST_STEPS)
    for step in range(1, steps + 1):
        first, last = batches[step % (len(batches) - 1) :][:2]
        inputs = features[bounds[first] : bounds[last]]
        units = np.maximum(inputs @ weights[0], prior.floors)
        slope = slopes(np.arange(first, last), units @ weights[1].T) / np.float32(last - first)
        gradients = inputs.T @ ((slope @ weights[1]) * (units > prior.floors)), slope.T @ units
        size = _STEP_SIZE * min(1, 2 - 2 * step / steps) * (1 - 0.99**step) ** 0.5
        for layer, centre, gradient, mean, square in zip(
            weights, centres, gradients, means, squares, strict=True
        ):
            gradient += firmness / examples * (layer - centre)
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer -= size * mean / (np.sqrt(square) + 1e-8)
    return prior._replace(hidden=weights[0], output=weights[1])
