name: Publish
inputs:
- {name: model, type: Model}
implementation:
  container:
    image: registry.example/sweep
    command: [publish, {inputPath: model}]
