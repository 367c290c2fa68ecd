# Gives any JSON as a Trial, as a component in another language may.
name: Parse
imports: [types/ml.yaml]
inputs:
- {name: text, type: String}
outputs:
- {name: trial, type: Trial}
implementation:
  container:
    image: busybox:1.37.0
    command: [sh, -ec, 'printf %s "$0" >"$1"', {inputValue: text}, {outputPath: trial}]
