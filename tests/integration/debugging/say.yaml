name: Say
inputs: [{name: word, type: String}]
outputs: [{name: text, type: Dataset}]
implementation:
  container:
    image: busybox
    command: [sh, -ec, 'printf %s "$0" >"$1"', {inputValue: word}, {outputPath: text}]
