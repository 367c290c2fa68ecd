name: Evaluate
inputs:
- {name: model, type: Model}
- {name: data, type: Dataset}
outputs:
- {name: accuracy, type: Float}
implementation:
  container:
    image: registry.example/sweep
    command: [evaluate, {inputPath: model}, {inputPath: data}, {outputPath: accuracy}]
