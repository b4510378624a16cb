# python -m apache_beam.yaml.main --yaml_pipeline_file pipelines/learn.yaml --runner FnApiRunner \
#     --jinja_variables '{"logs": "demo/learn.jsonl", "model": "my-model"}'
pipeline:
  transforms:
    - type: ReadTurns
      config:
        path: {{ logs | tojson }}
        purpose: learn
    - type: AlignPairs
      input: ReadTurns
    - type: SurveyCorpus
      input: AlignPairs
      config: &settings
        min_callers: {{ min_callers | default(3) }}
        base: {{ base | default(none) | tojson }}
    - type: TakeFingerprints
      input: &corpus {aligned: AlignPairs, survey: SurveyCorpus}
      config: *settings
    - {type: CountWritingHabits, input: *corpus, config: *settings}
    - {type: FitLanguageModel, input: *corpus, config: *settings}
    - {type: CountFragments, input: *corpus, config: *settings}
    - {type: BuildTemplates, input: *corpus, config: *settings}
    - {type: FitDecoder, input: *corpus, config: *settings}
    - type: FitConfidence
      input: {<<: *corpus, decoder: FitDecoder}
      config: *settings
    - type: FitChannel
      input: &hearing
        <<: *corpus
        language: FitLanguageModel
        fragments: CountFragments
        confidence: FitConfidence
      config: *settings
    - type: FitLists
      input: {<<: *hearing, channel: FitChannel}
      config: *settings
    - type: FitDial
      input: {<<: *hearing, channel: FitChannel}
      config: *settings
    - type: JoinParts
      input:
        survey: SurveyCorpus
        fingerprints: TakeFingerprints
        writing: CountWritingHabits
        language: FitLanguageModel
        fragments: CountFragments
        templates: BuildTemplates
        decoder: FitDecoder
        confidence: FitConfidence
        channel: FitChannel
        lists: FitLists
        dial: FitDial
    - type: WriteModel
      input: JoinParts
      config:
        folder: {{ model | tojson }}

providers:
  - include: provider.yaml
