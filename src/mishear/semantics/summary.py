"""What a model knows about acts, in sentences."""

from collections.abc import Iterator, Mapping

import polars as pl

from mishear.semantics.decoder import decoder_names

_DECODERS = {
    "logged": "as the logged system did (--decoder logged)",
    "true": "as they were meant (--decoder true)",
}


def describe(tables: Mapping[str, pl.DataFrame]) -> Iterator[str]:
    if "utterances" in tables:
        templates = tables["templates"]["template"].str.contains("{", literal=True).sum()
        yield (
            f"It puts acts into words with {tables['utterances'].height:,} logged utterances "
            f"and {templates:,} templates."
        )
    if names := decoder_names(tables):
        types = tables["decoder_types"]["type"].n_unique()
        values = tables["decoder_wordings"]["item"].n_unique()
        ways = ", or ".join(_DECODERS[name] for name in names)
        yield f"It decodes {types:,} act types and {values:,} values {ways}."
