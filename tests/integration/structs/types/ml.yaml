namespace: ml
imports: [optimizer.yaml]
types:
  Trial:
    rate: {type: Float, description: The size of a step.}
    layers: {type: Integer, default: 2}
    optimizer: {type: Optimizer, default: sgd}
    seed: {type: Integer, optional: true}
    warmup: {type: Stage, default: {epochs: 5, tag: warm}}
    stages: {type: "List[Stage]", default: []}
    cooldown: {type: Stage, optional: true}
  Stage:
    epochs: Integer
    tag: {type: String, default: "it's {{plain}}"}
    frozen: {type: "List[Boolean]", optional: true}
