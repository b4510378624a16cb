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
    MishearWords: mishear.pipelines.declarative.MishearWords
    DecodeActs: mishear.pipelines.declarative.DecodeActs
    ScoreConfidence: mishear.pipelines.declarative.ScoreConfidence
    CarryLabels: mishear.pipelines.declarative.CarryLabels
    DrawFragments: mishear.pipelines.declarative.DrawFragments
    ConfuseFragments: mishear.pipelines.declarative.ConfuseFragments
    ResampleCandidates: mishear.pipelines.declarative.ResampleCandidates
