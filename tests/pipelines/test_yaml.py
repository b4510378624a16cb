import json
import re
from importlib.resources import files

from apache_beam.yaml import main as beam_yaml

from mishear import load, transforms
from mishear.simulation.stages import STAGES

PIPELINES = files("mishear.pipelines")


def run(path, **variables):
    arguments = [f"--yaml_pipeline_file={path}", f"--jinja_variables={json.dumps(variables)}"]
    beam_yaml.run([*arguments, "--runner=FnApiRunner"])


def test_the_packaged_pipelines_give_what_the_commands_give(mishear, here, logs, model, contents):
    run(PIPELINES / "learn.yaml", logs=str(logs), model="m")
    assert contents(here / "m") == contents(model)

    run(PIPELINES / "simulate.yaml", model="m", input=str(logs), output="yaml.jsonl", seed=4)
    mishear("simulate", "m", logs, "-o", "command.jsonl", "--seed=4")
    assert (here / "yaml.jsonl").read_text() == (here / "command.jsonl").read_text()
    assert not list(here.glob(".*"))


def test_simulate_fits_between_beams_own_transforms(here, model):
    heard = load(model).hear("a cheap bar please", id="a").hypothesis
    (here / "own.yaml").write_text(f"""
pipeline:
  transforms:
    - type: Create
      config:
        elements:
          - {{id: a, text: a cheap bar please, act: "inform(type=bar)"}}
          - {{id: b, text: oops, act: "inform(type="}}
    - type: Simulate
      input: Create
      config: {{model: {model}, error_handling: {{output: bad}}}}
    - type: MapToFields
      name: Heard
      input: Simulate
      config: {{fields: {{id: id, hypothesis: hypothesis}}}}
    - type: AssertEqual
      input: Heard
      config: {{elements: [{{id: a, hypothesis: "{heard}"}}]}}
    - type: MapToFields
      name: Bad
      input: Simulate.bad
      config: {{language: python, fields: {{id: element.id}}}}
    - type: AssertEqual
      input: Bad
      config: {{elements: [{{id: b}}]}}
providers:
  - include: {PIPELINES / "provider.yaml"}
""")
    run(here / "own.yaml")


def test_every_stage_has_its_transform_and_type_and_is_shown_in_order():
    names = [stage.__name__.title().replace("_", "") for stage in STAGES]
    assert [getattr(transforms, name).step for name in names] == list(STAGES)
    shown = re.findall(r"type: (\w+)", (PIPELINES / "simulate.yaml").read_text())
    assert shown == ["chain", "ReadTurns", *names, "WriteTurns"]
