name: Container
description: |
  Two
  lines
inputs:
- {name: Text in, type: &text String, default: a}
- {name: file}
- {name: extra, type: JsonObject, optional: true}
outputs:
- {name: out, type: *text}
- {name: blob}
implementation:
  container:
    image: busybox
    env: {A: b}
    command: [sh, {concat: [--, {inputValue: Text in}]}, {inputPath: file}]
    args:
    - if: {cond: {isPresent: extra}, then: [{inputValue: extra}], else: [none]}
    - {outputPath: out}
    - {outputUri: blob}
