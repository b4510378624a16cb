"""Take the rare wording out of format 1's language model, and out of the papers' channels."""

import numpy as np
import polars as pl

from mishear.channels.fragment.counting import FRAGMENTS
from mishear.corpus.counts import ordered
from mishear.corpus.privacy import WITHHELD, Privacy
from mishear.language.arpa import read_arpa, write_arpa
from mishear.language.scoring import ARPA_FILE
from mishear.model.folder import Model
from mishear.text.tokens import normalise


def upgrade_language_model(stored: Model, model: Model, privacy: Privacy) -> Model:
    """The phonetic channel may hear any word that the language model holds."""
    withheld = stored.tables["vocabulary"]["word"].filter(_is_withheld(model))
    if ARPA_FILE not in stored.files or withheld.is_empty():
        return Model()
    named = (
        pl.col("ngram").str.split(" ").list.eval(pl.element().is_in([*map(normalise, withheld)]))
    )
    orders = [
        order.filter(~named.list.any()) for order in read_arpa(stored.files[ARPA_FILE].decode())
    ]
    return Model(files={ARPA_FILE: write_arpa(orders)})


def upgrade_fragments(stored: Model, model: Model, privacy: Privacy) -> Model:
    if "fragments" not in stored.tables:
        return Model()
    return Model(
        tables={"fragments": ordered(FRAGMENTS.masked(stored.tables["fragments"], privacy))}
    )


def upgrade_merges(stored: Model, model: Model, privacy: Privacy) -> Model:
    if "merges" not in stored.tables:
        return Model()
    merges = stored.tables["merges"]
    withheld = np.isin(merges["whole"].to_numpy(), _is_withheld(model).arg_true())
    return Model(tables={"merges": merges.filter(~withheld)})


def upgrade_tasks(stored: Model, model: Model, privacy: Privacy) -> Model:
    """A word of a task's pool comes out for any input."""
    if "tasks" not in stored.tables:
        return Model()
    rare = set(stored.tables["vocabulary"]["word"].filter(~model.tables["vocabulary"]["common"]))
    rows = stored.tables["tasks"].to_dicts()
    for row in rows:
        kept = [at for at, word in enumerate(row["words"]) if word not in rare]
        row.update({name: [row[name][at] for at in kept] for name in ("words", "weights")})
    return Model(tables={"tasks": pl.DataFrame(rows, stored.tables["tasks"].schema)})


def _is_withheld(model: Model) -> pl.Series:
    return model.tables["vocabulary"]["word"] == WITHHELD
