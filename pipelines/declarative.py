"""What provider.yaml offers to Beam YAML: the same transforms, made from plain settings."""

from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

import apache_beam as beam

from mishear.formats import ReadSettings, plan_output
from mishear.pipelines.composites import Learn, Simulate
from mishear.storage.files import AnyFiles, refuse_overwrite
from mishear.transforms.reading import ReadTurns, Source
from mishear.transforms.stages import Simulation, Stage
from mishear.transforms.writing import WriteTurns

_SOURCES: WeakKeyDictionary[beam.Pipeline, list[Source]] = WeakKeyDictionary()
_SIMULATIONS: WeakKeyDictionary[beam.Pipeline, dict[str, Simulation]] = WeakKeyDictionary()


def __getattr__(name: str) -> Any:
    """Each stage of simulation, by the name of its PTransform."""
    stage = {stage.__name__: stage for stage in Stage.__subclasses__()}.get(name)
    if stage is None:
        raise AttributeError(name)

    @beam.ptransform_fn
    def apply_stage(turns: Any, model: str, **settings: Any) -> Any:
        """One stage of Simulate. Stages with the same config share one loaded model."""
        shared, config = _SIMULATIONS.setdefault(turns.pipeline, {}), repr((model, settings))
        if config not in shared:
            shared[config] = Simulation(model, **settings)
        return turns | stage(shared[config])

    return apply_stage


@beam.ptransform_fn
def read_turns(
    begin: Any, path: str, purpose: str, rejects: str | None = None, **settings: Any
) -> Any:
    """Read a file, folder or glob as batches, to "learn" from or to "simulate"."""
    source = Source([path], ReadSettings(purpose, **settings), rejects)
    _SOURCES.setdefault(begin.pipeline, []).append(source)
    turns, _ = begin | ReadTurns(source)
    return turns


@beam.ptransform_fn
def write_turns(turns: Any, path: str, format: str | None = None) -> Any:
    """Write the batches of ReadTurns and Simulate as one file, or as a folder/ of shards."""
    sources = _SOURCES.get(turns.pipeline, [])
    refuse_overwrite(path, [read for source in sources for read in source.paths])
    pieces = [piece for source in sources for piece in source.pieces]
    return turns | WriteTurns(plan_output(path, format, pieces, AnyFiles()))


@beam.ptransform_fn
def learn(turns: Any, model: str, error_handling: Any = None, **settings: Any) -> Any:
    """Learn a model from batches or rows, and write its folder."""
    result = turns | Learn(model, dead_letters=bool(error_handling), **settings)
    return _name_outputs(result, error_handling)


@beam.ptransform_fn
def simulate(turns: Any, model: str, error_handling: Any = None, **settings: Any) -> Any:
    """Mishear batches or rows."""
    result = turns | Simulate(model, dead_letters=bool(error_handling), **settings)
    return _name_outputs(result, error_handling)


def _name_outputs(result: Any, error_handling: Mapping[str, str] | None) -> Any:
    if not (error_handling and isinstance(result, tuple)):
        return result
    return {"good": result[0], error_handling["output"]: result[1]}
