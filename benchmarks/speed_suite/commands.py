"""Whole processes, from start to exit. Their code is compiled already, except in `first_runs`."""

import os
from collections.abc import Iterator

import jiwer
import polars as pl

from speed_suite.inputs import Inputs, describe
from speed_suite.processes import cpu_seconds, in_new_process, mishear
from speed_suite.rows import Cost, Row

_PIPELINE_ROWS = 100_000
_IN_BEAM = "nlpaug in Beam"
_TRY = "try", "whisper-large", "move $250 to savings"


def transforms(inputs: Inputs) -> Iterator[Row]:
    """With rows that cost next to nothing to get, and between Beam's own reader and writer."""
    size, names = inputs.size(_PIPELINE_ROWS), ["`Simulate`", "stages", "fragment stages"]
    for ends in ("alone", "JSON Lines"):
        peer, *ours = (whole for _, whole in _pipelines(inputs, ["nlpaug", *names], ends))
        for name, spent in zip(names, ours, strict=True):
            yield Row(f"{name} on dicts, {ends}", Cost(spent), size, {_IN_BEAM: size / peer})


def simulate(inputs: Inputs) -> Iterator[Row]:
    size, model, out = inputs.size(10_000_000), inputs.model("short"), inputs.folder / "out.parquet"
    # The peer runs on fewer rows, and must not lose by it, so its start-up is taken off.
    [(start, whole)] = _pipelines(inputs, ["nlpaug"], "Parquet")
    peer = inputs.size(_PIPELINE_ROWS) / (whole - start)
    mishear("simulate", model, inputs.file("short", 1000, "parquet"), "-o", out)
    turns = inputs.file("short", size, "parquet")
    cost, note = (
        mishear("simulate", model, turns, "-o", out),
        describe(pl.read_parquet(turns)[:, 1]),
    )
    yield Row(f"`simulate`, {size:,} rows of Parquet", cost, size, {_IN_BEAM: peer}, note)


def learn(inputs: Inputs) -> Iterator[Row]:
    size, out = inputs.size(1_000_000), inputs.folder / "out"
    yield Row("`learn` on DSTC2", _best("learn", inputs.logs("short"), "-o", out))
    pairs = inputs.file("short", size, "parquet", paired=True)
    few = pl.read_parquet(pairs, n_rows=size // 5)
    spent = cpu_seconds(
        jiwer.process_words, few["reference"].to_list(), few["hypothesis"].to_list()
    )
    cost = mishear("learn", pairs, "--channel", "contextual", "-o", out)
    note = describe(pl.read_parquet(pairs)["reference"])
    yield Row(f"`learn`, {size:,} pairs", cost, size, {"jiwer": len(few) / spent}, note)


def learn_on_a_base(inputs: Inputs) -> Iterator[Row]:
    for size in map(inputs.size, (1000, 10_000)):
        pairs = inputs.folder / "pairs.parquet"
        pl.read_ndjson(inputs.logs("long"), n_rows=size).write_parquet(pairs)
        cost = mishear("learn", pairs, "--base", "whisper-small", "-o", inputs.folder / "out")
        yield Row(f"`learn --base`, {size:,} long pairs", cost)


def small_jobs(inputs: Inputs) -> Iterator[Row]:
    model, rows = inputs.model("short"), inputs.file("short", 1000, "jsonl")
    yield Row("`try`, a ready-made model", _best(*_TRY))
    yield Row("`try`, an act", _best("try", model, "inform(food=thai)"))
    out = inputs.folder / "out.jsonl"
    yield Row("`simulate`, 1,000 rows", _best("simulate", model, rows, "-o", out))
    yield Row("`inspect`", _best("inspect", model, "cheap"))
    yield Row("`--help`", _best("--help"))


def first_runs(inputs: Inputs) -> Iterator[Row]:
    """With only the kernels that installing compiles. After editing one, install again."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    for command in (_TRY, ("demo",)):
        empty = others | {"NUMBA_CACHE_DIR": str(inputs.folder / f"cache-{command[0]}")}
        cost = mishear(*command, folder=inputs.folder, environment=empty)
        yield Row(f"First `{command[0]}` after installing", cost)


def confusable(inputs: Inputs) -> Iterator[Row]:
    ontology, menu = inputs.corpora / "dstc2/ontology.json", inputs.folder / "menu.txt"
    yield Row("`confusable` on DSTC2's ontology", _best("confusable", ontology))
    real = inputs.held_out("ready-short", "reference")["reference"].unique(maintain_order=True)
    menu.write_text("\n".join(sentences := real.head(inputs.size(1000))))
    cost = mishear("confusable", menu)
    yield Row(f"`confusable`, {len(sentences):,} sentences", cost, note=describe(sentences))


def test(inputs: Inputs) -> Iterator[Row]:
    for size in map(inputs.size, (1000, 10_000)):
        cases = inputs.file("ready-short", size, "jsonl")
        cost = mishear("test", "whisper-small", cases, "--bot", "string:capwords", "--json")
        yield Row(f"`test`, {size:,} cases, ten samples of each", cost)


def evaluate(inputs: Inputs) -> Iterator[Row]:
    model, check = inputs.model("short"), inputs.logs("short", "check")
    for size in map(inputs.size, (5000, 50_000)):
        turns = inputs.folder / "turns.parquet"
        pl.read_ndjson(check).drop("id").sample(size, with_replacement=True, seed=0).write_parquet(
            turns
        )
        cost = mishear("evaluate", model, turns, "-o", inputs.folder / "out.html")
        yield Row(f"`evaluate`, {size:,} turns of DSTC2", cost)


def dialogues(inputs: Inputs) -> Iterator[Row]:
    count, domain = inputs.size(10_000), inputs.corpora / "dstc2"
    files = "--ontology", domain / "ontology.json", "--venues", domain / "restaurants.csv"
    talk = "dialogues", inputs.model("short"), *files, "-o", inputs.folder / "out.jsonl"
    mishear(*talk, "-n", 10)
    yield Row(f"`dialogues`, {count:,}", mishear(*talk, "-n", count), count)


def _best(*arguments: object) -> Cost:
    """Of two runs, since the first may compile."""
    return min((mishear(*arguments) for _ in range(2)), key=lambda cost: cost.cpu)


def _pipelines(inputs: Inputs, names: list[str], ends: str) -> list[list[float]]:
    from speed_suite.pipelines import seconds

    suffix = "jsonl" if ends == "JSON Lines" else "parquet"
    files = (inputs.file("short", rows, suffix) for rows in (100, inputs.size(_PIPELINE_ROWS)))
    return in_new_process(seconds, names, inputs.model("short"), ends, *files)
