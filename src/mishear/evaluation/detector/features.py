"""What a detector is told of turns. Each feature is named in words that a reader can check."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

_QUANTILES = [0.02, *np.arange(1, 8) / 8, 0.98]


@dataclass(frozen=True)
class Statements:
    names: list[str]
    true_of: sparse.csc_array
    """A row for each turn, and a column for each name."""

    def __add__(self, other: "Statements") -> "Statements":
        both = sparse.hstack([self.true_of, other.true_of], format="csc")
        return Statements(self.names + other.names, both)


@dataclass(frozen=True)
class Features:
    statements: Statements
    measures: pl.DataFrame
    """A row for each turn, with null where a measure does not apply."""

    def __add__(self, other: "Features") -> "Features":
        return Features(self.statements + other.statements, self.measures.hstack(other.measures))

    def all_as_statements(self) -> Statements:
        """With whether each measure is beyond each of its quantiles."""
        found = {}
        for measure in self.measures.cast(pl.Float64):
            if measure.count():
                values, middle = measure.to_numpy(), measure.quantile(0.5, "lower")
                for edge in np.unique(np.nanquantile(values, _QUANTILES, method="lower")):
                    if edge < middle:
                        found[f"{measure.name} is at most {edge:.3g}"] = values <= edge
                    else:
                        found[f"{measure.name} is over {edge:.3g}"] = values > edge
        turns = self.statements.true_of.shape[0]
        beyond = np.array(list(found.values()), float).reshape(len(found), turns)
        return self.statements + Statements(list(found), sparse.csc_array(beyond.T))


def measured(measures: pl.DataFrame) -> Features:
    return Features(Statements([], sparse.csc_array((len(measures), 0))), measures)


def stated(pieces: pl.DataFrame, turns: int, *described: pl.Expr) -> Features:
    """Each expression says something of a piece of the turn in `row`, or is null."""
    said = pl.concat(pieces.select("row", name=statement) for statement in described)
    said = said.drop_nulls().unique().filter(pl.len().over("name") > 1).sort("row", "name")
    names = said["name"].unique().sort()
    places = said["row"], names.search_sorted(said["name"])
    rows, columns = (axis.to_numpy().astype(np.int32) for axis in places)
    true_of = sparse.csc_array((np.ones(len(rows)), (rows, columns)), (turns, len(names)))
    return Features(Statements(names.to_list(), true_of), pl.DataFrame(height=turns))
