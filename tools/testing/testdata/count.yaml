name: Count
inputs:
- {name: text, type: String}
- {name: table, type: Dataset, optional: true}
outputs:
- {name: size, type: Integer}
- {name: copy, type: Dataset}
implementation:
  container:
    image: example.invalid/count
    command: [count, {inputPath: text}, {outputPath: size}, {outputPath: copy},
              {if: {cond: {isPresent: table}, then: [{inputPath: table}]}}]
