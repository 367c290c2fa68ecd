name: Twice
inputs: [{name: number, type: Integer}]
outputs: [{name: result, type: Integer}]
implementation:
  container:
    image: busybox
    command: [sh, -c, 'echo $((2 * $0)) >"$1"', {inputValue: number}, {outputPath: result}]
