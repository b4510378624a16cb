"""Write batches as one file, or as a folder of shards."""

from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.pvalue import AsList

from mishear.formats import Output
from mishear.progress import progress_of
from mishear.storage.drafts import Draft
from mishear.transforms.batches import Batch


@dataclass
class WriteTurns(beam.PTransform):
    """Writes batches where `mishear.formats.plan_output` says.

    Gives one dict: the rows `written` and the `files`, after whatever `counts` holds.
    """

    output: Output
    counts: beam.PCollection | None = None
    counter: str | None = "rows_written"

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        draft = Draft(self.output)
        progress_of(batches.pipeline).scratch.append(draft.scratch)
        once = batches.pipeline | "Once" >> beam.Impulse()
        parts = batches | "Spill" >> beam.Map(_spill, draft, self.counter)
        if draft.sharded:
            parts = (
                once
                | "Plan shards" >> beam.FlatMap(_plan_shards, draft, AsList(parts))
                | "Spread" >> beam.Reshuffle()
                | "Write shards" >> beam.Map(_write_shard, draft)
            )
        counts: Any = [{}] if self.counts is None else AsList(self.counts)
        done = once | "Commit" >> beam.Map(_commit, draft, AsList(parts), counts)
        # In a step of its own, so that a retried commit still finds what it needs.
        return once | "Tidy" >> beam.Map(lambda _, done: draft.tidy(done[0]), AsList(done))


def _spill(batch: Batch, draft: Draft, counter: str | None) -> Any:
    if counter:
        Metrics.counter("mishear", counter).inc(len(batch.turns))
    return batch.order, draft.spill(batch.turns)


def _plan_shards(_: Any, draft: Draft, parts: Any) -> Any:
    return draft.plan_shards(parts)


def _write_shard(planned: Any, draft: Draft) -> Any:
    return planned[0], draft.write_shard(planned[1])


def _commit(_: Any, draft: Draft, parts: Any, counts: Any) -> Any:
    return (draft.commit_shards if draft.sharded else draft.join)(parts, counts[0])
