"""Fit a decoder's weights: one linear support vector machine for each label.

With the squared hinge loss, a score between -1 and 1 estimates twice the label's chance, less 1.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from mishear.compiled.jit import kernel
from mishear.compiled.lookup import build_index, find_many
from mishear.compiled.strings import hash_strings
from mishear.semantics.decoder.features import (
    PER_MENTION,
    list_features,
    room_for_features,
    wording_features,
)
from mishear.semantics.decoder.labels import DecoderTables, Target
from mishear.semantics.decoder.search import LABEL, build_choices
from mishear.semantics.gazetteer import KEY, NODE, Gazetteer, build_gazetteer, find_all_mentions
from mishear.text.acts import Item, format_item
from mishear.text.tokens import tokenise

_ERROR_COST = 0.3
_RARITY = 0.125  # A rare feature has few chances to learn, so it is scaled up by this power.
_WORDING_SCALE = 0.5
"""What holds for all of a slot's values is learned first, and serves for one that the logs lack."""
_SMALLEST_WEIGHT = 0.02
_MOST_WEIGHTS, _MOST_STORED = 1 << 24, 300_000


class _Inputs(NamedTuple):
    """Sparse matrices with a column for each of `features`, which holds its `scales`."""

    features: np.ndarray
    scales: np.ndarray
    sentences: Any
    mentions: Any
    """A mention has its sentence's features and its own."""
    owners: np.ndarray
    """The sentence of each mention."""
    nodes: np.ndarray
    """The wording of each mention."""
    questions: np.ndarray


def fit_weights(
    tables: DecoderTables,
    examples: pl.DataFrame,
    targets: list[Target],
    meant: set[Item],
    question_scale: float,
) -> pl.DataFrame:
    """From examples with a `text`, a `question` and a `count`, and the target of each.

    `meant` holds the items of the logs' acts. `question_scale` is that of a question's features.
    """
    columns: list[pl.DataFrame] = []
    for features, weights in _fit_labels(tables, examples, targets, meant, question_scale):
        strong = np.abs(weights) >= _SMALLEST_WEIGHT
        column = pl.DataFrame({"feature": features[strong], "weight": weights[strong]})
        columns.append(column.with_columns(label=pl.lit(len(columns), pl.Int32)))
    rows = pl.concat(columns).select("feature", "label", pl.col("weight").cast(pl.Float32))
    strongest = rows.top_k(_MOST_STORED, by=[pl.col("weight").abs(), "feature", "label"])
    return strongest.sort("feature", "label")


def _fit_labels(
    tables: DecoderTables,
    examples: pl.DataFrame,
    targets: list[Target],
    meant: set[Item],
    question_scale: float,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A type or a fixed item is judged on each sentence, and a copied item on each mention."""
    labels = [(name, None, None) for name in tables["decoder_types"]["type"]]
    labels += tables["decoder_items"].select("type", "slot", "item").rows()
    gazetteer, choices, items = build_choices(tables)
    inputs = _inputs(gazetteer, examples, _MOST_WEIGHTS // len(labels), question_scale)
    unmeant = _of_unmeant_values(gazetteer, tables["decoder_wordings"], inputs, meant)
    counts = examples["count"].to_numpy() * _attainable(tables, set(labels), targets)

    having: dict[tuple[str | None, ...], list[int]] = defaultdict(list)
    for example, (frame, units) in enumerate(targets):
        for label in [(name, None, None) for name in frame] + [unit.label() for unit in units]:
            having[label].append(example)
    copies: dict[int, list[tuple[int, bool]]] = defaultdict(list)
    for mention, (example, node) in enumerate(zip(inputs.owners, inputs.nodes, strict=True)):
        wanted = {(unit.label(), format_item(unit.item)) for unit in targets[example].units}
        for option in range(*choices.node_options[node : node + 2]):
            number = choices.options[option, LABEL]
            copies[number].append((mention, (labels[number], items[option]) in wanted))

    for number, label in enumerate(labels):
        if number in copies:
            rows, right = map(np.array, zip(*copies[number], strict=True))
            weights = _separate(inputs.mentions[rows], right, counts[inputs.owners[rows]])
        else:
            right = np.isin(np.arange(len(targets)), having[label])
            weights = _separate(inputs.sentences, right, counts)
        yield inputs.features, weights * inputs.scales * ~unmeant


def _attainable(tables: DecoderTables, labels: set[Any], targets: list[Target]) -> list[bool]:
    """An act teaches nothing if its value was misheard, and its type is nothing without one."""
    needy = set(tables["decoder_types"].filter("needs_items")["type"])
    return [
        needy.intersection(frame) <= {unit.type for unit in units if unit.label() in labels}
        for frame, units in targets
    ]


def _of_unmeant_values(
    gazetteer: Gazetteer, wordings: pl.DataFrame, inputs: _Inputs, meant: set[Item]
) -> np.ndarray:
    """Which features name a value that no act has, and that so turns up only as a mishearing.

    That must not count against it. These features take the blame in training, and are then dropped.
    Left out of training, they would pass the blame to every value that the logs lack.
    """
    is_meant = wordings["item"].is_in([format_item(item) for item in meant]).to_numpy()
    unmeant = np.setdiff1d(inputs.nodes, build_gazetteer(wordings)[1][is_meant])
    named = wording_features(gazetteer.nodes[unmeant, KEY], inputs.questions)
    return np.isin(inputs.features, named)


def _inputs(
    gazetteer: Gazetteer, examples: pl.DataFrame, most: int, question_scale: float
) -> _Inputs:
    """With the `most` commonest features."""
    from scipy import sparse

    tokens, questions = tokenise(examples["text"]), hash_strings(examples["question"])
    mentions, firsts = find_all_mentions(gazetteer, tokens)
    listed, ends = room_for_features(len(tokens.ids), len(examples)), np.zeros_like(firsts)
    _list_all_features(
        gazetteer, tokens.ids, tokens.offsets, mentions, firsts, questions, listed, ends
    )
    listed, nodes = listed[: ends[-1]], mentions[:, NODE]
    sentence = np.repeat(np.arange(len(examples)), np.diff(ends))
    features, uses = np.unique(listed, return_counts=True)
    commonest = np.argsort(-uses, kind="stable")[:most]
    features, scales = features[commonest], uses[commonest] ** -_RARITY
    worded = wording_features(gazetteer.nodes[np.unique(nodes), KEY], questions)
    scales[np.isin(features, worded)] *= _WORDING_SCALE
    scales[~np.isin(features, listed[questions[sentence] == 0])] *= question_scale

    # A sentence's list ends with its mentions' own features, which get rows below all sentences.
    mention = firsts[sentence + 1] + (np.arange(len(listed)) - ends[sentence + 1]) // PER_MENTION
    rows = np.where(mention < firsts[sentence], sentence, len(examples) + mention)
    columns = find_many(build_index(features), listed)
    places = np.array([rows, columns], np.int32)[:, columns >= 0]
    shape = len(examples) + len(mentions), len(features)
    matrix = sparse.csr_array((scales[places[1]], tuple(places)), shape)
    owners = np.repeat(np.arange(len(examples)), np.diff(firsts))
    sentences, own = matrix[: len(examples)], matrix[len(examples) :]
    return _Inputs(features, scales, sentences, sentences[owners] + own, owners, nodes, questions)


def _separate(inputs: Any, right: np.ndarray, counts: np.ndarray) -> np.ndarray:
    from scipy import sparse
    from sklearn.svm import LinearSVC

    # The solver insists on both answers. Two rows with no features give them, and teach nothing.
    inputs = sparse.vstack([inputs, sparse.csr_array((2, inputs.shape[1]))], "csr")
    machine = LinearSVC(C=_ERROR_COST, dual=False, tol=0.01, fit_intercept=False)
    return machine.fit(inputs, np.append(right, [True, False]), np.append(counts, [1, 1])).coef_[0]


@kernel
def _list_all_features(
    gazetteer: Gazetteer,
    ids: np.ndarray,
    bounds: np.ndarray,
    mentions: np.ndarray,
    mention_offsets: np.ndarray,
    questions: np.ndarray,
    features: np.ndarray,
    offsets: np.ndarray,
) -> None:
    for row in range(len(bounds) - 1):
        start, stop, count = bounds[row], bounds[row + 1], offsets[row]
        first, last = mention_offsets[row], mention_offsets[row + 1]
        offsets[row + 1] = list_features(
            gazetteer, ids, start, stop, mentions, first, last, questions[row], features, count
        )
