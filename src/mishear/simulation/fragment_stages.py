"""The `fragment` channel's three steps, each from a table of turns to a table of turns.

In order, they give the rows of `simulation.stages.mishear_words`.
"""

import numpy as np
import pyarrow as pa

from mishear.channels.batch import Hypotheses
from mishear.channels.fragment.channel import FragmentChannel, error_features, read_words
from mishear.channels.fragment.sampling import confuse, resample, split
from mishear.channels.fragment.spelling import spell_candidates
from mishear.compiled.jit import flat
from mishear.compiled.strings import cut, to_arrow, to_strings
from mishear.corpus.keys import turn_keys
from mishear.errors import MishearError
from mishear.simulation.blocks import Run
from mishear.simulation.columns import put
from mishear.simulation.stages import put_hypotheses
from mishear.text.tokens import tokenise


def draw_fragments(run: Run, turns: pa.Table) -> pa.Table:
    """Add `fragments`: the reference, cut where phi says."""
    said, keys = read_words(to_strings(turns["reference"])), turn_keys(turns, run.seed)[0]
    opens = split(_channel(run).confusions, said, keys)
    firsts = np.flatnonzero(opens)
    texts = to_arrow(cut(said.texts.data, said.starts[firsts], said.stops[np.roll(opens, -1)]))
    fragments = pa.LargeListArray.from_arrays(np.searchsorted(firsts, said.offsets), texts)
    return put(turns, "fragments", fragments)


def confuse_fragments(run: Run, turns: pa.Table) -> pa.Table:
    """Replace `fragments` with `candidates`: each `hypothesis`, its `draws` and its `edits`."""
    channel = _channel(run)
    said, keys = read_words(to_strings(turns["reference"])), turn_keys(turns, run.seed)[0]
    fragments, offsets = _entries(turns, "fragments", "drawn")
    bounds = tokenise(fragments).offsets
    if not np.array_equal(bounds[offsets], said.offsets):
        raise MishearError("a turn's fragments must hold the words of its reference")
    opens = np.isin(np.arange(len(said.ids)), bounds)
    found = confuse(channel.confusions, said, opens, keys, run.odds)
    texts = spell_candidates(
        channel.speller, said, found, np.arange(len(found.draws)), found.offsets
    )
    entries = pa.StructArray.from_arrays(
        [to_arrow(texts), found.draws, found.edits], ["hypothesis", "draws", "edits"]
    )
    candidates = pa.LargeListArray.from_arrays(found.offsets, entries)
    return put(turns.drop_columns("fragments"), "candidates", candidates)


def resample_candidates(run: Run, turns: pa.Table) -> pa.Table:
    """Turn `candidates` into a `hypothesis`, and any `nbest`, drawn by the language model."""
    candidates, offsets = _entries(turns, "candidates", "confused")
    if not np.diff(offsets).all():
        raise MishearError("every turn needs at least one candidate")
    texts = candidates.field("hypothesis")
    draws, edits = (flat(candidates.field(name)) for name in ("draws", "edits"))
    words, keys = tokenise(texts), turn_keys(turns, run.seed)[0]
    weights = _channel(run).weigh(words.ids, words.offsets, edits, draws)
    chosen, lists = resample(weights, offsets, keys, run.nbest)
    best = error_features(words.signatures(), words.offsets, edits, chosen[lists[:-1]])
    heard = Hypotheses(to_strings(texts.take(chosen)), lists, best)
    return put_hypotheses(run, turns.drop_columns("candidates"), heard)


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
    offsets = flat(lists.offsets)
    return lists.flatten(), offsets - offsets[0]
