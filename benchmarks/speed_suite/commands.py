"""Whole processes, from start to exit, once their code is compiled."""

import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from speed_suite.inputs import Inputs
from speed_suite.processes import Cost, measure, mishear
from speed_suite.rows import Row

_SCRIPTS = Path(__file__).with_name("scripts.py")
_LARGE_FORMATS = ("parquet", "jsonl", "avro")
_PEER_ROWS = 150_000


def small_jobs(inputs: Inputs) -> Iterator[Row]:
    model, out = inputs.model("short"), inputs.folder / "out"
    rows = inputs.file("short", 1000, "jsonl")
    jobs: list[tuple[str, list[object]]] = [
        ("`learn` on DSTC2", ["learn", inputs.logs("short"), "-o", out]),
        ("`simulate`, 1,000 rows", ["simulate", model, rows, "-o", f"{out}.jsonl"]),
        ("`try`, text", ["try", model, "a cheap place that serves quesadillas"]),
        ("`try`, a ready-made model", ["try", "whisper-large", "move $250 to savings"]),
        ("`try`, an act", ["try", model, "inform(food=thai)"]),
        ("`inspect`", ["inspect", model, "cheap"]),
        ("`--help`", ["--help"]),
    ]
    for name, arguments in jobs:
        yield _row(name, min(mishear(*arguments) for _ in range(2)))


def simulate(inputs: Inputs) -> Iterator[Row]:
    size = inputs.size(10_000_000)
    for suffix in _LARGE_FORMATS:
        name, peer = f"`simulate`, {size:,} short, {suffix}", _beam_peer(inputs, "short", suffix)
        cost = _simulate(inputs, "short", size, suffix)
        yield _row(name, cost, size, peer)
        if suffix == "parquet":
            alone = "itself on one core", size / _simulate(inputs, "short", size, suffix, 1).seconds
            yield _row(f"{name}, two cores", cost, size, alone)
    size, peer = inputs.size(2_000_000), _beam_peer(inputs, "long", "parquet")
    cost = _simulate(inputs, "long", size, "parquet")
    yield _row(f"`simulate`, {size:,} long, parquet", cost, size, peer)


def formats(inputs: Inputs) -> Iterator[Row]:
    size = inputs.size(1_000_000)
    for suffix in (*_LARGE_FORMATS, "jsonl.gz", "json", "csv", "tsv", "txt"):
        cost = _simulate(inputs, "short", size, suffix)
        yield _row(f"`simulate`, {size:,} short, {suffix}", cost, size)


def learn(inputs: Inputs) -> Iterator[Row]:
    for kind, rows in (("short", 1_000_000), ("long", 200_000)):
        size = inputs.size(rows)
        fewer = inputs.file(kind, size // 5, "parquet", paired=True)
        peer = "jiwer", _rate_of("jiwer", fewer, inputs)
        name, cost = _learn(inputs, kind, size)
        yield _row(name, cost, size, peer)


def learn_large(inputs: Inputs) -> Iterator[Row]:
    size = inputs.size(10_000_000)
    yield _row(*_learn(inputs, "short", size), size)


def tools(inputs: Inputs) -> Iterator[Row]:
    model, out = inputs.model("short"), inputs.folder / "out"
    ontology, count = inputs.corpora / "dstc2/ontology.json", inputs.size(10_000)
    check, few = inputs.logs("short", "check"), inputs.folder / "few.jsonl"
    few.write_bytes(b"\n".join(check.read_bytes().splitlines()[:300]))
    mishear("evaluate", model, few, "--json")  # So that the code is compiled.
    yield _row("`evaluate` on DSTC2", mishear("evaluate", model, check, "-o", f"{out}.html"))
    cost = min(mishear("confusable", ontology) for _ in range(2))
    yield _row("`confusable` on DSTC2's ontology", cost)
    venues = inputs.corpora / "dstc2/restaurants.csv"
    talk = "dialogues", model, "--ontology", ontology, "--venues", venues, "-o", f"{out}.jsonl"
    mishear(*talk, "-n", 10)
    yield _row(f"`dialogues`, {count:,}", mishear(*talk, "-n", count), count)


def transforms(inputs: Inputs) -> Iterator[Row]:
    """The public PTransforms, between Beam's own reader and writer of one dict a row."""
    size, model = inputs.size(_PEER_ROWS), inputs.model("short")
    turns, peer = inputs.file("short", size, "jsonl"), _beam_peer(inputs, "short", "jsonl")
    for name in ("Simulate", "stages", "fragment stages"):
        rate = _rate_of(name, turns, inputs, model)
        yield Row(f"PTransforms on dicts, imports aside: {name}", size / rate, size, peer)
    pairs = inputs.file("short", size, "jsonl", paired=True)
    rate = _rate_of("Learn", pairs, inputs, inputs.folder / "out")
    yield Row("PTransforms on dicts, imports aside: Learn", size / rate, size)


def _simulate(inputs: Inputs, kind: str, size: int, suffix: str, cores: int = 2) -> Cost:
    turns, out = inputs.file(kind, size, suffix), inputs.folder / f"heard.{suffix}"
    cost = mishear("simulate", inputs.model(kind), turns, "-o", out, cores=cores)
    out.unlink()
    return cost


def _learn(inputs: Inputs, kind: str, size: int) -> tuple[str, Cost]:
    inputs.model("short")  # So that the code is compiled.
    pairs = inputs.file(kind, size, "parquet", paired=True)
    cost = mishear("learn", pairs, "--channel", "contextual", "-o", inputs.folder / "out")
    distinct = pl.read_parquet(pairs).select("reference", "hypothesis").hash_rows().n_unique()
    return f"`learn --channel contextual`, {size:,} {kind} ({distinct / size:.0%} distinct)", cost


def _beam_peer(inputs: Inputs, kind: str, suffix: str) -> tuple[str, float]:
    turns = inputs.file(kind, inputs.size(_PEER_ROWS), suffix)
    return "Beam and nlpaug", _rate_of("nlpaug", turns, inputs)


def _rate_of(script: str, turns: Path, inputs: Inputs, model: Path | str = "") -> float:
    """Rows a second, imports aside: a peer is run on fewer rows, and must not lose by it."""
    result = inputs.folder / "rate"
    measure(sys.executable, _SCRIPTS, script, turns, result, model)
    return float(result.read_text())


def _row(
    name: str,
    cost: Cost,
    items: int | None = None,
    peer: tuple[str, float] | None = None,
) -> Row:
    return Row(name, cost.seconds, items, peer, cost.gigabytes)
