"""The question that a turn answers: the type of the system's last act, such as `expl-conf`."""

import re
from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mishear.compiled.strings import hash_strings, to_arrow, to_strings

_FEWEST_TURNS = 20
_first_type = re.compile(r"[^(|]*").match


def question_of(system_act: str | None) -> str:
    """`offer(name=x)|inform(food=thai)` is `offer`. With no system act it is empty."""
    found = _first_type("" if system_act is None else str(system_act))
    return found[0].strip() if found else ""


def system_acts(turns: pa.Table) -> pa.ChunkedArray | None:
    return turns["system_act"] if "system_act" in turns.column_names else None


@lru_cache(maxsize=1 << 14)
def question_hash(system_act: str | None) -> int:
    """0 where there is no question."""
    return _hash(question_of(system_act))


def question_hashes(acts: Any) -> np.ndarray:
    """`question_hash` for each act of a column. With no column, one 0 stands for all."""
    if acts is None:
        return np.zeros(1, np.int64)
    coded = pc.dictionary_encode(to_arrow(to_strings(acts)))
    hashes = hash_strings([question_of(act) for act in coded.dictionary.to_pylist()])
    return hashes[coded.indices.to_numpy()]


def common_questions(turns: pa.Table) -> pa.Array:
    """Each turn's question, left empty where too few turns have it to learn anything of it."""
    acts = system_acts(turns) or pa.nulls(turns.num_rows)
    questions = [question_of(act) for act in to_arrow(to_strings(acts)).to_pylist()]
    uses = Counter(questions)
    return pa.array([q if uses[q] >= _FEWEST_TURNS else "" for q in questions], pa.large_string())


@lru_cache(maxsize=1 << 10)
def _hash(question: str) -> int:
    return int(hash_strings([question])[0])
