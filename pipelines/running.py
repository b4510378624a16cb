"""Run a stage graph on any runner, bring back its result, and say in one line why it failed."""

import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions
from apache_beam.portability.api import beam_job_api_pb2

from mishear.errors import MishearError
from mishear.pipelines.options import beam_options, python_options
from mishear.pipelines.ports import is_portable, loopback_workers, refuse_open_ports
from mishear.progress import Progress
from mishear.storage.files import (
    AnyFiles,
    absolute,
    missing_folders,
    parent,
    read_file,
    remove_folder,
    write_file,
)
from mishear.storage.scratch import give_up, scratch_in

Graph = Callable[[beam.Pipeline], beam.PCollection]

_STEP = re.compile(r" \[while running '.*", re.DOTALL)
_WORKER_ERROR = re.compile(r"^(?:RuntimeError: )*([\w.]+): (.*?) \[while running '", re.MULTILINE)


class RunFailed(OSError):
    """The runner or the storage failed, so another attempt may succeed."""


def run(
    graph: Graph,
    beside: str,
    options: PipelineOptions | None = None,
    progress: Progress | None = None,
) -> Any:
    """Run a graph that gives one JSON value, and return that value.

    From a cluster it comes back through a file `beside` the output, which every worker can reach.
    """
    options, progress = options or beam_options(), progress or Progress()
    local = options.view_as(StandardOptions).runner == "FnApiRunner"
    pipeline = _pipeline(options)
    vars(pipeline)["mishear_progress"] = progress
    with tempfile.TemporaryDirectory() as private, _tidying(progress, beside):
        folder = private if local else absolute(beside) if beside.endswith("/") else parent(beside)
        result = scratch_in(folder)
        _ = graph(pipeline) | "Report" >> beam.Map(_report, result)
        with loopback_workers(pipeline):
            _finish(pipeline, local)
        try:
            return json.loads(read_file(result))
        finally:
            AnyFiles().delete(result)


@contextmanager
def _tidying(progress: Progress, output: str) -> Iterator[None]:
    """Stop whatever still runs, and remove unfinished output."""
    new_folders = missing_folders(output)
    try:
        yield
    finally:
        progress.stopped = progress.stopped or "the run was stopped"
        for scratch in progress.scratch:
            give_up(scratch)
            with suppress(OSError):  # Storage that is down must not hide why the run failed.
                remove_folder(scratch)
        for path in new_folders:
            with suppress(OSError):  # One that now holds output stays.
                os.rmdir(path)


def _pipeline(options: PipelineOptions) -> beam.Pipeline:
    try:
        pipeline = beam.Pipeline(options=options)
    except ValueError as error:
        raise MishearError(str(error)) from error
    refuse_open_ports(pipeline)
    if is_portable(pipeline):
        _check_flags_before_submitting(pipeline.runner, list(options._flags or ()))
    return pipeline


def _check_flags_before_submitting(runner: Any, flags: list[str]) -> None:
    """Beam drops an option that neither it nor the job server knows. Refuse it instead."""
    connect = runner.create_job_service

    def connect_and_check(options: PipelineOptions) -> Any:
        handle = connect(options)
        request = beam_job_api_pb2.DescribePipelineOptionsRequest()
        described = handle.job_service.DescribePipelineOptions(request)
        known = {*python_options(), *(f"--{option.name}" for option in described.options)}
        for name in (flag.partition("=")[0] for flag in flags if flag.startswith("--")):
            if name not in known:
                hints = (f": did you mean {close}?" for close in get_close_matches(name, known, 1))
                raise MishearError(f"unknown option {name}{''.join(hints)}")
        return handle

    runner.create_job_service = connect_and_check


def _finish(pipeline: beam.Pipeline, local: bool) -> None:
    running = None
    try:
        running = pipeline.run(test_runner_api=False)
        running.wait_until_finish()
    except KeyboardInterrupt:
        if running and not local:
            running.cancel()
        raise
    except MishearError as error:
        raise MishearError(_STEP.sub("", str(error))) from error
    except Exception as error:
        if str(error).startswith("KeyboardInterrupt"):  # Beam wraps one that lands in a step.
            raise KeyboardInterrupt from error
        kind, cause = _worker_error(error)
        if kind.endswith("MishearError"):
            raise MishearError(cause) from error
        # Beam wraps an OSError that has a number. Any other local failure is a bug, to be traced.
        if local and not (isinstance(error, OSError) or cause.startswith("[Errno")):
            raise
        raise RunFailed(f"the run failed: {cause}") from error


def _worker_error(error: Exception) -> tuple[str, str]:
    """A cluster reports a worker's exception as text, inside its own."""
    found = _WORKER_ERROR.findall(str(error))
    first_line = _STEP.sub("", str(error)).strip().partition("\n")[0]
    return found[-1] if found else ("", first_line or type(error).__name__)


def _report(result: Any, path: str) -> None:
    write_file(path, json.dumps(result).encode())
