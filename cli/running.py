"""From a command's arguments to a pipeline's source, output and run. Import it inside `run`."""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from mishear.cli.progress import show_progress
from mishear.errors import MishearError
from mishear.formats import Output, Paired, ReadSettings, parse_columns, plan_output
from mishear.formats.files import create_whole, is_stream
from mishear.pipelines import running
from mishear.progress import Progress
from mishear.storage.drafts import check_shard_folder, is_folder
from mishear.storage.files import AnyFiles, refuse_overwrite
from mishear.transforms.reading import Source

_COUNTS = ("read", "rejected", "written", "files")


def source_of(
    args: argparse.Namespace, paths: Sequence[str], purpose: str, **settings: Any
) -> Source:
    """The corpus that `add_reading_options` describes. `settings` are further `ReadSettings`."""
    inputs: list[str | Paired] = list(paths)
    ref, hyp = getattr(args, "ref", None), getattr(args, "hyp", None)
    if bool(ref) != bool(hyp):
        raise MishearError("--ref and --hyp go together")
    if ref and hyp:
        inputs.append(Paired(ref, hyp))
    if not inputs:
        raise MishearError("name a corpus file, or give --ref and --hyp")
    reading = ReadSettings(
        purpose=purpose,
        columns=parse_columns(args.column),
        encoding=args.encoding,
        format=args.input_format,
        **settings,
    )
    return Source(inputs, reading, args.rejects)


def check_outputs(args: argparse.Namespace, reads: Sequence[str]) -> None:
    """Refuse an output that would overwrite something read, or another output."""
    taken = list(reads)
    for option in ("output", "rejects"):
        path = getattr(args, option, None)
        if path and not (option == "output" and "format" in args and is_stream(path)):
            refuse_overwrite(path, taken)
            taken.append(path)


@contextmanager
def output_of(
    args: argparse.Namespace, reads: Sequence[str] = (), source: Source | None = None
) -> Iterator[Output]:
    """Where `add_output_options` says to write. Standard output gets its rows on leaving."""
    check_outputs(args, [*reads, *(source.paths if source else ())])
    if is_folder(args.output):
        if not args.format:
            raise MishearError(f"{args.output} is a folder: give its shards a --format")
        check_shard_folder(args.output)
    output = plan_output(args.output, args.format, source.pieces if source else (), AnyFiles())
    if not is_stream(args.output):
        yield output
        return
    with tempfile.TemporaryDirectory(prefix="mishear-") as folder:
        spooled = os.path.join(folder, "output")
        yield output.shard(spooled)
        with open(spooled, "rb") as rows, create_whole(args.output, output.files) as stream:
            shutil.copyfileobj(rows, stream)


def run_pipeline(args: argparse.Namespace, title: str, graph: running.Graph, beside: str) -> Any:
    """Run a graph with progress shown. Its counts go into the run's summary."""
    progress = Progress()
    with show_progress(title, progress):
        result = running.run(graph, beside, args.beam_options, progress)
    args.counts |= {name: result[name] for name in _COUNTS if name in result}
    if result.get("rejected"):
        print(
            f"Set aside {result['rejected']:,} of {result['read']:,} rows in {args.rejects}",
            file=sys.stderr,
        )
    return result
