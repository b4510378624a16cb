"""Fit how often an n-best list holds the truth, by simulating lists beside the logged ones."""

from itertools import product

import numpy as np
import polars as pl

from mishear.channels.base import DrawingChannel
from mishear.channels.batch import to_references
from mishear.channels.driver import Lattice
from mishear.channels.registry import channel_class
from mishear.compiled.strings import to_arrow
from mishear.corpus.evidence import Evidence
from mishear.model.folder import Model
from mishear.text.align import word_errors

_TURNS = 6000
_LONGEST_LIST = 10
_FEWEST_MISHEARD = 30


def fit_lattice(evidence: Evidence) -> Model:
    """Nothing, unless the logs hold lists."""
    turns = pl.DataFrame(evidence.sample.turns)
    if not isinstance(turns.schema.get("nbest"), pl.List):
        return Model()
    turns = turns.filter(pl.col("nbest").list.len() > 0)
    lists = turns["nbest"].list.head(_LONGEST_LIST)
    sizes = lists.list.len().to_numpy().astype(np.int64)
    real = _reach(turns["reference"], lists.explode().struct["hypothesis"], sizes)
    channel = channel_class(evidence.model.manifest["channels"][0])(evidence.model)
    if real is None or sizes.max() < 2 or not isinstance(channel, DrawingChannel):
        return Model()

    turns = turns.head(_TURNS).with_row_index("id")
    batch = to_references(turns.to_arrow(), seed=0)
    corners = np.array(list(product((0.0, 0.35), (0.0, 0.4))))
    reached = []
    for corner in corners:
        channel.lattice = Lattice(*map(float, corner))
        heard = channel.hear(batch, round(sizes[sizes > 1].mean()))
        texts = to_arrow(heard.texts, heard.offsets[-1])
        reached.append(_reach(turns["reference"], texts, np.diff(heard.offsets)))
    if any(reach is None for reach in reached):
        return Model()

    # Both measures are close to bilinear in the two chances.
    grid = np.array(list(product(np.linspace(0, 1, 101), repeat=2)))
    predicted = _bilinear(grid) @ np.linalg.solve(_bilinear(corners), np.array(reached))
    best = grid[(((predicted - real) / (real + 0.01)) ** 2).sum(axis=1).argmin()]
    return Model({"lattice": Lattice(*best.round(2).tolist())._asdict()})


def _bilinear(points: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(points)), points, points.prod(axis=1)])


def _reach(references: pl.Series, entries: object, sizes: np.ndarray) -> np.ndarray | None:
    """The share of misheard turns whose list holds the truth, and of errors that it leaves."""
    errors, _ = word_errors(references.gather(np.repeat(np.arange(len(sizes)), sizes)), entries)
    firsts = np.cumsum(sizes) - sizes
    top = errors[firsts]
    if np.count_nonzero(top) < _FEWEST_MISHEARD:
        return None
    best = np.minimum.reduceat(errors, firsts)
    return np.array([(best[top > 0] == 0).mean(), best.sum() / top.sum()])
