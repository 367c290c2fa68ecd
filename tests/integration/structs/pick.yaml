# It declares Outcome just as train.yaml does, so the two are one type.
name: Pick
imports: [types/ml.yaml]
types:
  Outcome: {trial: Trial, loss: Float}
  Field:
    class: {type: Dict, default: {a: [1]}}
    top-k: {type: "List[Optimizer]", default: [1-cycle]}
inputs:
- {name: outcomes, type: "List[Outcome]"}
- {name: options, type: Field, default: {}}
- {name: baseline, type: Trial, optional: true}
outputs:
- {name: best, type: Trial}
implementation:
  container:
    image: busybox:1.37.0
    command: [pick, {inputPath: outcomes}, {outputPath: best}]
