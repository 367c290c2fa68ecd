name: Split
inputs:
- {name: source, type: String}
outputs:
- {name: train, type: Dataset}
- {name: test, type: Dataset}
implementation:
  container:
    image: registry.example/sweep
    command: [split, {inputValue: source}, {outputPath: train}, {outputPath: test}]
