"""The Python interface on one core, beside word deletion by other libraries on the same text."""

from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import Any

import jiwer
import numpy as np
import polars as pl

import mishear
from speed_suite.inputs import Inputs, describe
from speed_suite.processes import cpu_seconds, in_new_process
from speed_suite.rows import Cost, Row

Task = Callable[[Inputs, str], Iterator[Row]]
Rounds = list[list[str]]

_ROWS = 15_000
_ROUNDS = 4  # Each on fresh rows. The first is not counted.
_WER_ROWS = 3000
_PLAIN = jiwer.Compose([jiwer.ToLowerCase(), jiwer.RemovePunctuation(), jiwer.wer_default])


def on_one_core(task: Task, kinds: Sequence[str], inputs: Inputs) -> Iterator[Row]:
    for kind in kinds:
        inputs.model(kind)
        yield from in_new_process(_listed, task, inputs, kind)


def texts(inputs: Inputs, kind: str) -> Iterator[Row]:
    rounds = _rounds(inputs.sentences(kind, inputs.size(_ROWS) * _ROUNDS))
    sim, name = mishear.load(inputs.model(kind), decoder="none"), f"`hear_many`, {kind}"
    sim.hear_many(["start up at 7:30"])
    first = Cost(cpu_seconds(sim.hear_many, rounds[0]))
    batched = _batched(name, sim, rounds)
    yield batched
    yield Row(f"{name}, first batch", first, batched.items, batched.peers)

    real = inputs.held_out(kind, "reference")["reference"]
    repeated = real[np.arange(inputs.size(_ROWS) * _ROUNDS) % len(real)]
    yield _batched(f"{name}, real turns over and over", sim, _rounds(repeated))

    sim = mishear.load(inputs.model(kind))
    if sim.decoder:
        yield Row(f"{name}, decoded", _median(sim.hear_many, rounds), batched.items, batched.peers)
    yield _single(f"`hear`, {kind}", sim.hear, rounds)


def swapped(inputs: Inputs, kind: str) -> Iterator[Row]:
    rounds = _rounds(inputs.swapped(kind, inputs.size(_ROWS) * _ROUNDS)["reference"])
    sim = mishear.load(inputs.model(kind), decoder="none")
    yield _batched(f"`hear_many`, {kind}, words swapped", sim, rounds)


def numbers(inputs: Inputs, kind: str) -> Iterator[Row]:
    sim = mishear.load(inputs.model(kind))
    for size in map(inputs.size, (_ROWS // 4, _ROWS * 10 // 4)):
        rounds = _rounds(inputs.sentences(kind, size * _ROUNDS, numbers=1.0))
        yield _batched(f"`hear_many`, {size:,} {kind}, all with a number", sim, rounds)


def acts(inputs: Inputs, kind: str) -> Iterator[Row]:
    size, model = inputs.size(_ROWS), inputs.model(kind)
    rounds = _rounds(pl.Series(inputs.acts(size * _ROUNDS)))
    peer = _nlpaug(_rounds(inputs.sentences(kind, size * _ROUNDS)))
    listing, sim = mishear.load(model, nbest=5), mishear.load(model)
    single = _median(_each(lambda act: listing.hear_act(act).nbest), _fewer(rounds))
    yield Row("`hear_act`, 5-best, decoded", single, size // 4, peer)
    batched = _median(lambda acts: sim.hear_many(acts, source="act"), rounds)
    yield Row("`hear_many`, acts to decoded acts", batched, size, peer)


def channels(inputs: Inputs, kind: str) -> Iterator[Row]:
    rounds = _rounds(inputs.sentences(kind, inputs.size(_ROWS) * _ROUNDS))
    for channel in ("fragment", "phonetic", "fixed"):
        sim = mishear.load(inputs.model(kind), channel=channel, decoder="none")
        yield _single(f"`hear`, {kind}, `{channel}`", sim.hear, rounds)
        yield _batched(f"`hear_many`, {kind}, `{channel}`", sim, rounds)


def _batched(name: str, sim: mishear.Simulator, rounds: Rounds) -> Row:
    from fasttextaug.augmenter.word import RandomWordAug

    size, cost = len(rounds[0]), _median(sim.hear_many, rounds)
    fastest = size / _median(RandomWordAug(action="delete").augment, rounds).cpu
    said = [text for text in rounds[-1][:_WER_ROWS] if any(map(str.isalnum, text))]
    wer = jiwer.wer(said, sim.hear_many(said)["hypothesis"].to_pylist(), _PLAIN, _PLAIN)
    note = f"{describe(pl.concat(map(pl.Series, rounds)))}; WER {wer:.1%}"
    return Row(name, cost, size, _nlpaug(rounds) | {"fasttextaug": fastest}, note)


def _single(name: str, hear: Callable[[str], object], rounds: Rounds) -> Row:
    few = _fewer(rounds)
    return Row(name, _median(_each(hear), few), len(few[0]), _nlpaug(rounds))


def _nlpaug(rounds: Rounds) -> dict[str, float]:
    from nlpaug.augmenter.word import RandomWordAug

    few = _fewer(rounds, 10)
    return {"nlpaug": len(few[0]) / _median(_each(RandomWordAug(action="delete").augment), few).cpu}


def _rounds(texts: pl.Series) -> Rounds:
    size = len(texts) // _ROUNDS
    return [texts.slice(at * size, size).to_list() for at in range(_ROUNDS)]


def _fewer(rounds: Rounds, times: int = 4) -> Rounds:
    return [texts[: len(texts) // times] for texts in rounds]


def _each(call: Callable[[str], object]) -> Callable[[list[str]], None]:
    def loop(texts: list[str]) -> None:
        for text in texts:
            call(text)

    return loop


def _median(call: Callable[[Any], object], rounds: Sequence[object]) -> Cost:
    return Cost(median([cpu_seconds(call, data) for data in rounds][1:]))


def _listed(task: Task, inputs: Inputs, kind: str) -> list[Row]:
    return list(task(inputs, kind))
