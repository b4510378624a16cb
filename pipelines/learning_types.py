"""Each step of learning as a type of Beam YAML, under the name of its PTransform."""

from typing import Any
from weakref import WeakKeyDictionary

import apache_beam as beam

from mishear.corpus.settings import LearnSettings
from mishear.errors import MishearError
from mishear.transforms import fitting
from mishear.transforms.learn_settings import learn_settings

_SETTINGS: WeakKeyDictionary[beam.Pipeline, dict[str, LearnSettings]] = WeakKeyDictionary()


def __getattr__(name: str) -> Any:
    step: Any = {"SurveyCorpus": fitting.SurveyCorpus, **fitting.BLOCK_TRANSFORMS}.get(name)
    if step is None:
        raise AttributeError(name)

    @beam.ptransform_fn
    def apply_step(inputs: Any, **config: Any) -> Any:
        """One step of Learn. Its inputs are `aligned`, `survey`, and parts under any names."""
        if isinstance(inputs, dict):
            inputs = _in_order(inputs, "aligned", "survey")
        pipeline = (inputs[0] if isinstance(inputs, tuple) else inputs).pipeline
        checked = _SETTINGS.setdefault(pipeline, {})
        if repr(config) not in checked:
            checked[repr(config)] = learn_settings(**config)
        return inputs | step(checked[repr(config)])

    return apply_step


@beam.ptransform_fn
def join_parts(inputs: Any) -> Any:
    """Make one model of the `survey` and the blocks' parts."""
    return _in_order(inputs, "survey") | fitting.JoinParts()


def _in_order(inputs: dict[str, Any], *first: str) -> tuple[Any, ...]:
    if missing := [name for name in first if name not in inputs]:
        raise MishearError(f"this step needs an input named {missing[0]}")
    return *map(inputs.get, first), *(part for name, part in inputs.items() if name not in first)
