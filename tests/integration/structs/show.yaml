name: Show
inputs:
- {name: text, type: String}
outputs:
- {name: shown, type: String}
implementation:
  container:
    image: busybox:1.37.0
    command: [sh, -ec, 'printf %s "$0" >"$1"', {inputValue: text}, {outputPath: shown}]
