"""The `fragment` channel's three steps, each from a table of turns to a table of turns.

In order, they give the rows of `simulation.stages.mishear_words`.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mishear.channels.batch import References
from mishear.channels.fragment.channel import FragmentChannel
from mishear.channels.fragment.confusions import Candidates, confuse, split
from mishear.compiled.jit import flat
from mishear.compiled.lookup import find_many
from mishear.compiled.strings import cut, to_arrow, to_strings
from mishear.errors import MishearError
from mishear.formats.cells import values_of
from mishear.simulation.blocks import Run
from mishear.simulation.columns import put
from mishear.simulation.stages import as_spoken, put_hypotheses
from mishear.text.spelling import KEPT, Hearing, Speller
from mishear.text.tokens import Tokens, tokenise


def draw_fragments(run: Run, turns: pa.Table) -> pa.Table:
    """Add `fragments`: the reference, cut where phi says."""
    references = as_spoken(run, turns)
    said, keys = tokenise(references.texts), references.keys
    opens = split(_channel(run).confusions, said, keys)
    firsts = np.flatnonzero(opens)
    texts = to_arrow(cut(said.texts.data, said.starts[firsts], said.stops[np.roll(opens, -1)]))
    fragments = pa.LargeListArray.from_arrays(np.searchsorted(firsts, said.offsets), texts)
    return put(turns, "fragments", fragments)


def confuse_fragments(run: Run, turns: pa.Table) -> pa.Table:
    """Replace `fragments` with `candidates`: each `hypothesis`, its `draws` and its `edits`.

    `origins` gives the position in the reference of each of its words, as in "0 1 3". A list for
    each candidate would double the cost of making dicts of the turns.
    """
    channel = _channel(run)
    references = as_spoken(run, turns)
    said, keys = tokenise(references.texts), references.keys
    fragments, offsets = _entries(turns, "fragments", "drawn")
    bounds = tokenise(fragments).offsets
    if not np.array_equal(bounds[offsets], said.offsets):
        raise MishearError("a turn's fragments must hold the words of its reference")
    opens = np.isin(np.arange(len(said.ids)), bounds)
    found = confuse(channel.confusions, said, opens, keys, run.odds)
    count = len(found.draws)
    # To be spelled, each candidate is the only one of a copy of its turn.
    owners = np.repeat(np.arange(len(keys)), np.diff(found.offsets))
    texts = to_strings(to_arrow(references.texts).take(owners))
    copies = References(texts, *(field[owners] for field in references[1:]))
    heard, _ = channel.resample(
        copies, found._replace(offsets=np.arange(count + 1)), np.zeros(count)
    )
    places = pa.array(found.hearing.origins[: len(found.ids)]).cast(pa.string())
    origins = pc.binary_join(pa.LargeListArray.from_arrays(found.bounds, places), " ")
    entries = pa.StructArray.from_arrays(
        [to_arrow(heard.texts), found.draws, found.edits, origins],
        ["hypothesis", "draws", "edits", "origins"],
    )
    candidates = pa.LargeListArray.from_arrays(found.offsets, entries)
    return put(turns.drop_columns("fragments"), "candidates", candidates)


def resample_candidates(run: Run, turns: pa.Table) -> pa.Table:
    """Turn `candidates` into a `hypothesis`, and any `nbest`, drawn by the language model."""
    candidates, offsets = _entries(turns, "candidates", "confused")
    if not np.diff(offsets).all():
        raise MishearError("every turn needs at least one candidate")
    channel, references = _channel(run), as_spoken(run, turns)
    texts = to_arrow(to_strings(candidates.field("hypothesis")))
    said, words = tokenise(references.texts), tokenise(texts)
    found = _read_candidates(channel.speller, said, words, candidates, offsets)
    scores = channel.language.score(words.ids, words.offsets)
    heard, chosen = channel.resample(references, found, scores, run.nbest)
    tops = np.isin(np.arange(heard.offsets[-1]), heard.offsets)
    listed = pc.replace_with_mask(to_arrow(heard.texts, len(tops)), tops, texts.take(chosen))
    return put_hypotheses(
        run, turns.drop_columns("candidates"), heard._replace(texts=to_strings(listed))
    )


def _read_candidates(
    speller: Speller, said: Tokens, words: Tokens, entries: pa.Array, offsets: np.ndarray
) -> Candidates:
    """A candidate of the user's own may lack `origins`. Its list leaves out words that are new."""
    turn, origins = (
        np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))[words.rows()],
        words.places(),
    )
    if "origins" in entries.type.names:
        given = pc.split_pattern(entries.field("origins").cast(pa.string()), " ")
        whole = flat(pc.list_value_length(given).fill_null(-1)) == words.sizes()
        origins[whole[words.rows()]] = given.filter(whole).flatten().cast(pa.int64())
    origins = np.clip(origins, 0, said.sizes()[turn])
    kept = (origins < said.sizes()[turn]) & (
        np.append(said.ids, 0)[said.offsets[turn] + origins] == words.ids
    )
    rows = find_many(speller.rows, words.ids)
    known = kept | (rows >= 0)
    hearing = Hearing(
        flat(np.where(kept, KEPT, rows)[known], np.int32), flat(origins[known], np.int32)
    )
    bounds = np.append(0, np.cumsum(known))[words.offsets]
    draws, edits = (flat(entries.field(name)) for name in ("draws", "edits"))
    return Candidates(offsets, bounds, draws, edits, words.signatures(), words.ids[known], hearing)


def _channel(run: Run) -> FragmentChannel:
    channel, name = run.blocks.channel, run.blocks.channel_name
    if not isinstance(channel, FragmentChannel):
        raise MishearError(f"this step belongs to the fragment channel, not to {name}")
    return channel


def _entries(turns: pa.Table, name: str, step: str) -> tuple[pa.Array, np.ndarray]:
    """All the entries of a column of lists, and each turn's range of them."""
    if name not in turns.column_names:
        raise MishearError(f"the turns have no {name}: their fragments must first be {step}")
    lists = turns[name].combine_chunks()
    if isinstance(lists.type, pa.JsonType):  # The user's own entries have other keys.
        lists = pa.array(values_of(lists))
    offsets = flat(lists.offsets)
    return lists.flatten(), offsets - offsets[0]
