"""Take the rare wording out of format 1's utterance model and decoders."""

from collections import Counter

import numpy as np
import polars as pl

from mishear.corpus.privacy import Privacy
from mishear.model.folder import Model
from mishear.semantics.withholding import PHRASE_TABLES, common_phrases, value_of, values_in


def upgrade_phrases(stored: Model, model: Model, privacy: Privacy) -> Model:
    if "utterances" not in stored.tables:
        return Model()
    return Model(tables=common_phrases(dict(stored.part(*PHRASE_TABLES).tables), privacy))


def upgrade_decoders(stored: Model, model: Model, privacy: Privacy) -> Model:
    """A rare value is still decoded from its own name, but from nothing else."""
    tables = stored.tables
    if "decoder_items" not in tables or privacy.public:
        return Model()
    meant: Counter[str] = Counter()
    if "utterances" in tables:
        for act, count in tables["utterances"].select("act", "count").iter_rows():
            meant.update(dict.fromkeys(values_in(act), count))

    def values(items: pl.Series) -> pl.Series:
        return pl.Series([item and value_of(item) for item in items], dtype=pl.String)

    def is_common(items: pl.Series) -> np.ndarray:
        often = np.array([meant[value] >= privacy.min_callers for value in values(items)], bool)
        return often | privacy.is_common(values(items))

    wordings, items = tables["decoder_wordings"], tables["decoder_items"]
    named = (wordings["wording"] == values(wordings["item"])).to_numpy()
    items = items.with_columns(kept=is_common(items["item"]))
    return Model(
        tables={
            "decoder_wordings": wordings.filter(named | is_common(wordings["item"])),
            "decoder_items": items.filter("kept").drop("kept"),
            "decoder_weights": _relabelled(
                tables["decoder_weights"], tables["decoder_types"], items
            ),
        }
    )


def _relabelled(weights: pl.DataFrame, types: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    """A decoder's labels number its types, and then the items that are `kept`."""
    labels = pl.concat([types.select("decoder", kept=True), items.select("decoder", "kept")])
    place = pl.int_range(pl.len(), dtype=pl.Int32).over("decoder")
    labels = labels.with_columns(label=place).filter("kept").with_columns(new=place)
    moved = weights.join(labels, ["decoder", "label"], maintain_order="left")
    return moved.with_columns(label="new").select(weights.columns)
