# python -m apache_beam.yaml.main --yaml_pipeline_file pipelines/simulate.yaml --runner FnApiRunner \
#     --jinja_variables '{"model": "demo/model", "input": "demo/acts.txt", "output": "heard.jsonl"}'
pipeline:
  type: chain
  transforms:
    - type: ReadTurns
      config:
        path: {{ input | tojson }}
        purpose: simulate
    - type: NumberSamples
      config: &simulation
        model: {{ model | tojson }}
        seed: {{ seed | default(0) }}
    - {type: GenerateUtterances, config: *simulation}
    - {type: SpeakExpressions, config: *simulation}
    - {type: MishearWords, config: *simulation}
    - {type: WriteHypotheses, config: *simulation}
    - {type: DecodeActs, config: *simulation}
    - {type: ScoreConfidence, config: *simulation}
    - {type: CarryLabels, config: *simulation}
    - type: WriteTurns
      config:
        path: {{ output | tojson }}

providers:
  - include: provider.yaml
