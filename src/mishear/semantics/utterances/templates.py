"""Learn templates, by cutting the wordings of values out of real utterances."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import polars as pl

from mishear.semantics.ontology import Ontology
from mishear.semantics.utterances.agreement import learn_agreements
from mishear.semantics.wordings import RARELY, Mention, Sentences, learn_wordings
from mishear.text.acts import Act, Item, Part, format_act, parse_act

_WORDING_PRECISION = 0.7
_MOST_BORROWED = 2000

_TEMPLATES = {"act": pl.String, "template": pl.String, "count": pl.Float64}
_WORDINGS = {
    "slot": pl.String,
    "value": pl.String,
    "previous_word": pl.String,
    "next_word": pl.String,
    "wording": pl.String,
    "count": pl.Float64,
}


def fit_utterances(utterances: pl.DataFrame, ontology: Ontology) -> dict[str, pl.DataFrame]:
    """The utterance model's tables, from distinct rows of `act`, `reference` and `count`."""
    sentences = Sentences(utterances["reference"], utterances["act"])
    wordings = learn_wordings(sentences, ontology, _WORDING_PRECISION)
    mentions = sentences.mentions(wordings)
    unsaid = _unsaid_values(sentences, mentions)
    idioms = _idioms(sentences, mentions)
    templates: Counter[tuple[str, str]] = Counter()
    # With no values at all, every template would repeat an utterance.
    if any(sentences.values):
        for row, (act, count) in enumerate(utterances.select("act", "count").iter_rows()):
            template = _template(sentences, row, parse_act(act), mentions[row], unsaid)
            if template and row not in idioms:
                templates[template] += count
    templates.update(_borrowed(templates))
    template_rows = [(*template, count) for template, count in sorted(templates.items())]
    wording_rows = [
        *_wording_rows(sentences, mentions, utterances["count"]),
        *((*value, None, None, None, 1) for value in sorted(unsaid)),
    ]
    return {
        "utterances": utterances,
        "templates": pl.DataFrame(template_rows, _TEMPLATES, orient="row"),
        "value_wordings": pl.DataFrame(wording_rows, _WORDINGS, orient="row"),
        "agreements": learn_agreements(sentences, mentions),
    }


def _unsaid_values(sentences: Sentences, mentions: list[list[Mention]]) -> set[Item]:
    """Values such as `dontcare`, which no words stand for, and so cannot fill a blank."""
    meant: Counter[Item] = Counter()
    said: Counter[Item] = Counter()
    for values, found in zip(sentences.values, mentions, strict=True):
        for value in values:
            meant[value] += 1
            said[value] += any(value in mention.readings for mention in found)
    return {value for value, count in meant.items() if said[value] < RARELY * count}


def _idioms(sentences: Sentences, mentions: list[list[Mention]]) -> set[int]:
    """The rows with a wording where no name would fit: "a place to stay" is not "to hotel"."""
    uses = [
        (row, value.slot, sentences.word_at(first - 1, span), readings[value].literal)
        for row, (span, found) in enumerate(zip(sentences.spans, mentions, strict=True))
        for first, _, readings in found
        for value in readings.keys() & sentences.values[row]
    ]
    fitting = {(slot, word) for _, slot, word, literal in uses if literal}
    named = {slot for slot, _ in fitting}
    return {row for row, slot, word, _ in uses if slot in named and (slot, word) not in fitting}


def _borrowed(templates: Counter[tuple[str, str]]) -> dict[tuple[str, str], int]:
    """Give a type's commonest texts that suit several slots, as "not {}" does, to other slots."""
    slots: set[str] = set()
    alone = set()
    suited: dict[tuple[str, str, str], list[int]] = defaultdict(list)
    for (act, text), count in templates.items():
        blanks = [(p.type, i.slot) for p in parse_act(act) for i in p.items if i.value == ""]
        slots.update(slot for _, slot in blanks)
        if len(blanks) == 1 and act == _blank_act(*blanks[0]):
            alone.add(blanks[0])
            suited[blanks[0][0], text.partition("{")[0], text.partition("}")[2]].append(count)
    general = sorted((-sum(counts), key) for key, counts in suited.items() if len(counts) > 1)
    return {
        (_blank_act(kind, slot), f"{before}{{{kind}({slot})}}{after}"): -count
        for count, (kind, before, after) in general[: _MOST_BORROWED // max(len(slots), 1)]
        for slot in slots
        if (kind, slot) not in alone
    }


def _blank_act(kind: str, slot: str) -> str:
    return format_act((Part(kind, (Item(slot, ""),)),))


def _template(
    sentences: Sentences, row: int, act: Act, mentions: list[Mention], unsaid: set[Item]
) -> tuple[str, str] | None:
    """A blanked act and its text, if the mentions and the act's values match one to one."""
    blanks = [
        (part.type, item)
        for part in act
        for item in part.items
        if item.value is not None and item not in unsaid
    ]
    tokens = sentences.tokens
    at, stop = tokens.texts.offsets[row : row + 2]
    pieces = []
    for mention in mentions:
        matching = [blank for blank in blanks if blank[1] in mention.readings]
        if len(matching) != 1:
            return None
        kind, item = blanks.pop(blanks.index(matching[0]))
        pieces += [
            sentences.data[at : tokens.starts[mention.first]].decode(),
            f"{kind}({item.slot})",
        ]
        at = tokens.stops[mention.stop - 1]
    pieces.append(sentences.data[at:stop].decode())
    if blanks or any("{" in piece or "}" in piece for piece in pieces):
        return None
    blanked = tuple(
        Part(part.type, tuple(_blanked(item, unsaid) for item in part.items)) for part in act
    )
    text = "".join(f"{{{piece}}}" if at % 2 else piece for at, piece in enumerate(pieces))
    return format_act(blanked), text


def _blanked(item: Item, unsaid: set[Item]) -> Item:
    return item if item.value is None or item in unsaid else Item(item.slot, "")


def _wording_rows(
    sentences: Sentences, mentions: list[list[Mention]], counts: pl.Series
) -> Iterator[tuple[object, ...]]:
    """Each wording by its context, then a wording for any context where the name is never said."""
    in_context: Counter[tuple[Item, str, str, str]] = Counter()
    anywhere: Counter[tuple[Item, str]] = Counter()
    named = set()
    rows = zip(sentences.spans, sentences.values, mentions, counts, strict=True)
    for span, values, found, count in rows:
        for first, stop, readings in found:
            text = sentences.text(first, stop)
            before, after = sentences.word_at(first - 1, span), sentences.word_at(stop, span)
            for value in readings.keys() & values:
                in_context[value, before, after, text] += count
                anywhere[value, text] += count
                if readings[value].literal:
                    named.add(value)
    for (value, *rest), count in sorted(in_context.items()):
        yield *value, *rest, count
    for value, text in sorted(anywhere, key=lambda pair: (-anywhere[pair], pair)):
        if value not in named:
            named.add(value)
            yield *value, None, None, text, 1
