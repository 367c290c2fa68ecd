name: Train
inputs:
- {name: data, type: Dataset}
- {name: rate, type: Float}
outputs:
- {name: model, type: Model}
implementation:
  container:
    image: registry.example/sweep
    command: [train, {inputPath: data}, {inputValue: rate}, {outputPath: model}]
