"""The stage graph of `mishear evaluate`."""

from dataclasses import asdict
from typing import Any

import apache_beam as beam

from mishear.evaluation.page import render_page
from mishear.evaluation.report import Report
from mishear.storage.files import absolute, write_file
from mishear.transforms.evaluate import Assess, TallyErrors, shared_channels
from mishear.transforms.reading import ReadTurns, Source


def evaluate(
    pipeline: beam.Pipeline, model: str, source: Source, page: str | None, **settings: Any
) -> beam.PCollection:
    """Gives one dict: the counts of rows, and the `report`. `settings` go to `load_channels`."""
    channels = shared_channels(model, **settings)
    channels.get()  # A bad model or setting should fail before the run starts.

    turns, counts = pipeline | "Read" >> ReadTurns(source)
    tally = turns | "Tally errors" >> TallyErrors(channels)
    report = tally | "Assess" >> Assess(channels)
    if page:
        report = report | "Write page" >> beam.Map(_write, absolute(page), model, source.paths)
    return report | "Sum up" >> beam.Map(_sum_up, beam.pvalue.AsSingleton(counts))


def _write(report: Report, page: str, model: str, files: list[str]) -> Report:
    write_file(page, render_page(report, model, files).encode(errors="replace"))
    return report


def _sum_up(report: Report, counts: dict[str, int]) -> dict[str, Any]:
    return counts | {"report": asdict(report)}
