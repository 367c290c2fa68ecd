name: Twice
inputs:
- {name: n, type: Integer}
outputs:
- {name: result, type: Integer}
implementation:
  container:
    image: example.invalid/twice
    command: [twice, {inputValue: n}, {outputPath: result}]
