name: Increment
inputs:
- {name: number, type: Integer}
- {name: step, type: Integer, default: 1}
outputs:
- {name: sum, type: Integer}
implementation:
  container:
    image: busybox:1.37.0
    command: [sh, -c, 'echo $(($0 + $1)) >"$2"', {inputValue: number}, {inputValue: step}, {outputPath: sum}]
