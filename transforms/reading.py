"""Read corpus files as batches, each worker taking its own ranges of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from mishear.formats import Paired, Piece, ReadSettings, plan, plan_output, read_piece
from mishear.storage.files import AnyFiles, refuse_overwrite
from mishear.transforms.batches import Batch, RunJobs, place_within
from mishear.transforms.writing import WriteTurns


class Source:
    """Files to read, found and checked at once. Bad rows stop the run, or go to `rejects`."""

    def __init__(
        self,
        paths: Sequence[str | Paired],
        settings: ReadSettings,
        rejects: str | None = None,
    ) -> None:
        files = AnyFiles()
        self.pieces = plan(paths, replace(settings, files=files, keep_rejects=bool(rejects)))
        self.paths = sorted({piece.path for piece in self.pieces})
        self.paths += [str(path.hyp) for path in paths if isinstance(path, Paired)]
        self.rejects = None
        if rejects:
            refuse_overwrite(rejects, self.paths)
            self.rejects = plan_output(rejects, files=files)


@dataclass
class ReadTurns(beam.PTransform):
    """Reads files. Gives their batches, and one dict that counts rows `read` and `rejected`."""

    source: Source

    def expand(self, begin: beam.pvalue.PBegin) -> Any:
        read = begin | "Read" >> RunJobs(self.source.pieces, _read, ("rejects", "rows"))
        read.rejects.element_type = Batch
        awaited = [beam.pvalue.AsList(read.rows)]
        if self.source.rejects:
            written = read.rejects | "Set aside" >> WriteTurns(self.source.rejects, counter=None)
            awaited.append(beam.pvalue.AsList(written))
        counts = begin | "Once" >> beam.Impulse() | "Count" >> beam.Map(_add_up, *awaited)
        return read.batches, counts


def _read(_: int, piece: Piece) -> Iterator[Any]:
    good = bad = 0
    for number, (turns, rejects) in enumerate(read_piece(piece)):
        good, bad = good + len(turns), bad + len(rejects)
        order = place_within(piece.index, number)
        if len(rejects) or not order:  # The first one replaces an earlier run's rejects.
            yield beam.TaggedOutput("rejects", Batch(order, rejects))
        yield Batch(order, turns)
    Metrics.counter("mishear", "rows_read").inc(good + bad)
    Metrics.counter("mishear", "rows_rejected").inc(bad)
    yield beam.TaggedOutput("rows", (good, bad))


def _add_up(_: Any, rows: Any, *awaited: Any) -> dict[str, int]:
    return {"read": sum(map(sum, rows)), "rejected": sum(bad for _, bad in rows)}
