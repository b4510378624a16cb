"""The privacy rule for acts: their values, and the phrases that say them."""

import re
from collections import defaultdict
from functools import lru_cache

import numpy as np
import polars as pl
import pyarrow as pa

from mishear.corpus.addresses import in_address
from mishear.corpus.counts import merge, ordered
from mishear.corpus.digits import digits_in, in_long_number
from mishear.corpus.evidence import Evidence
from mishear.corpus.privacy import WITHHELD, Privacy
from mishear.corpus.runs import runs_of
from mishear.semantics.ontology import Ontology
from mishear.text.acts import Item, format_act, parse_act
from mishear.text.tokens import tokenise

PHRASE_TABLES = ("utterances", "templates", "value_wordings", "agreements", "answers")

_ACT_FIELDS, _TEXT_FIELDS = ("act", "heard_act"), ("reference", "hypothesis")


class PrivateActs:
    """A value is private unless the ontology lists it, or enough callers said or meant it."""

    def __init__(self, evidence: Evidence, ontology: Ontology) -> None:
        self._privacy = evidence.privacy
        self._listed = {value for values in ontology.values() for value in values}
        self._private = set() if self._privacy.public else self._private_values(evidence)

    def blank(self, utterances: pl.DataFrame) -> pl.DataFrame:
        """With the placeholder for each private value, so that its template can still be cut."""
        if self._privacy.public:
            return utterances
        acts, texts = utterances["act"].to_list(), utterances["reference"].to_list()
        for row, act in enumerate(acts):
            for value in sorted(values_in(act) & self._private):
                mention = rf"(?i)(?<!\w){re.escape(value)}(?!\w)"
                texts[row] = re.sub(mention, WITHHELD, texts[row])
            acts[row] = self._without_private(act, WITHHELD)
        masked = self._privacy.mask_texts(pl.Series(texts))
        return ordered(merge([utterances.with_columns(act=pl.Series(acts), reference=masked)]))

    def mask(self, turns: pa.Table) -> pa.Table:
        """Turns that a decoder may learn from: with no private value, and no secret word."""
        if self._privacy.public or not set(_ACT_FIELDS) & set(turns.column_names):
            return turns
        frame = pl.DataFrame(turns)
        for name in set(_TEXT_FIELDS) & set(frame.columns):
            frame = frame.with_columns(
                self._privacy.mask_texts(frame[name].cast(pl.String)).alias(name)
            )
        for name in set(_ACT_FIELDS) & set(frame.columns):
            acts = frame[name].cast(pl.String)
            safe = {act: self._without_private(act, None) for act in acts.drop_nulls().unique()}
            frame = frame.with_columns(acts.replace(safe))
        return frame.to_arrow()

    def storable(self, decoder: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
        """A decoder keeps each value's own name, and any other wording that may be stored."""
        table = decoder["decoder_wordings"]
        named = [
            wording == value_of(item)
            for wording, item in table.select("wording", "item").iter_rows()
        ]
        kept = np.array(named, bool) | self._privacy.may_store(table["wording"])
        return decoder | {"decoder_wordings": table.filter(kept)}

    def _without_private(self, act: str, placeholder: str | None) -> str:
        if not values_in(act) & self._private:
            return act
        parts = []
        for part in parse_act(act):
            items = (
                Item(item.slot, placeholder) if item.value in self._private else item
                for item in part.items
                if placeholder or item.value not in self._private
            )
            parts.append(part._replace(items=tuple(items)))
        return format_act(tuple(parts))

    def _private_values(self, evidence: Evidence) -> set[str]:
        sample, callers = evidence.sample, defaultdict(set)
        for name in set(_ACT_FIELDS) & set(sample.turns.column_names):
            for act, caller in zip(sample.turns[name].to_pylist(), sample.callers(), strict=True):
                for value in values_in(act) if act else ():
                    callers[value].add(caller)
        counted = evidence.counts["utterances"]["act"].unique()
        values = pl.Series(sorted(set(callers).union(*map(values_in, counted))), dtype=pl.String)
        meant = np.array([len(callers[value]) for value in values]) >= self._privacy.min_callers
        secret = _holds_secret(values, self._privacy.language)
        common = (meant & ~secret) | self._privacy.is_common(values)
        return set(values.filter(~common)) - self._listed


def common_phrases(tables: dict[str, pl.DataFrame], privacy: Privacy) -> dict[str, pl.DataFrame]:
    """The rows of the utterance model's tables that may be replayed."""
    if privacy.public:
        return tables
    blanked = pl.any_horizontal(pl.col(pl.String).str.contains(WITHHELD, literal=True))
    kept = {name: table.filter(~blanked.fill_null(False)) for name, table in tables.items()}
    utterances, templates, wordings = (kept[name] for name in PHRASE_TABLES[:3])

    stretches, rows = stretches_of(templates["template"])
    rare = ~privacy.is_common(stretches)
    own_name = wordings["wording"].str.to_lowercase() == wordings["value"].str.to_lowercase()
    return kept | {
        "utterances": utterances.filter(privacy.is_common(utterances["reference"])),
        "templates": templates.filter(np.bincount(rows, rare, templates.height) == 0),
        "value_wordings": wordings.filter(
            own_name.fill_null(True).to_numpy() | privacy.is_common(wordings["wording"])
        ),
    }


def stretches_of(templates: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The texts between blanks, and the template that each is from."""
    stretches = templates.str.replace_all(r"\{[^}]*\}", "{").str.split("{")
    rows = np.repeat(np.arange(len(templates)), stretches.list.len().to_numpy())
    return pl.Series(stretches.to_arrow().flatten(), dtype=pl.String), rows


def value_of(item: str) -> str | None:
    return parse_act(f"inform({item})")[0].items[0].value


@lru_cache(1 << 16)
def values_in(act: str) -> frozenset[str]:
    return frozenset(item.value for part in parse_act(act) for item in part.items if item.value)


def _holds_secret(values: pl.Series, language: str) -> np.ndarray:
    """Whether each holds an address or a long number."""
    words = tokenise(values)
    secret = in_address(words) | in_long_number(
        runs_of(words), digits_in(pl.Series(words.spellings()), language)
    )
    return np.bincount(words.rows(), secret, len(values)) > 0
