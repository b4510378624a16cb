"""The Python interface on one core, beside nlpaug's word deletion on the same sentences."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median
from typing import Any

import mishear
from mishear.channels.registry import CHANNELS
from speed_suite.inputs import Inputs
from speed_suite.processes import pin
from speed_suite.rows import Row

_ROWS = {"short": 200_000, "long": 40_000}
_ROUNDS = 3  # Each on fresh rows, after one more that is not counted.


def targets(inputs: Inputs) -> Iterator[Row]:
    for kind in _ROWS:
        yield from _on_one_core(_texts, inputs, kind)
    yield from _on_one_core(_acts, inputs, "short")


def channels(inputs: Inputs) -> Iterator[Row]:
    for kind in _ROWS:
        yield from _on_one_core(_channels, inputs, kind)


def _texts(inputs: Inputs, kind: str) -> list[Row]:
    lists = _rounds(inputs, kind, _ROWS[kind])
    peer, size = _nlpaug(lists), len(lists[0])
    model, name = inputs.model(kind), f"`hear_many`, {kind} text"
    sim = mishear.load(model, decoder="none")
    sim.hear_many(["start up"])
    first = Row(f"{name}, first batch, with new words", _time(sim.hear_many, lists[0]), size, peer)
    rows = [Row(name, _median(sim.hear_many, lists), size, peer), first]
    real = [inputs.held_out(kind, size)] * len(lists)
    rows.append(Row(f"{name}, unswapped", _median(sim.hear_many, real), size, _nlpaug(real)))

    sim, few = mishear.load(model), [texts[: size // 4] for texts in lists]
    if sim.decoder:
        rows.append(Row(f"{name}, decoded into acts", _median(sim.hear_many, lists), size, peer))
    seconds = _median(_each(sim.hear), [lists[0], *few[1:]])
    return [*rows, Row(f"`hear`, {kind} text", seconds, size // 4, peer)]


def _acts(inputs: Inputs, kind: str) -> list[Row]:
    size, model = inputs.size(_ROWS[kind]), inputs.model(kind)
    lists = [inputs.acts(size, seed) for seed in range(_ROUNDS + 1)]
    peer = _nlpaug(_rounds(inputs, kind, _ROWS[kind]))
    listing, sim = mishear.load(model, nbest=5), mishear.load(model)
    few = [acts[: size // 8] for acts in lists]
    single = _median(_each(lambda act: listing.hear_act(act).nbest), few)
    batched = _median(lambda acts: sim.hear_many(acts, source="act"), lists)
    return [
        Row("`hear_act`, 5-best, decoded", single, size // 8, peer),
        Row("`hear_many`, acts to decoded acts", batched, size, peer),
    ]


def _channels(inputs: Inputs, kind: str) -> list[Row]:
    lists = _rounds(inputs, kind, _ROWS[kind] // 4)
    peer, size, rows = _nlpaug(lists), len(lists[0]), []
    others = [texts[: size // 4] for texts in _rounds(inputs, kind, _ROWS[kind] // 4, seed=100)]
    for channel in CHANNELS[1:]:
        sim = mishear.load(inputs.model(kind), channel=channel, decoder="none")
        name = f"{kind} text, `{channel}`"
        batched = _median(sim.hear_many, lists)
        rows.append(Row(f"`hear_many`, {name}", batched, size, peer))
        if kind == "short":
            rows.append(Row(f"`hear`, {name}", _median(_each(sim.hear), others), size // 4, peer))
    return rows


def _rounds(inputs: Inputs, kind: str, rows: int, seed: int = 0) -> list[list[str]]:
    turns = (inputs.turns(kind, inputs.size(rows), seed + n) for n in range(_ROUNDS + 1))
    return [table["reference"].to_list() for table in turns]


def _nlpaug(lists: list[list[str]]) -> tuple[str, float]:
    from nlpaug.augmenter.word import RandomWordAug

    few = [texts[: len(texts) // 10] for texts in lists]
    return "nlpaug", len(few[0]) / _median(_each(RandomWordAug(action="delete").augment), few)


def _each(call: Callable[[str], object]) -> Callable[[list[str]], None]:
    def loop(texts: list[str]) -> None:
        for text in texts:
            call(text)

    return loop


def _median(call: Callable[[Any], object], rounds: Sequence[object]) -> float:
    return median([_time(call, data) for data in rounds][1:])


def _time(call: Callable[[Any], object], data: object) -> float:
    start = time.perf_counter()
    call(data)
    return time.perf_counter() - start


def _on_one_core(task: Callable[[Inputs, str], list[Row]], inputs: Inputs, kind: str) -> list[Row]:
    """In a new process, because libraries size their thread pools when they are imported."""
    inputs.model(kind)
    cores = os.sched_getaffinity(0)
    pin(1)
    try:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            return process.submit(task, inputs, kind).result()
    finally:
        os.sched_setaffinity(0, cores)
