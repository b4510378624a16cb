"""Count how the entries of logged lists differ from their top one."""

import numpy as np
import polars as pl

from mishear.channels.lists.contexts import ALL_RIGHT, DEEPEST, EDIT_RANKS, RIGHT, WRONG, band
from mishear.channels.lists.tables import MOST_CHANGES, UNKNOWN_WORDS
from mishear.compiled.random import mix
from mishear.corpus.aligned import Aligned, align_texts
from mishear.corpus.counts import commonest, merge, ordered, tally
from mishear.corpus.evidence import Evidence
from mishear.corpus.privacy import Privacy, hide_addresses
from mishear.model.folder import Model
from mishear.text.align import LONGEST_LINK
from mishear.text.pairs import spoken_pairs
from mishear.text.tokens import END, START, Tokens

_WORDS = 60_000
"""Lists are counted until their top entries have this many."""
_MOST_ROWS = 300_000


def fit_lists(evidence: Evidence) -> Model:
    """Nothing, unless the logs hold lists."""
    turns = pl.DataFrame(evidence.sample.turns)
    if not isinstance(turns.schema.get("nbest"), pl.List):
        return Model()
    turns = turns.with_columns(words=evidence.sample.heard.sizes() + 1).with_row_index("row")
    turns = turns.filter(pl.col("nbest").list.len() > 1, evidence.sample.logged())
    turns = turns.filter(pl.col("words").cum_sum() - pl.col("words") < _WORDS)
    if not turns.height:
        return Model()
    tables, earlier = _count_lists(turns, evidence), evidence.base.tables if evidence.base else {}
    for name, table in tables.items():
        counts = merge([table, earlier[name]] if name in earlier else [table])
        tables[name] = ordered(commonest(counts, _MOST_ROWS))
    return Model(tables=tables)


def _count_lists(turns: pl.DataFrame, evidence: Evidence) -> dict[str, pl.DataFrame]:
    language, privacy = evidence.settings.language, evidence.privacy
    top = evidence.sample.take(turns["row"].to_numpy())
    entries = turns.select(
        "reference",
        turn=pl.int_range(pl.len()),
        top="hypothesis",
        text=pl.col("nbest").list.slice(1, DEEPEST).list.eval(pl.element().struct["hypothesis"]),
    ).explode("text")
    entries = entries.with_columns(
        rank=pl.int_range(1, pl.len() + 1).over("turn"),
        repeated=~pl.struct("turn", "text").is_first_distinct() | (pl.col("text") == pl.col("top")),
    )
    changes = _changes(top, entries, language)
    top = top if privacy.public else hide_addresses(top)
    errors = _errors(top)
    rescues = errors.join(changes.filter("new"), on=("turn", "change"), how="left")
    changes = changes.join(
        rescues.select("turn", "change", rescue=True).unique(), on=("turn", "change"), how="left"
    )
    changes = changes.with_columns(pl.col("rescue").is_not_null())

    counts = np.bincount(errors["turn"], minlength=turns.height)
    facts = pl.DataFrame({"errors": band(counts), "words": band(top.heard.sizes())})
    facts = facts.select(pl.all().cast(pl.Int64), turn=pl.int_range(pl.len()))
    rescues = rescues.join(facts, on="turn").with_columns(pl.col("rank").fill_null(0))
    rescues = rescues.with_columns(
        privacy.mask_ids(rescues.select(side))[side] for side in ("said", "heard")
    )
    return {
        "list_edits": _count_edits(top, changes.filter("new", ~pl.col("rescue")), privacy),
        "list_rescues": tally(
            rescues.select("errors", "said_size", "heard_size", "said", "heard", "rank")
        ),
        "list_shapes": _count_shapes(entries.join(facts, on="turn"), changes),
    }


def _errors(top: Aligned) -> pl.DataFrame:
    """Each wrong link of the top entries, with the `change` that would put it right."""
    row, said_at, said_size, heard_at, heard_size = (links[~top.right()] for links in top.links)
    said = _words(top.said, said_at, said_size)
    return pl.DataFrame(
        {
            "turn": row,
            "change": _change_key(heard_at - top.heard.offsets[row], heard_size, said),
            "said_size": said_size,
            "heard_size": heard_size,
            "said": said[0],
            "heard": _words(top.heard, heard_at, heard_size)[0],
        }
    )


def _changes(top: Aligned, entries: pl.DataFrame, language: str | None) -> pl.DataFrame:
    """Each link in which an entry differs from its top one, and whether it is `new` to the list."""
    texts = spoken_pairs(entries["reference"], entries["text"], language)[1]
    pairs = align_texts(
        entries.to_arrow(), top.spoken()["hypothesis"].take(entries["turn"].to_numpy()), texts
    )
    row, start, removed, at, added = (links[~pairs.right()] for links in pairs.links)
    place, words = start - pairs.said.offsets[row], _words(pairs.heard, at, added)
    changes = entries.select("turn", "rank")[row].with_columns(
        change=_change_key(place, removed, words),
        place=place,
        removed=removed,
        added=added,
        first=words[0],
        second=words[1],
    )
    same = entries.filter(pairs.errors() == 0, ~pl.col("repeated"))
    changes = pl.concat([changes, _respellings(same, top)], how="diagonal_relaxed").fill_null(0)
    return changes.with_columns(new=pl.col("rank") == pl.col("rank").min().over("turn", "change"))


def _respellings(entries: pl.DataFrame, top: Aligned) -> pl.DataFrame:
    """An entry that is only written otherwise makes an empty change, after the first such word."""
    pairs = align_texts(entries.to_arrow(), entries["top"], entries["text"])
    rows, firsts = np.unique(pairs.links.row[~pairs.right()], return_index=True)
    place = pairs.links.said_at[~pairs.right()][firsts] - pairs.said.offsets[rows] + 1
    found = entries.select("turn", "rank")[rows]
    return found.with_columns(place=np.minimum(place, top.heard.sizes()[found["turn"]]))


def _words(tokens: Tokens, starts: np.ndarray, sizes: np.ndarray) -> list[np.ndarray]:
    """The first, second and third id of each link, or 0."""
    ids = np.append(tokens.ids, 0)
    return [ids[np.where(sizes > at, starts + at, -1)] for at in range(LONGEST_LINK)]


def _change_key(place: np.ndarray, removed: np.ndarray, words: list[np.ndarray]) -> np.ndarray:
    key = mix(place, removed)
    for word in words:
        key = mix(key, word)
    return key


def _count_edits(top: Aligned, edits: pl.DataFrame, privacy: Privacy) -> pl.DataFrame:
    """Each site's edits by rank and, under rank 0, the lists that have the site."""
    sites, gap = _sites(top), pl.col("removed") == 0
    sites = sites.with_columns(privacy.mask_ids(sites.select("before", "word", "after")))
    common = pl.lit(pl.Series(privacy.is_common(edits.select("first", "second"))))
    spelled = (pl.col("added") <= 2) & (pl.col("removed") <= 2) & common
    made = edits.select(
        "turn",
        "removed",
        pl.col("rank").clip(upper_bound=EDIT_RANKS),
        pl.when(spelled).then("added").otherwise(UNKNOWN_WORDS),
        pl.col("first", "second") * spelled,
        place=pl.col("place") - gap,
        gap=gap,
    )
    made = sites.join(made, on=("turn", "place", "gap"))
    rows = pl.concat([made, sites], how="diagonal").fill_null(0)
    return tally(rows.drop("turn", "place"))


def _sites(top: Aligned) -> pl.DataFrame:
    """Where an edit can fall: on each word, in the gap after it, and in the gap after START."""
    heard, turns = top.heard, np.arange(top.turns.num_rows)
    wrong, faulty = np.repeat(~top.right(), top.links.heard_size), top.errors() > 0
    states = np.where(faulty, RIGHT, ALL_RIGHT)
    words = pl.DataFrame(
        {
            "turn": heard.rows(),
            "place": heard.places(),
            "state": np.where(wrong, WRONG, states[heard.rows()]),
            "before": heard.before(),
            "word": heard.ids,
            "after": heard.after(),
        }
    )
    firsts = np.append(heard.ids, END)[np.where(heard.sizes() > 0, heard.offsets[:-1], -1)]
    opening = {"turn": turns, "place": -1, "state": states, "before": START, "word": START}
    gaps = pl.concat([words, pl.DataFrame(opening | {"after": firsts}, words.schema)])
    return pl.concat([words.with_columns(gap=False), gaps.with_columns(gap=True)])


def _count_shapes(entries: pl.DataFrame, changes: pl.DataFrame) -> pl.DataFrame:
    """For each entry, its changes that are `old` to the list, new `edits`, and new `rescues`.

    It is a `rival` if an edit falls where an earlier entry had a change.
    """
    new, rescue = pl.col("new"), pl.col("rescue")
    site = "turn", "place", pl.col("removed") == 0
    changes = changes.with_columns(again=pl.col("rank") > pl.col("rank").min().over(*site))
    made = changes.group_by("turn", "rank").agg(
        rival=(new & ~rescue & pl.col("again")).any(),
        rescues=(new & rescue).sum(),
        old=(~new).sum(),
        edits=(new & ~rescue).sum(),
    )
    counted = (
        pl.col("rescues", "old", "edits", "rival")
        .cast(pl.Int64)
        .fill_null(0)
        .clip(upper_bound=MOST_CHANGES)
    )
    shapes = entries.join(made, on=("turn", "rank"), how="left")
    # An entry that only respells another is no sign that lists have repeats.
    shapes = shapes.filter(
        pl.col("repeated") | (pl.col("rescues") + pl.col("edits") > 0) | (pl.col("old") > 1)
    )
    return tally(shapes.select("rank", "errors", "words", counted))
