"""Beam's servers run anyone's code, so those that mishear starts listen on loopback only."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import apache_beam as beam
import grpc
from apache_beam.options.pipeline_options import DirectOptions, PortableOptions
from apache_beam.portability.api import beam_fn_api_pb2_grpc

from mishear.errors import MishearError

_START_NO_SERVER = {"FnApiRunner", "BundleBasedDirectRunner", "DataflowRunner"}


def refuse_open_ports(pipeline: beam.Pipeline) -> None:
    """Beam's job servers bind to every interface, whatever host they are given."""
    runner = type(pipeline.runner).__name__
    mode = pipeline.options.view_as(DirectOptions).direct_running_mode
    if runner == "FnApiRunner" and mode != "in_memory":
        raise MishearError(
            f"--direct_running_mode {mode} listens on every network interface: leave it out, as a "
            "local run already uses every core"
        )
    endpoint = pipeline.options.view_as(PortableOptions).job_endpoint
    if runner not in _START_NO_SERVER and not (is_portable(pipeline) and ":" in (endpoint or "")):
        raise MishearError(
            f"{runner} would start a server that listens on every network interface: run Beam's "
            "job server yourself, behind a firewall, and add --job_endpoint HOST:8099"
        )


@contextmanager
def loopback_workers(pipeline: beam.Pipeline) -> Iterator[None]:
    """Stand in for the pool of Beam's LOOPBACK environment, which some releases open to all."""
    portable = pipeline.options.view_as(PortableOptions)
    if is_portable(pipeline):
        pipeline.runner.default_environment(pipeline.options)  # This may choose LOOPBACK.
    if not is_portable(pipeline) or portable.environment_type != "LOOPBACK":
        yield
        return
    from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer

    server = grpc.server(ThreadPoolExecutor(), options=[("grpc.so_reuseport", 0)])
    pool: Any = BeamFnExternalWorkerPoolServicer(data_buffer_time_limit_ms=-1)
    beam_fn_api_pb2_grpc.add_BeamFnExternalWorkerPoolServicer_to_server(pool, server)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    portable.environment_type, portable.environment_config = "EXTERNAL", address
    try:
        yield
    finally:
        portable.environment_type, portable.environment_config = "LOOPBACK", None
        server.stop(1)


def is_portable(pipeline: beam.Pipeline) -> bool:
    return hasattr(pipeline.runner, "create_job_service")
