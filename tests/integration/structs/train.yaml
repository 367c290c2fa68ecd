name: Train
imports: [types/ml.yaml]
types:
  Outcome: {trial: Trial, loss: Float}
inputs:
- {name: trial, type: Trial}
- {name: fallback, type: Optimizer, default: adam}
- {name: extra, type: "List[Stage]", default: [{epochs: 1, frozen: []}]}
outputs:
- {name: outcome, type: Outcome}
- {name: used, type: Optimizer}
