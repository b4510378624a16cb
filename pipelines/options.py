"""Beam's options: which exist, and what a local run makes of them."""

import argparse
from collections.abc import Sequence
from typing import Any

from apache_beam.options import pipeline_options
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions, StandardOptions

from mishear.errors import MishearError
from mishear.forking import usable_cores

# Each of these names gets Beam's in-process engine. `DirectRunner` would try to download Prism.
_LOCAL_RUNNERS = {"direct", "switchingdirect", "fnapi"}


def python_options() -> dict[str, argparse.Action]:
    """Every option of Beam's Python SDK, by flag."""
    return _parser()._option_string_actions


def is_local(flags: Sequence[str]) -> bool:
    return _runner(flags) in _LOCAL_RUNNERS


def beam_options(flags: Sequence[str] = ()) -> PipelineOptions:
    """A local run uses a thread for each core, and neither opens a port nor downloads anything."""
    local = is_local(flags)
    options = (_KeepingViews if local else PipelineOptions)(list(flags), save_main_session=False)
    if local:
        options.view_as(StandardOptions).runner = "FnApiRunner"
        if not any(flag.startswith("--direct_num_workers") for flag in flags):
            options.view_as(DirectOptions).direct_num_workers = usable_cores()
    return options


class _KeepingViews(PipelineOptions):
    """Beam parses all flags anew for each view, and takes several views for each transform."""

    def view_as(self, cls: Any) -> Any:
        views = vars(self).setdefault("_views", {})
        if cls not in views:
            views[cls] = super().view_as(cls)
        return views[cls]


def _runner(flags: Sequence[str]) -> str:
    runner = _parse(flags).runner if flags else None
    return (runner or "direct").rpartition(".")[2].lower().removesuffix("runner")


def _parser() -> argparse.ArgumentParser:
    parser = pipeline_options._BeamArgumentParser(
        allow_abbrev=False, add_help=False, exit_on_error=False, conflict_handler="resolve"
    )
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(parser)
    return parser


def _parse(flags: Sequence[str]) -> argparse.Namespace:
    try:
        return _parser().parse_known_args(flags)[0]
    except argparse.ArgumentError as error:
        raise MishearError(str(error)) from error
