"""Tell whether a file was learned from, which would flatter an evaluation."""

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.compiled.random import mix
from mishear.compiled.strings import to_arrow
from mishear.corpus.aligned import Aligned, align_pairs
from mishear.corpus.evidence import Evidence
from mishear.corpus.privacy import Privacy
from mishear.corpus.sample import column_hashes
from mishear.learning.base import all_learned
from mishear.migration import upgrade
from mishear.model.folder import Model
from mishear.text.tokens import tokenise

_DISTINCTIVE_WORDS = 6
_MOST_FINGERPRINTS = 100_000


def fit_fingerprints(evidence: Evidence) -> Model:
    """With a base model's, and the share of the new turns that it had already seen."""
    sample, base = evidence.sample, evidence.base
    if evidence.settings.language:  # Fingerprints are compared with no language given.
        sample = align_pairs(sample.turns)
    whole, distinctive = _fingerprints(evidence.model, sample)
    table = pl.DataFrame({"fingerprint": np.append(whole, distinctive)})
    if base is None:
        return Model(tables={"fingerprints": table})
    table = pl.concat([table, base.tables["fingerprints"]]).unique(maintain_order=True)
    seen = {"seen_by_base": round(_share(base, sample), 3)}
    return Model(seen, {"fingerprints": table.head(_MOST_FINGERPRINTS)})


def learned_share(model: Model, turns: pa.Table) -> float:
    """An estimate of the share of `turns` that the model learned from."""
    return _share(model, align_pairs(turns))


def _share(model: Model, batch: Aligned) -> float:
    whole, distinctive = _fingerprints(upgrade(model), batch)
    known = model.tables["fingerprints"]["fingerprint"].to_numpy()
    if whole in known:
        return 1.0
    totals, matches = all_learned(model), np.isin(distinctive, known).sum()
    return min(1.0, float(matches / max(len(distinctive), 1)) * totals["turns"] / totals["sampled"])


def _fingerprints(model: Model, batch: Aligned) -> tuple[np.int64, np.ndarray]:
    """One of all the turns together, and one of each that is misheard and not short.

    Other turns recur in any two files by chance. Words that the model withholds are masked first.
    """
    min_callers, language = model.manifest["privacy"]["min_callers"], model.manifest["language"]
    privacy = Privacy.of(model.tables["vocabulary"], min_callers, language)
    said, heard = (
        tokenise(privacy.mask_texts(pl.Series(to_arrow(side.texts))))
        for side in (batch.said, batch.heard)
    )
    scores = column_hashes(batch.turns, "confidence")
    hashes = mix(mix(said.signatures(), heard.signatures()), scores)
    long = batch.said.sizes() + batch.heard.sizes() >= _DISTINCTIVE_WORDS
    return mix(hashes, 0).sum(), np.unique(hashes[long & (batch.errors() > 0)])
