# mishear's transforms for Beam YAML. Include this file under a pipeline's `providers`.
- type: python
  config: {}
  transforms:
    ReadTurns: mishear.pipelines.declarative.read_turns
    WriteTurns: mishear.pipelines.declarative.write_turns
    Learn: mishear.pipelines.declarative.learn
    Simulate: mishear.pipelines.declarative.simulate
    NumberSamples: mishear.pipelines.declarative.NumberSamples
    GenerateUtterances: mishear.pipelines.declarative.GenerateUtterances
    SpeakExpressions: mishear.pipelines.declarative.SpeakExpressions
    MishearWords: mishear.pipelines.declarative.MishearWords
    WriteHypotheses: mishear.pipelines.declarative.WriteHypotheses
    DecodeActs: mishear.pipelines.declarative.DecodeActs
    ScoreConfidence: mishear.pipelines.declarative.ScoreConfidence
    CarryLabels: mishear.pipelines.declarative.CarryLabels
    DrawFragments: mishear.pipelines.declarative.DrawFragments
    ConfuseFragments: mishear.pipelines.declarative.ConfuseFragments
    ResampleCandidates: mishear.pipelines.declarative.ResampleCandidates
    AlignPairs: mishear.transforms.AlignPairs
    SurveyCorpus: mishear.pipelines.learning_types.SurveyCorpus
    TakeFingerprints: mishear.pipelines.learning_types.TakeFingerprints
    CountWritingHabits: mishear.pipelines.learning_types.CountWritingHabits
    FitLanguageModel: mishear.pipelines.learning_types.FitLanguageModel
    CountFragments: mishear.pipelines.learning_types.CountFragments
    BuildTemplates: mishear.pipelines.learning_types.BuildTemplates
    FitDecoder: mishear.pipelines.learning_types.FitDecoder
    FitConfidence: mishear.pipelines.learning_types.FitConfidence
    FitChannel: mishear.pipelines.learning_types.FitChannel
    FitLists: mishear.pipelines.learning_types.FitLists
    FitDial: mishear.pipelines.learning_types.FitDial
    JoinParts: mishear.pipelines.learning_types.join_parts
    WriteModel: mishear.transforms.WriteModel
