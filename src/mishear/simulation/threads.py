"""Run the stages on a large table a piece at a time, on every core that the caller may use."""

import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import pyarrow as pa

from mishear.forking import usable_cores
from mishear.simulation.blocks import Run
from mishear.simulation.stages import STAGES, decode_acts, run_stages, speak_expressions

_MOST_ROWS = 8192
_LEAST_BYTES = 50_000  # Of text in a piece. With less, handing it over costs more than it saves.

# A user's decoder need not be safe on threads, and a label's fault names its row in the table.
_FIRST, _LAST = STAGES.index(speak_expressions), STAGES.index(decode_acts)


def run_in_pieces(run: Run, turns: pa.Table) -> pa.Table:
    """The rows of `run_stages`, however many the pieces and threads."""
    turns = run_stages(run, turns, STAGES[:_FIRST])
    rows, threads = turns.num_rows, _usable_threads()
    count = max(-(-rows // _MOST_ROWS), min(threads, turns["reference"].nbytes // _LEAST_BYTES))
    if count < 2:
        return run_stages(run, turns, STAGES[_FIRST:])
    size = -(-rows // count)
    pieces = [turns.slice(start, size) for start in range(0, rows, size)]
    each = _pool(threads, os.getpid()).map if threads > 1 else map
    heard = each(partial(run_stages, run, stages=STAGES[_FIRST:_LAST]), pieces)
    return run_stages(run, pa.concat_tables(heard).combine_chunks(), STAGES[_LAST:])


def _usable_threads() -> int:
    """As many as Arrow uses. A caller on a worker thread or process has shared the cores out."""
    if multiprocessing.parent_process() or threading.current_thread() != threading.main_thread():
        return 1
    return min(pa.cpu_count(), usable_cores())


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Kept, as a channel builds tables for each thread. A forked process gets its own."""
    return ThreadPoolExecutor(threads, "mishear")
