"""Train a decoder: its labels and wordings, then the weight of each feature for each label."""

from collections import Counter

import polars as pl

from mishear.semantics.decoder.labels import (
    DecoderTables,
    Target,
    find_target,
    frame_table,
    item_table,
    learnable_acts,
    type_table,
)
from mishear.semantics.decoder.learned import NOTHING
from mishear.semantics.decoder.weights import fit_weights
from mishear.semantics.ontology import Ontology
from mishear.semantics.wordings import Sentences, learn_wordings, wording_table
from mishear.text.acts import Item, Part, format_act, format_item, parse_act

_WORDING_PRECISION = 0.6
_EXAMPLES_A_SLOT = 8


def train_decoder(
    pairs: pl.DataFrame, ontology: Ontology, question_scale: float = 0.5
) -> DecoderTables:
    """One decoder's tables, from rows of `text`, `act`, `count` and, if known, `question`.

    What words mean seldom hangs on the question, so its features are scaled down.
    """
    pairs = pairs.filter(pl.col("act").is_in(learnable_acts(pairs)))
    meant = {
        item for act in pairs["act"].unique() for part in parse_act(act) for item in part.items
    }
    unasked = pl.DataFrame(schema={"question": pl.String})
    pairs = pl.concat(
        [pairs, _made_up_pairs(pairs, ontology, meant), unasked], how="diagonal_relaxed"
    )
    distinct = pairs.group_by("text", "act").agg(pl.sum("count")).sort("text", "act")
    sentences = Sentences(distinct["text"], distinct["act"])
    wordings = learn_wordings(sentences, ontology, _WORDING_PRECISION)
    targets = list(map(find_target, distinct["act"], sentences.mentions(wordings)))
    acts: Counter[str] = Counter()
    totals: Counter[Target] = Counter()
    for act, target, count in zip(distinct["act"], targets, distinct["count"], strict=True):
        acts[act] += count
        totals[target] += count
    items = pl.Series([format_item(wording.value) for wording in wordings], dtype=pl.String)
    tables = {
        "decoder_types": type_table(acts),
        "decoder_frames": frame_table(totals),
        "decoder_items": item_table(totals),
        "decoder_wordings": wording_table(wordings).with_columns(item=items),
    }
    # Each pair is also learned without its question, for callers who give none or a new one.
    examples = (
        pl.concat([pairs.with_columns(question=pl.lit("")), pairs.filter(pl.col("question") != "")])
        .group_by("text", "act", "question")
        .agg(pl.sum("count"))
        .join(distinct.select("text", "act").with_row_index("target"), ["text", "act"])
        .sort("target", "question")
    )
    chosen = [targets[at] for at in examples["target"]]
    return tables | {
        "decoder_weights": fit_weights(tables, examples, chosen, meant, question_scale)
    }


def _made_up_pairs(pairs: pl.DataFrame, ontology: Ontology, meant: set[Item]) -> pl.DataFrame:
    """What logs may not show: that silence means nothing, and that a value alone informs of it."""
    acts = pairs.group_by("act").agg(pl.sum("count")).sort("act")
    parts = [(part, count) for act, count in acts.iter_rows() for part in parse_act(act)]
    if all(part.bare for part, _ in parts):
        return pairs.clear()
    informing: Counter[str] = Counter()
    for part, count in parts:
        informing[part.type] += count * sum(item.value is not None for item in part.items)
    usual = next((name for name, count in informing.most_common(1) if count), "inform")
    rows = [("", NOTHING, 1)]
    for slot, values in sorted(ontology.items()):
        for value in [v for v in values if Item(slot, v) not in meant][:_EXAMPLES_A_SLOT]:
            rows.append((value, format_act((Part(usual, (Item(slot, value),)),)), 1))
    return pl.DataFrame(rows, ["text", "act", "count"], orient="row")
