"""What is to be said: all of it is read and checked before the slow work starts."""

from collections.abc import Iterable

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mishear.errors import MishearError
from mishear.formats import Piece, read_piece
from mishear.formats.checks import REJECTS
from mishear.migration import upgrade
from mishear.model.folder import Model
from mishear.recording.takes import digest
from mishear.semantics.learn import count_utterances
from mishear.semantics.ontology import read_ontology
from mishear.semantics.utterances.speaking import UtteranceModel
from mishear.semantics.utterances.templates import fit_utterances
from mishear.simulation.columns import put, repeat_turns
from mishear.tourist import CORPUS, ONTOLOGY

LONGEST = 1000
"""Characters in a turn. The synthesiser's memory grows with the square of a sentence's length."""


def read_script(pieces: Iterable[Piece], samples: int) -> tuple[list[pa.Table], pa.Table]:
    """Batches of turns, each turn `samples` times, and the rejects."""
    batches, rejects = [], [REJECTS.empty_table()]
    for piece in pieces:
        for turns, bad in read_piece(piece):
            turns, overlong = _split_overlong(turns, piece)
            batches.append(repeat_turns(turns, samples) if samples > 1 else turns)
            rejects += [bad, overlong]
    return batches, pa.concat_tables(rejects)


def load_utterances(model: Model | None) -> UtteranceModel:
    """A model's ways of saying acts or, without one, those of the built-in corpus."""
    if model is not None:
        return UtteranceModel(upgrade(model).tables)
    counts = count_utterances(pq.read_table(CORPUS)).cast({"count": pl.Float64})
    return UtteranceModel(fit_utterances(counts.sort("act", "reference"), read_ontology(ONTOLOGY)))


def has_unsaid(turns: pa.Table) -> bool:
    return "reference" not in turns.column_names or turns["reference"].null_count > 0


def say_acts(turns: pa.Table, utterances: UtteranceModel, seed: int) -> pa.Table:
    """Give a reference to each turn that has only an act."""
    said = []
    for row in turns.to_pylist():
        key = digest(seed, row.get("sample") or 0, row["id"]) % 2**63
        given = row.get("reference")
        said.append(utterances.say(row["act"], key) if given is None else given)
    return put(turns, "reference", pa.array(said, pa.large_string()))


def _split_overlong(turns: pa.Table, piece: Piece) -> tuple[pa.Table, pa.Table]:
    texts = pc.coalesce(*(turns[n] for n in ("reference", "act") if n in turns.column_names))
    overlong = pc.utf8_length(texts).to_numpy() > LONGEST
    rejects = []
    for at in np.flatnonzero(overlong):
        cause = f"turn {turns['id'][at]} has over {LONGEST:,} characters: split it up to record it"
        if not piece.source.settings.keep_rejects:
            raise MishearError(f"{piece.source.label}: {cause}")
        rejects.append({"file": piece.source.label, "cause": cause, "record": texts[at].as_py()})
    return turns.filter(~overlong), pa.Table.from_pylist(rejects, REJECTS)
