"""Fit the two networks. A turn's features come from a record that leaves out its own fold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit, softmax

from mishear.channels.batch import context_hashes
from mishear.channels.contextual import plausibility, what, where
from mishear.channels.contextual.effects import fit_effects
from mishear.channels.contextual.examples import Logged, Notes, take_notes
from mishear.channels.contextual.folds import Fold
from mishear.channels.contextual.lexicon import Guests, Lexicon
from mishear.channels.contextual.moves import INSIDE, KEEP, MOVES, is_possible, to_walk
from mishear.channels.contextual.network import Network, outputs, train
from mishear.channels.contextual.tables import MOST_PROPOSALS, knowledge
from mishear.compiled.lookup import find_many
from mishear.compiled.pinned import pin
from mishear.corpus.aligned import Aligned
from mishear.text.tokens import MAX_WORDS, Words

_MOST_ERRORS, _ROWS_PER_ERROR = 20_000, 16
_HANDICAP = 3.0


class Choices(NamedTuple):
    """As in `Notes`."""

    features: np.ndarray
    sizes: np.ndarray
    proposed: np.ndarray


class Examples(NamedTuple):
    steps: np.ndarray
    """The features of each move."""
    moves: np.ndarray
    turns: np.ndarray
    words_left: np.ndarray
    runs: np.ndarray
    choices: Choices


def collect_examples(
    batch: Aligned, lexicon: Lexicon, folds: Sequence[Fold], errors: int = _MOST_ERRORS
) -> Examples:
    """From each fold's turns, with the proposals for at most this many errors in all."""
    walk, said, errors = to_walk(batch), batch.said, errors // len(folds)
    links = np.searchsorted(walk.row, np.arange(batch.turns.num_rows + 1))
    logged = pin(Logged(walk, links, Words(*said[:3]), said.offsets, batch.heard.ids))
    steps, parts = np.zeros((len(walk.row), where.FEATURES), np.float32), []
    guests = _guests_in_errors(batch, lexicon)
    fits = np.maximum(said.sizes(), batch.heard.sizes()) <= MAX_WORDS  # Numbers grow when spoken.
    for turns, record in folds:
        notes = Notes(
            steps,
            np.empty((np.count_nonzero(walk.move > KEEP), plausibility.FEATURES), np.float32),
            np.empty((errors * _ROWS_PER_ERROR + MOST_PROPOSALS + 1, what.FEATURES), np.float32),
            np.zeros(errors + 1, np.int64),
            np.zeros(errors, bool),
            np.zeros(2, np.int64),
        )
        take_notes(pin(knowledge(lexicon, record, guests)), logged, turns[fits[turns]], pin(notes))
        runs, count = notes.counts
        bounds = notes.bounds[: count + 1]
        parts.append(
            (
                notes.runs[:runs],
                notes.choices[: bounds[-1]],
                np.diff(bounds),
                notes.proposed[:count],
            )
        )
    runs, *choices = map(np.concatenate, zip(*parts, strict=True))
    made = (walk.move != INSIDE) & fits[walk.row]
    words_left = (said.offsets[walk.row + 1] - walk.said_at)[made]
    return Examples(
        steps[made], walk.move[made], walk.row[made], words_left, runs, Choices(*choices)
    )


def _guests_in_errors(batch: Aligned, lexicon: Lexicon) -> Guests:
    wrong = ~batch.right()
    spellings: dict[int, str] = {}
    for side, sizes in ((batch.said, batch.links.said_size), (batch.heard, batch.links.heard_size)):
        new = np.repeat(wrong, sizes) & (find_many(lexicon.rows, side.ids) < 0)
        spellings |= zip(side.ids[new].tolist(), side.spellings(new).to_pylist(), strict=True)
    guests = Guests(lexicon, len(spellings) + 1)
    guests.add(list(spellings.values()), list(spellings))
    return guests


def add_effects(sample: Aligned, examples: Examples) -> pl.DataFrame:
    """Fit the effects of context, and write them into the examples' features."""
    expected = expit(outputs(where.prior(), examples.steps)[:, KEEP].astype(float))
    wrong, turns = examples.moves != KEEP, examples.turns
    expected *= (wrong.sum() + 1) / (expected.sum() + 1)
    surplus, variance = (
        np.bincount(turns, wrong - expected, sample.turns.num_rows),
        np.bincount(turns, expected * np.maximum(1 - expected, 0.05), sample.turns.num_rows),
    )
    table, setting, burst = fit_effects(context_hashes(sample.turns), surplus, variance)
    examples.steps[:, where.SETTING], examples.steps[:, where.BURST] = setting[turns], burst[turns]
    return table


def fit_where(examples: Examples, prior: Network, firmness: float) -> Network:
    """Its first output is the log-odds of any error, and the others choose which."""
    order = np.random.default_rng(0).permutation(len(examples.moves))
    moves, words_left = examples.moves[order], np.minimum(examples.words_left[order], 8)
    possible = [[move and is_possible(move, left) for move in range(MOVES)] for left in range(9)]
    barred = np.where(possible, 0, -np.inf).astype(np.float32)

    def slopes(batch: np.ndarray, scores: np.ndarray) -> np.ndarray:
        slope, wrong = np.zeros_like(scores), np.flatnonzero(moves[batch] != KEEP)
        slope[:, KEEP] = expit(scores[:, KEEP])
        slope[wrong] += softmax(scores[wrong] + barred[words_left[batch[wrong]]], axis=1)
        slope[wrong, KEEP] -= 1
        slope[wrong, moves[batch[wrong]]] -= 1
        return slope

    return train(prior, firmness, examples.steps[order], np.arange(len(order) + 1), slopes)


def fit_what(choices: Choices, prior: Network, firmness: float) -> Network:
    """Make what was heard likely among the proposals.

    The channel can write only a proposal. So where the truth was not one, it takes little of the
    probability, and the weights move on until the proposals drawn resemble it.
    """
    sizes, starts = choices.sizes, np.cumsum(choices.sizes) - choices.sizes
    order = np.random.default_rng(0).permutation(np.flatnonzero(sizes > 1))
    sizes = sizes[order]
    bounds = np.append(0, np.cumsum(sizes))
    rows = np.repeat(starts[order] - bounds[:-1], sizes) + np.arange(bounds[-1])
    handicap = np.where(choices.proposed[order], 0, _HANDICAP).astype(np.float32)

    def slopes(batch: np.ndarray, scores: np.ndarray) -> np.ndarray:
        firsts, counts, scores = bounds[batch] - bounds[batch[0]], sizes[batch], scores[:, 0]
        scores[firsts] -= handicap[batch]
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, firsts), counts))
        slope = odds / np.repeat(np.add.reduceat(odds, firsts), counts)
        slope[firsts] -= 1
        return slope[:, None]

    return train(prior, firmness, choices.features[rows], bounds, slopes)


def fit_plausibility(
    real: np.ndarray, simulated: np.ndarray, prior: Network, firmness: float
) -> Network:
    """Its output is the log of how much commoner a run is in the logs than in simulation."""
    order = np.random.default_rng(0).permutation(len(real) + len(simulated))
    is_real = (order < len(real))[:, None].astype(np.float32)
    odds = np.float32(np.log((len(real) + 1) / (len(simulated) + 1)))

    def slopes(batch: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return expit(scores + odds) - is_real[batch]

    runs = np.concatenate([real, simulated])[order]
    return train(prior, firmness, runs, np.arange(len(order) + 1), slopes)
