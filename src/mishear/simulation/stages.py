"""The stages of simulation (Schatzmann 2007, section 2), and their order.

Each is a function from a table of turns to a table of turns. `hear_many`, `Simulate` and Beam YAML
all run `STAGES`.
"""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mishear.channels.batch import Hypotheses, References, context_hashes, to_references
from mishear.compiled.pinned import pin
from mishear.compiled.random import mix
from mishear.compiled.strings import to_arrow, to_strings
from mishear.confidence.cells import BY_ACT
from mishear.confidence.drawing import Scoring, draw_scores
from mishear.corpus.keys import SAYING, turn_keys
from mishear.errors import MishearError
from mishear.schemas import RESULTS
from mishear.semantics.keys import understanding
from mishear.semantics.questions import system_acts
from mishear.simulation.blocks import Run
from mishear.simulation.columns import (
    FEATURES,
    error_features,
    hypotheses_of,
    list_offsets,
    put,
    put_error_features,
    put_result,
    repeat_turns,
    whole,
)
from mishear.text import labels
from mishear.text.speaking import speak_many

Stage = Callable[[Run, pa.Table], pa.Table]

SPOKEN = "_spoken"
"""A column that lives from `speak_expressions` to `write_hypotheses`."""


def number_samples(run: Run, turns: pa.Table) -> pa.Table:
    """Repeat each turn `samples` times, numbered in `sample`."""
    return repeat_turns(turns, run.samples)


def generate_utterances(run: Run, turns: pa.Table) -> pa.Table:
    """Put the act into words where there is no reference, or everywhere if `source` is "act"."""
    names, source = turns.column_names, run.source
    given = turns["reference"] if "reference" in names and source != "act" else None
    if given is not None and not given.null_count:
        return turns
    spoken = np.ones(turns.num_rows, bool) if given is None else given.is_null().to_numpy()
    unspoken = spoken
    if source != "text" and "act" in names:
        unspoken = spoken & turns["act"].is_null().to_numpy()
    if unspoken.any():
        wanted = {None: "reference or act", "text": "reference", "act": "act"}[source]
        raise MishearError(f"turn {turns['id'][int(unspoken.argmax())]} has no {wanted}")
    if not turns.num_rows:
        return put(turns, "reference", to_arrow(to_strings([])))
    keys, asked, utterances = _act_keys(run, turns), system_acts(turns), run.blocks.utterances
    if given is None:
        return put(turns, "reference", utterances.say_many(turns["act"], keys, asked))
    asked = None if asked is None else asked.filter(spoken)
    said = utterances.say_many(turns["act"].filter(spoken), keys[spoken], asked)
    return put(turns, "reference", pc.replace_with_mask(whole(given.cast(said.type)), spoken, said))


def speak_expressions(run: Run, turns: pa.Table) -> pa.Table:
    """Add the reference's spoken form, in which "$15" is "fifteen dollars"."""
    if run.grammar is not None:  # Its phrases are matched, and given back, as they are written.
        return put(turns, SPOKEN, turns["reference"])
    keys, language = turn_keys(turns, run.seed)[0], run.blocks.model.manifest["language"]
    return put(turns, SPOKEN, speak_many(turns["reference"], language, keys))


def as_spoken(run: Run, turns: pa.Table) -> References:
    """What a channel hears."""
    if SPOKEN not in turns.column_names:
        turns = speak_expressions(run, turns)
    return to_references(put(turns, "reference", turns[SPOKEN]), run.seed)


def mishear_words(run: Run, turns: pa.Table) -> pa.Table:
    """Pass the spoken form through the channel, for a `hypothesis` and any `nbest`.

    Where `speak_expressions` has not run, this does its work and that of `write_hypotheses` too.
    """
    heard = run.blocks.channel.hear(as_spoken(run, turns), run.nbest, run.odds, run.grammar)
    return put_hypotheses(run, turns, heard)


def put_hypotheses(run: Run, turns: pa.Table, heard: Hypotheses) -> pa.Table:
    turns = put_error_features(turns, heard.error_features)
    texts = to_arrow(heard.texts, heard.offsets[-1])
    turns = _put_lists(run, turns, texts, heard.offsets)
    return turns if SPOKEN in turns.column_names else _write(run, turns)


def _put_lists(run: Run, turns: pa.Table, texts: pa.Array, offsets: np.ndarray) -> pa.Table:
    if run.blocks.settings.nbest:
        entries = pa.StructArray.from_arrays([texts], ["hypothesis"])
        turns = put(turns, "nbest", pa.LargeListArray.from_arrays(offsets, entries))
    return put_result(turns, "hypothesis", texts)


def write_hypotheses(run: Run, turns: pa.Table) -> pa.Table:
    """Write each hypothesis as the recogniser would: its digits, capitals and punctuation."""
    if "hypothesis" not in turns.column_names:
        raise MishearError("hypotheses are written after the words have been misheard")
    return _write(run, turns.drop_columns(SPOKEN)) if SPOKEN in turns.column_names else turns


def _write(run: Run, turns: pa.Table) -> pa.Table:
    if run.grammar is not None:
        return turns
    offsets, keys = list_offsets(turns), turn_keys(turns, run.seed)[0]
    lists = run.blocks.writer.write_lists(hypotheses_of(turns), offsets, turns["reference"], keys)
    return _put_lists(run, turns, *lists)


def decode_acts(run: Run, turns: pa.Table) -> pa.Table:
    """Add `heard_act`, if the model has a decoder."""
    if run.blocks.decoder is None:
        return turns
    owners = np.repeat(np.arange(turns.num_rows), np.diff(list_offsets(turns)))
    asked, keys = system_acts(turns), _act_keys(run, turns)[owners]
    asked = None if asked is None else asked.take(owners)
    acts = run.blocks.decoder.decode_many(hypotheses_of(turns), asked, keys)
    return put_result(turns, "heard_act", acts)


def _act_keys(run: Run, turns: pa.Table) -> np.ndarray:
    return mix(turn_keys(turns, run.seed)[0], SAYING)


def score_confidence(run: Run, turns: pa.Table) -> pa.Table:
    """Add `confidence`, which is null where the model has no scores to draw from."""
    if FEATURES not in turns.column_names:
        raise MishearError("confidence is scored after the words have been misheard")
    offsets, cells = list_offsets(turns), run.blocks.channel.cells(run.grammar)
    scores = pa.nulls(offsets[-1], pa.float64())
    if cells is not None:
        understood = np.full(turns.num_rows, -1)
        if BY_ACT in cells.levels and {"act", "heard_act"} <= set(turns.column_names):
            understood = understanding(turns["act"], turns["heard_act"])
        keys, context = turn_keys(turns, run.seed)[0], context_hashes(turns)
        features, drawn = error_features(turns), np.empty(offsets[-1])
        draw_scores(pin(Scoring(cells, keys, context, offsets, features, understood, drawn)))
        scores = pa.array(drawn)
    turns = put_result(turns.drop_columns(FEATURES), "confidence", scores)
    results = [name for name in RESULTS if name in turns.column_names]
    others = [at for at, name in enumerate(turns.column_names) if name not in results]
    return turns.select([*others, *results])


def carry_labels(run: Run, turns: pa.Table) -> pa.Table:
    """Move entity spans and BIO tags to their places in the hypothesis."""
    return labels.carry_labels(turns)


STAGES: tuple[Stage, ...] = (
    number_samples,
    generate_utterances,
    speak_expressions,
    mishear_words,
    write_hypotheses,
    decode_acts,
    score_confidence,
    carry_labels,
)

BEFORE_CHANNEL = STAGES[: STAGES.index(mishear_words)]
"""These may begin a pipeline, and give the text that the dial is tuned on."""


def run_stages(run: Run, turns: pa.Table, stages: Iterable[Stage] = STAGES) -> pa.Table:
    for stage in stages:
        turns = stage(run, turns)
    return turns
